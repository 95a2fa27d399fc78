#include "python/fusion/passes.h"

#include "base/float_flags.h"
#include "python/fusion/sharing.h"
#include "python/runtime/execution.h"

static const char *const OBSTACLES[OBSTACLE_COUNT] = {
    [OBSTACLE_RECOMPUTED] = "it is read in several places, and would be computed again for each",
    [OBSTACLE_BROADCAST] = "it is broadcast, and would be computed again for each repeat",
    [OBSTACLE_REUSED] = "several passes read it",
    [OBSTACLE_NESTED] = "too many pads, shifts or assignments lie on top of it",
};

const char NEEDED_REAL[] = "a real array is needed";

/* ---- One pass ---- */

typedef struct {
    Recording *recording;
    PyObject *sites; /* a list for the log, or NULL */
    int64_t walk;
    int status;
} Review;

/* Warnings are counted here, and given when the call ends. */
static int count_warning(Recording *recording, const Value *value, int raised)
{
    recording->warnings = recording->warnings ? recording->warnings : PyDict_New();
    if (!recording->warnings) {
        return -1;
    }
    const int bits = (raised & FLAG_DIVIDE ? 1 : 0) | (raised & FLAG_OVERFLOW ? 2 : 0) |
                     (raised & FLAG_UNDERFLOW ? 4 : 0) | (raised & FLAG_INVALID ? 8 : 0);
    PyObject *key = Py_BuildValue("Nsi", describe_site(value->site), value->name, bits);
    PyObject *first = key ? Py_BuildValue("[LOi]", (long long)value->node.serial,
                                          value->site.globals ? value->site.globals : Py_None, 0)
                          : NULL;
    PyObject *entry = first ? PyDict_SetDefault(recording->warnings, key, first) : NULL;
    PyObject *count = entry ? PyLong_FromLong(PyLong_AsLong(PyList_GET_ITEM(entry, 2)) + 1) : NULL;
    const int status = count ? PyList_SetItem(entry, 2, count) : -1;
    Py_XDECREF(key);
    Py_XDECREF(first);
    return status;
}

static void review_node(void *context, Node *node, int raised)
{
    Review *review = context;
    Value *value = value_of(node);
    if (raised & ~value->warned_flags && review->status == 0) {
        review->status = count_warning(review->recording, value, raised & ~value->warned_flags);
        value->warned_flags |= raised;
    }
    if (value->last_walk != review->walk) {
        value->last_walk = review->walk;
        node->times_computed += node->times_computed < INT_MAX;
        if (review->sites && review->status == 0) {
            PyObject *site = describe_site(value->site);
            review->status = site ? PyList_Append(review->sites, site) : -1;
            Py_XDECREF(site);
        }
    }
}

static int review_pass(Recording *recording, const Pass *pass, const char *action)
{
    Review review = {recording, .walk = ++recording->walks};
    review.sites = recording->log ? PyList_New(0) : NULL;
    if (recording->log && !review.sites) {
        return -1;
    }
    visit_pass(pass, review_node, &review);
    if (pass->repeated) {
        note_reuse(recording, value_of(pass->repeated));
    }
    if (review.sites && review.status == 0) {
        PyObject *shape = PyArray_IntTupleFromIntp(pass->shape.ndim, pass->shape.lengths);
        review.status = log_event(recording, "pass",
                                  Py_BuildValue("sNiO", action, shape,
                                                pass->fold ? 1 : pass->output_count, review.sites));
    }
    Py_XDECREF(review.sites);
    return review.status;
}

int execute_pass(Recording *recording, Pass *pass, bool can_stop, const char *action)
{
    Execution execution;
    recording->running_passes++;
    begin_execution(&execution, pass->work, false);
    if (!can_stop) {
        execution.progress.should_stop = NULL;
    }
    int status = end_execution(&execution, run_pass(pass, &execution.progress), "fuse");
    status = status < 0 ? -1 : review_pass(recording, pass, action);
    end_pass(recording);
    return status;
}

void start_pass(Pass *pass, const Shape *shape)
{
    pass->shape = *shape;
    pass->output_count = 0;
    pass->fold = NULL;
    pass->stores_nodes = pass->is_in_place = false;
}

void add_target(Pass *pass, const Access *value, const Strided *target)
{
    pass->outputs[pass->output_count] = *value;
    pass->targets[pass->output_count++] = *target;
}

