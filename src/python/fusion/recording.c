#include "python/fusion/recording.h"

#include <frameobject.h>

atomic_ptrdiff_t recording_count;

/* What warnings.catch_warnings replaces. The reference is new, or NULL. */
static PyObject *warning_filters(void)
{
    PyObject *context = NULL;
    if (tools.warnings_context != Py_None) {
        PyContextVar_Get(tools.warnings_context, NULL, &context);
    }
    return context ? context : PyObject_GetItem(tools.warnings_namespace, tools.filters_name);
}

/* Whether the filters may turn a RuntimeWarning into an exception, which must then come from its
   own line and before later writes. */
static bool warnings_may_raise(PyObject *filters)
{
    PyObject *given =
        PyList_Check(filters) ? Py_NewRef(filters) : PyObject_GetAttrString(filters, "_filters");
    PyObject *list = given ? PySequence_Tuple(given) : NULL;
    bool may_raise = !list;
    for (Py_ssize_t i = 0; list && i < PyTuple_GET_SIZE(list) && !may_raise; i++) {
        PyObject *filter = PyTuple_GET_ITEM(list, i);
        if (!PyTuple_Check(filter) || PyTuple_GET_SIZE(filter) != 5) {
            continue;
        }
        PyObject *const *fields =
            PySequence_Fast_ITEMS(filter); /* action, message, category, module, line */
        if (PyType_Check(fields[2]) && PyUnicode_Check(fields[0]) &&
            PyType_IsSubtype((PyTypeObject *)PyExc_RuntimeWarning, (PyTypeObject *)fields[2])) {
            may_raise = PyUnicode_CompareWithASCIIString(fields[0], "error") == 0;
            if (fields[1] == Py_None && fields[3] == Py_None && PyObject_Not(fields[4]) == 1) {
                break;
            }
        }
    }
    PyErr_Clear();
    Py_XDECREF(given);
    Py_XDECREF(list);
    return may_raise;
}

/* The last to be released, which keeps its spare Values for the next call. */
static _Atomic(Recording *) idle_recording;

static Recording *new_recording(void)
{
    Recording *recording = atomic_exchange(&idle_recording, NULL);
    if (!recording) {
        return PyMem_Calloc(1, sizeof(Recording));
    }
    *recording =
        (Recording){.spare_values = recording->spare_values, .spare_count = recording->spare_count};
    return recording;
}

static Value *take_spare_value(Recording *recording)
{
    Value *value = recording->spare_values;
    UNPOISON_MEMORY(value, sizeof *value);
    recording->spare_values = value->next;
    recording->spare_count--;
    return value;
}

static void keep_idle(Recording *recording)
{
    Recording *displaced = atomic_exchange(&idle_recording, recording);
    while (displaced && displaced->spare_values) {
        PyMem_Free(take_spare_value(displaced));
    }
    PyMem_Free(displaced);
}

Recording *open_recording(PyObject *log)
{
    PyObject *filters = warning_filters();
    Recording *recording = filters ? new_recording() : NULL;
    if (!recording) {
        Py_XDECREF(filters);
        return filters ? (Recording *)PyErr_NoMemory() : NULL;
    }
    recording->references = 1;
    atomic_init(&recording->is_open, true);
    recording->thread = PyThreadState_Get();
    start_ring(&recording->arrays);
    start_ring(&recording->buffers);
    recording->error_state = Py_NewRef(tools.default_error_state);
    recording->watched_flags = tools.default_flags;
    recording->warning_filters = filters;
    recording->warnings_may_raise = warnings_may_raise(filters);
    recording->log = Py_XNewRef(log);
    recording_count++;
    return recording;
}

void release_recording(Recording *recording)
{
    if (--recording->references == 0) {
        Py_DECREF(recording->error_state);
        Py_DECREF(recording->warning_filters);
        Py_XDECREF(recording->warnings);
        Py_XDECREF(recording->log);
        Py_XDECREF((PyObject *)recording->begun_swap);
        PyMem_Free(recording->exposures);
        keep_idle(recording);
        recording_count--;
    }
}