/* Returns 1 if the pass can run, and must then be released; 0 if it has an obstacle; or -1. */
static int plan(Pass *pass)
{
    const Status status = plan_pass(pass);
    if (status == STATUS_OK && pass->obstacle_count == 0) {
        return 1;
    }
    release_pass(pass);
    return status == STATUS_OK ? 0 : (PyErr_NoMemory(), -1);
}

/* ---- Storing ---- */

PyArrayObject *allocate_strided(Recording *recording, int type, const Shape *shape, Strided *layout)
{
    PyArrayObject *array = new_array(tools.dtypes[type], shape->ndim, shape->lengths, false);
    if (array) {
        /* The strides are dense in some order of the axes, so they fit the same memory. */
        memcpy(PyArray_STRIDES(array), layout->strides, (size_t)shape->ndim * sizeof(npy_intp));
        PyArray_UpdateFlags(array, NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS);
        layout->data = PyArray_BYTES(array);
        recording->new_bytes += PyArray_NBYTES(array);
    }
    return array;
}

static int log_store(Recording *recording, const Value *value, const char *reason)
{
    if (!recording->log) {
        return 0;
    }
    return log_event(recording, "stored",
                     Py_BuildValue("NzO", describe_site(value->site), reason,
                                   recording->consumer && reason == NEEDED_REAL
                                       ? recording->consumer
                                       : Py_None));
}

int run_into(Recording *recording, Pass *pass, PyArrayObject **arrays, const char *reason)
{
    const int first = pass->fold != NULL;
    int status = 0;
    for (int i = first; i < pass->output_count; i++) {
        const int type = value_of(retain(pass->outputs[i].node))->type;
        arrays[i] =
            status < 0 ? NULL : allocate_strided(recording, type, &pass->shape, &pass->targets[i]);
        status = arrays[i] ? 0 : -1;
    }
    status =
        status < 0 ? -1 : execute_pass(recording, pass, true, pass->fold ? "reduces" : "stores");
    release_pass(pass);
    for (int i = first; i < pass->output_count && status == 0; i++) {
        status = log_store(recording, value_of(pass->outputs[i].node), reason);
    }
    for (int i = first; i < pass->output_count; i++) {
        Node *node = pass->outputs[i].node;
        if (status < 0) {
            Py_CLEAR(arrays[i]);
        } else if (is_pending(node) && node->kind != NODE_EXTENSION &&
                   reads_whole(&pass->outputs[i], &pass->shape)) {
            store_in(recording, value_of(node), arrays[i], &pass->targets[i]);
        }
        release(recording, node);
    }
    return status;
}

/* Nodes to store. Each waits for those after it, which are obstacles to it. */
enum { MOST_WAITING = 256 };
typedef struct {
    int count;
    Node *nodes[MOST_WAITING];
    const char *reasons[MOST_WAITING];
} Waiting;

static void add_waiting(Recording *recording, Waiting *waiting, Node *node, const char *reason)
{
    retain(node);
    if (waiting->count == MOST_WAITING) { /* an earlier one will come to it again */
        release(recording, waiting->nodes[--waiting->count]);
    }
    waiting->nodes[waiting->count] = node;
    waiting->reasons[waiting->count++] = reason;
}

static void add_obstacles(Recording *recording, Waiting *waiting, const Pass *pass)
{
    for (int i = 0; i < pass->obstacle_count; i++) {
        add_waiting(recording, waiting, pass->obstacles[i].node,
                    OBSTACLES[pass->obstacles[i].kind]);
    }
}

/* Has a pass store a pending node, as its last output. */
static void add_node_to_store(Pass *pass, Node *node)
{
    Access whole = {.node = node};
    set_identity(&whole.map, &node->shape);
    add_target(pass, &whole, &node->array);
    pass->stores_nodes = true;
}

/* Runs such a pass, and releases it. */
static int run_to_store(Recording *recording, Pass *pass, const char *reason)
{
    PyArrayObject *arrays[2] = {NULL};
    const int last = pass->output_count - 1;
    Value *value = value_of(pass->outputs[last].node);
    const int status = run_into(recording, pass, arrays, reason);
    value->is_spare = arrays[last] && value->owner == arrays[last];
    Py_XDECREF(arrays[last]);
    return status;
}

static int store_waiting(Recording *recording, Waiting *waiting)
{
    int status = 0;
    while (waiting->count > 0) {
        Node *node = waiting->nodes[waiting->count - 1];
        if (status < 0 || !is_pending(node)) {
            release(recording, waiting->nodes[--waiting->count]);
            continue;
        }
        Pass pass;
        start_pass(&pass, &node->shape);
        add_node_to_store(&pass, node);
        mark_shared_values(recording, &pass, 1);
        status = plan(&pass);
        if (status > 0) {
            status = run_to_store(recording, &pass, waiting->reasons[waiting->count - 1]);
        } else if (status == 0) {
            add_obstacles(recording, waiting, &pass);
        }
    }
    return status;
}

int store_node(Recording *recording, Node *node, const char *reason)
{
    Waiting waiting;
    waiting.count = 0;
    add_waiting(recording, &waiting, node, reason);
    return store_waiting(recording, &waiting);
}

static int store_obstacles(Recording *recording, const Pass *pass)
{
    Waiting waiting;
    waiting.count = 0;
    add_obstacles(recording, &waiting, pass);
    return store_waiting(recording, &waiting);
}

int clear_way(Recording *recording, Pass *pass)
{
    int status = 0;
    while (status == 0 && (status = plan(pass)) == 0) {
        status = store_obstacles(recording, pass);
    }
    return status < 0 ? -1 : 0;
}

/* Gives a Buffer the array of its stored node, if that is just what it needs. */
static bool adopt_spare(Recording *recording, Buffer *buffer)
{
    Value *value = value_of(buffer->value.node);
    if (!value->is_spare || !reads_whole(&buffer->value, &buffer->shape) ||
        memcmp(value->node.array.strides, buffer->layout.strides,
               (size_t)buffer->shape.ndim * sizeof(ptrdiff_t)) != 0) {
        return false;
    }
    value->is_spare = false;
    settle_buffer(recording, buffer, (PyArrayObject *)Py_NewRef(value->owner));
    return true;
}

/* Takes one step towards computing some pending Buffers of one shape: it computes them all, or
   stores an obstacle. */
static int advance(Recording *recording, Buffer **buffers, int count, const char *reason)
{
    Pass pass;
    start_pass(&pass, &buffers[0]->shape);
    pass.stores_nodes = true;
    for (int i = 0; i < count; i++) {
        if (adopt_spare(recording, buffers[i])) {
            return 0;
        }
        add_target(&pass, &buffers[i]->value, &buffers[i]->layout);
        pass.stores_nodes &= reads_whole(&buffers[i]->value, &pass.shape);
    }
    mark_shared_values(recording, &pass, 1);
    const int planned = plan(&pass);
    if (planned <= 0) {
        return planned < 0 ? -1 : store_obstacles(recording, &pass);
    }
    PyArrayObject *arrays[MAX_OUTPUTS] = {NULL};
    for (int i = 0; i < count; i++) {
        buffers[i]->references++;
    }
    const int status = run_into(recording, &pass, arrays, reason);
    for (int i = 0; i < count; i++) {
        /* A signal handler may have computed or written the Buffer meanwhile. */
        if (status == 0 && buffers[i]->value.node == pass.outputs[i].node) {
            settle_buffer(recording, buffers[i], arrays[i]);
        } else {
            Py_XDECREF(arrays[i]);
        }
        release_buffer(recording, buffers[i]);
    }
    return status;
}

int compute_buffer(Recording *recording, Buffer *buffer, const char *reason)
{
    int status = 0;
    buffer = buffer->origin ? buffer->origin : buffer;
    buffer->references++;
    while (status == 0 && buffer->value.node) {
        status = advance(recording, &buffer, 1, reason);
    }
    release_buffer(recording, buffer);
    return status;
}

/* Whether one pass over `first` can take `other` along. */
static bool can_join(const Buffer *first, const Buffer *other)
{
    int orders[2][MAX_FUSED_AXES];
    order_by_strides(orders[0], first->layout.strides, first->shape.ndim);
    order_by_strides(orders[1], other->layout.strides, other->shape.ndim);
    return first->value.node->kind == NODE_OPERATION && other->value.node->kind == NODE_OPERATION &&
           shapes_are_equal(&first->shape, &other->shape) &&
           memcmp(orders[0], orders[1], (size_t)first->shape.ndim * sizeof(int)) == 0;
}