/* Lets other threads run for a moment. Waiting for a lock that is never released is the one
   portable way to sleep. */
static COLD void pause_thread(void)
{
    enum { MICROSECONDS = 50 };
    PyThreadState *thread = PyEval_SaveThread();
    PyThread_type_lock lock = PyThread_allocate_lock();
    if (lock) {
        PyThread_acquire_lock(lock, NOWAIT_LOCK);
        PyThread_acquire_lock_timed(lock, MICROSECONDS, 0);
        PyThread_release_lock(lock);
        PyThread_free_lock(lock);
    }
    PyEval_RestoreThread(thread);
}

static bool try_lock(Recording *recording, PyThreadState *self)
{
#ifdef Py_GIL_DISABLED
    PyThreadState *holder = NULL;
    return atomic_compare_exchange_strong(&recording->holder, &holder, self) || holder == self;
#else
    recording->holder = recording->holder ? recording->holder : self;
    return recording->holder == self;
#endif
}

void lock_recording(Recording *recording)
{
    while (!try_lock(recording, PyThreadState_Get())) {
        pause_thread();
    }
    recording->lock_depth++;
}

Site current_site(const Recording *recording)
{
    PyFrameObject *frame = recording->caller.code ? NULL : PyEval_GetFrame();
    if (!frame) {
        return recording->caller;
    }
    const Site site = {(PyObject *)PyFrame_GetCode(frame), PyFrame_GetGlobals(frame),
                       PyFrame_GetLasti(frame)};
    Py_DECREF(site.code); /* the frame holds both */
    Py_DECREF(site.globals);
    return site;
}

int watched_flags(Recording *recording)
{
    PyObject *filters = warning_filters();
    PyObject *state = NULL;
    Py_XDECREF(filters); /* it is only compared */
    if (!filters || PyContextVar_Get(tools.error_state, NULL, &state) < 0) {
        return -1;
    }
    if (state != recording->error_state) {
        const int flags = read_error_state();
        if (flags < 0) {
            Py_DECREF(state);
            return -1;
        }
        recording->watched_flags = flags;
        Py_SETREF(recording->error_state, Py_NewRef(state));
    }
    Py_DECREF(state);
    const bool can_wait = filters == recording->warning_filters && !recording->warnings_may_raise;
    const int flags =
        can_wait || !recording->watched_flags ? recording->watched_flags : RUNS_AT_ONCE;
    if (flags == RUNS_AT_ONCE && recording->log &&
        log_event(recording, "at once", PyTuple_New(0)) < 0) {
        return -1;
    }
    return flags;
}

PyObject *describe_site(Site site)
{
    return Py_BuildValue("Oi", site.code ? site.code : Py_None, site.offset);
}

int log_event(Recording *recording, const char *kind, PyObject *details)
{
    PyObject *event =
        details ? Py_BuildValue("sNN", kind, describe_site(current_site(recording)), details)
                : NULL;
    const int status = event ? PyList_Append(recording->log, event) : -1;
    Py_XDECREF(event);
    return status;
}

/* ---- Values ---- */

static Value *new_value(Recording *recording, NodeKind kind, int type)
{
    Value *value =
        recording->spare_values ? take_spare_value(recording) : PyMem_Malloc(sizeof(Value));
    if (!value) {
        return (Value *)PyErr_NoMemory();
    }
    memset(&value->references, 0, sizeof(Value) - offsetof(Value, references));
    Node *node = &value->node;
    node->kind = kind;
    node->number = tools.numbers[type];
    node->shape.ndim = node->cost = node->times_computed = node->input_count = 0;
    node->serial = ++recording->serial;
    node->is_reused = false;
    node->terms = NULL;
    value->references = 1;
    value->type = type;
    return value;
}

Value *new_constant(Recording *recording, int type, const Element *element)
{
    Value *value = new_value(recording, NODE_CONSTANT, type);
    if (value) {
        value->node.constant = *element;
    }
    return value;
}