int compute_buffers(Recording *recording, int graph_size, const char *reason)
{
    enum { MOST_TRIED = 32 };
    int status = 0;
    while (status == 0) {
        Buffer *group[MAX_OUTPUTS];
        int count = 0;
        int tried = 0;
        FOR_EACH_MEMBER(Buffer, buffer, &recording->buffers)
        {
            const Node *node = buffer->value.node;
            const int size = is_pending(node) ? value_of(buffer->value.node)->graph_size : 0;
            if (size >= graph_size && !buffer->origin &&
                (count == 0 || can_join(group[0], buffer))) {
                group[count++] = buffer;
            }
            if (count == MAX_OUTPUTS || (count > 0 && ++tried == MOST_TRIED)) {
                break;
            }
        }
        if (count == 0) {
            break;
        }
        status = advance(recording, group, count, reason);
    }
    return status;
}

/* ---- Bounding the memory that graphs keep alive ---- */

static void add_if_orphan(void *bytes, Value *value)
{
    if (value->owner && Py_REFCNT(value->owner) == 1) {
        *(ptrdiff_t *)bytes += PyArray_NBYTES(value->owner);
    }
}

/* Begins a walk that passes over the stored arrays for which the function still has a name. */
static int64_t walk_past_named(Recording *recording)
{
    enum { MOST_NAMES = 64 };
    const int64_t walk = ++recording->walks;
    Ring *member = recording->buffers.previous;
    for (int i = 0; i < MOST_NAMES && member != &recording->buffers; i++) {
        Node *node = MEMBER_OF(member, Buffer)->value.node;
        if (node->kind == NODE_ARRAY) {
            value_of(node)->last_walk = walk;
        }
        member = member->previous;
    }
    return walk;
}

int trim_graphs(Recording *recording, int gain)
{
    enum { NEGLIGIBLE_BYTES = 64 << 10, MOST_TRIED = 16 };
    if (recording->new_bytes < NEGLIGIBLE_BYTES) {
        return 0;
    }
    recording->new_bytes = 0;
    Ring *member = recording->buffers.previous;
    for (int i = 0; i < MOST_TRIED && member != &recording->buffers; i++) {
        Buffer *buffer = MEMBER_OF(member, Buffer);
        Node *node = buffer->value.node;
        ptrdiff_t orphaned = 0;
        walk_graph(node, walk_past_named(recording), add_if_orphan, &orphaned);
        if (is_pending(node) && node->kind != NODE_EXTENSION && orphaned >= NEGLIGIBLE_BYTES &&
            orphaned / gain >= node_bytes(node)) {
            return store_node(recording, node, "it was keeping more memory alive than it takes");
        }
        member = member->previous;
    }
    return 0;
}

/* ---- Reducing ---- */

/* The pass's one obstacle, if the pass can as well store that on its way; else NULL. */
static Node *storable_on_the_way(const Pass *pass)
{
    const Obstacle *obstacle = &pass->obstacles[0];
    return pass->obstacle_count == 1 && obstacle->kind == OBSTACLE_REUSED &&
                   shapes_are_equal(&obstacle->node->shape, &pass->shape)
               ? obstacle->node
               : NULL;
}

int reduce_value(Recording *recording, const Access *value, const Shape *shape,
                 const Strided *layout, Fold *fold)
{
    Pass pass;
    int status;
    do {
        start_pass(&pass, shape);
        add_target(&pass, value, layout);
        pass.fold = fold;
        mark_shared_values(recording, &pass, !recording->is_handled_array_named);
        status = plan(&pass);
        Node *stored = status == 0 ? storable_on_the_way(&pass) : NULL;
        if (stored) {
            add_node_to_store(&pass, stored);
            status = plan(&pass);
        }
        if (status > 0 && stored) {
            retain(stored);
            status = run_to_store(recording, &pass, OBSTACLES[OBSTACLE_REUSED]);
            release(recording, stored);
            return status;
        }
    } while (status == 0 && (status = store_obstacles(recording, &pass)) == 0);
    if (status > 0) {
        status = execute_pass(recording, &pass, true, "reduces");
        release_pass(&pass);
    }
    return status;
}