Value *new_array_value(Recording *recording, PyArrayObject *array)
{
    Value *value = new_value(recording, NODE_ARRAY, PyArray_TYPE(array));
    if (value) {
        Node *node = &value->node;
        node->shape.ndim = PyArray_NDIM(array);
        node->array.data = PyArray_BYTES(array);
        for (int i = 0; i < node->shape.ndim; i++) {
            node->shape.lengths[i] = PyArray_DIM(array, i);
            node->array.strides[i] = PyArray_STRIDE(array, i);
        }
        value->owner = (PyArrayObject *)Py_NewRef(array);
        join_ring(&recording->arrays, &value->siblings);
    }
    return value;
}

static bool is_reused_site(const Recording *recording, Site site)
{
    for (int i = 0; i < smaller(recording->reused_site_count, MOST_REUSED_SITES); i++) {
        if (recording->reused_sites[i].code == site.code &&
            recording->reused_sites[i].offset == site.offset) {
            return true;
        }
    }
    return false;
}

void note_reuse(Recording *recording, const Value *value)
{
    if (!is_reused_site(recording, value->site) && recording->reused_site_count < INT_MAX) {
        recording->reused_sites[recording->reused_site_count++ % MOST_REUSED_SITES] = value->site;
    }
}

Value *new_pending(Recording *recording, NodeKind kind, int type, const Shape *shape,
                   const Access *inputs, int input_count, int cost)
{
    const Site site = current_site(recording);
    Value *value = new_value(recording, kind, type);
    if (!value) {
        return NULL;
    }
    Node *node = &value->node;
    node->shape = *shape;
    node->input_count = input_count;
    node->is_reused = is_reused_site(recording, site);
    lay_out(&node->array, shape, NULL, number_size(node->number));
    value->site = (Site){Py_XNewRef(site.code), Py_XNewRef(site.globals), site.offset};
    value->oldest = node->serial;
    value->own_cost = cost;
    int size = 1;
    for (int i = 0; i < input_count; i++) {
        const Value *input = value_of(retain(inputs[i].node));
        node->inputs[i] = inputs[i];
        if (is_pending(&input->node)) {
            size += input->graph_size;
            cost += input->node.cost;
            value->oldest = input->oldest < value->oldest ? input->oldest : value->oldest;
            value->nesting = (int)larger(value->nesting, input->nesting);
        }
    }
    /* The sums count a shared node twice, but a graph has no more nodes than were made meanwhile.
     */
    const int64_t made = node->serial - value->oldest + 1;
    value->graph_size = made < size ? (int)made : size;
    value->nesting += kind == NODE_EXTENSION;
    node->cost = (int)smaller(cost, (ptrdiff_t)value->graph_size * SLOW_COST);
    return value;
}

static void drop(Recording *recording, Node *node)
{
    Value *value = value_of(node);
    if (--value->references > 0) {
        return;
    }
    if (node->kind == NODE_ARRAY) {
        leave_ring(&value->siblings);
    }
    if (value->cache) {
        *value->cache = NULL;
    }
    if (node->kind == NODE_EXTENSION && value_of(node->inputs[0].node)->extension == value) {
        value_of(node->inputs[0].node)->extension = NULL;
    }
    value->next = recording->dead;
    recording->dead = value;
}

static void free_value(Recording *recording, Value *value)
{
    enum { MOST_SPARE_VALUES = 256 };
    if (recording->spare_count == MOST_SPARE_VALUES) {
        PyMem_Free(value);
        return;
    }
    value->next = recording->spare_values;
    recording->spare_values = value;
    recording->spare_count++;
    POISON_MEMORY(value, sizeof *value);
}

/* A list, since recursion would overflow the stack on a long chain. */
static void free_dead(Recording *recording)
{
    while (recording->dead && recording->running_passes == 0) {
        Value *value = recording->dead;
        recording->dead = value->next;
        for (int i = 0; i < value->node.input_count; i++) {
            drop(recording, value->node.inputs[i].node);
        }
        Py_XDECREF(value->owner);
        Py_XDECREF(value->site.code);
        Py_XDECREF(value->site.globals);
        free_value(recording, value);
    }
}

void release(Recording *recording, Node *node)
{
    if (node) {
        drop(recording, node);
        free_dead(recording);
    }
}

void end_pass(Recording *recording)
{
    if (--recording->running_passes == 0) {
        Py_CLEAR(recording->replaced_owners);
        free_dead(recording);
    }
}

void store_in(Recording *recording, Value *value, PyArrayObject *owner, const Strided *elements)
{
    Node *node = &value->node;
    if (node->kind != NODE_ARRAY) {
        join_ring(&recording->arrays, &value->siblings);
    }
    if (value->cache) {
        *value->cache = NULL;
        value->cache = NULL;
    }
    node->kind = NODE_ARRAY;
    node->array = *elements;
    node->cost = 0;
    value->is_spare = false;
    if (value->extension) {
        value->extension->nesting = 1;
    }
    for (; node->input_count > 0; node->input_count--) {
        drop(recording, node->inputs[node->input_count - 1].node);
    }
    Py_XSETREF(value->owner, (PyArrayObject *)Py_NewRef(owner));
    free_dead(recording);
}

void walk_graph(Node *root, int64_t walk, ValueVisitor *visit, void *context)
{
    Value *waiting = value_of(root)->last_walk == walk ? NULL : value_of(root);
    value_of(root)->last_walk = walk;
    value_of(root)->next = NULL;
    while (waiting) {
        Value *value = waiting;
        waiting = value->next;
        visit(context, value);
        for (int i = 0; i < value->node.input_count; i++) {
            Value *input = value_of(value->node.inputs[i].node);
            if (input->last_walk != walk) {
                input->last_walk = walk;
                input->next = waiting;
                waiting = input;
            }
        }
    }
}

/* ---- Buffers ---- */

Buffer *new_buffer(Recording *recording, const Access *value, int type, const Shape *shape,
                   const Strided *layout)
{
    Buffer *buffer = PyMem_Malloc(sizeof(Buffer));
    if (!buffer) {
        release(recording, value->node);
        return (Buffer *)PyErr_NoMemory();
    }
    /* Field by field, since a literal would be cleared and copied too. */
    buffer->references = 1;
    buffer->value = *value;
    buffer->array = NULL;
    buffer->type = type;
    buffer->shape = *shape;
    buffer->layout = *layout;
    buffer->small_updates = 0;
    buffer->origin = NULL;
    buffer->is_reshaped = buffer->is_written = false;
    join_ring(&recording->buffers, &buffer->siblings);
    recording->buffer_count++;
    return buffer;
}

static void end_pending(Recording *recording, Buffer *buffer, PyArrayObject *array)
{
    Node *node = buffer->value.node;
    leave_ring(&buffer->siblings);
    recording->buffer_count--;
    buffer->value.node = NULL;
    buffer->array = array;
    node->is_reused = false;
    release(recording, node);
}

void settle_buffer(Recording *recording, Buffer *buffer, PyArrayObject *array)
{
    for (Ring *member = buffer->siblings.next;
         buffer->is_reshaped && member != &recording->buffers;) {
        Buffer *other = MEMBER_OF(member, Buffer);
        member = member->next;
        if (other->origin == buffer) {
            end_pending(recording, other, (PyArrayObject *)Py_XNewRef(array));
        }
    }
    end_pending(recording, buffer, array);
}

void release_buffer(Recording *recording, Buffer *buffer)
{
    while (buffer && --buffer->references == 0) {
        Buffer *origin = buffer->origin;
        if (buffer->value.node) {
            end_pending(recording, buffer, NULL);
        }
        Py_XDECREF(buffer->array);
        PyMem_Free(buffer);
        buffer = origin;
    }
}
