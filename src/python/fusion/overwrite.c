#include "python/fusion/overwrite.h"

#include "python/fusion/passes.h"
#include "python/fusion/sharing.h"

/* Consumes `copy`, which is NULL after an error. */
static int move_to(Recording *recording, Value *value, PyArrayObject *copy, const Strided *elements)
{
    if (copy && recording->running_passes > 0) {
        PyObject *earlier = recording->replaced_owners ? recording->replaced_owners : Py_None;
        PyObject *kept = PyTuple_Pack(2, earlier, value->owner);
        if (!kept) {
            Py_CLEAR(copy);
        } else {
            Py_XSETREF(recording->replaced_owners, kept);
        }
    }
    if (!copy) {
        return -1;
    }
    store_in(recording, value, copy, elements);
    leave_ring(&value->siblings); /* nothing can write the copy */
    start_ring(&value->siblings);
    Py_DECREF(copy);
    return 0;
}

static int copy_elements(Recording *recording, Value *value)
{
    const Node *node = &value->node;
    int order[MAX_FUSED_AXES];
    Strided elements;
    order_by_strides(order, node->array.strides, node->shape.ndim);
    lay_out(&elements, &node->shape, order, number_size(node->number));
    PyArrayObject *view = (PyArrayObject *)PyArray_New(
        &PyArray_Type, node->shape.ndim, node->shape.lengths, value->type, node->array.strides,
        node->array.data, 0, 0, NULL);
    PyArrayObject *copy =
        view ? allocate_strided(recording, value->type, &node->shape, &elements) : NULL;
    if (copy && PyArray_CopyInto(copy, view) < 0) {
        Py_CLEAR(copy);
    }
    Py_XDECREF(view);
    return move_to(recording, value, copy, &elements);
}

static Value *next_reader(Recording *recording, Bounds bounds, Value *after)
{
    for (Ring *member = after ? after->siblings.next : recording->arrays.next;
         member != &recording->arrays; member = member->next) {
        if (bounds_overlap(value_bounds(MEMBER_OF(member, Value)), bounds)) {
            return MEMBER_OF(member, Value);
        }
    }
    return NULL;
}

/* The sum of the sizes of the arrays that Values read in this memory. */
static ptrdiff_t bytes_read(Recording *recording, Bounds bounds)
{
    ptrdiff_t bytes = 0;
    for (Value *value = NULL; (value = next_reader(recording, bounds, value));) {
        bytes = smaller(bytes + node_bytes(&value->node), PTRDIFF_MAX / 2);
    }
    return bytes;
}

int protect_readers(Recording *recording, Bounds written)
{
    Value *first = next_reader(recording, written, NULL);
    if (!first) {
        return 0;
    }
    Bounds all = value_bounds(first);
    for (Value *value = first; value; value = next_reader(recording, written, value)) {
        const Bounds own = value_bounds(value);
        all = (Bounds){own.low < all.low ? own.low : all.low,
                       own.high > all.high ? own.high : all.high};
    }

    /* Shifted views of one array share one copy of the bytes that they span. */
    const Shape span = {1, {(ptrdiff_t)(all.high - all.low) + MAX_FUSED_ITEMSIZE}};
    PyArrayObject *shared = NULL;
    Strided bytes = {NULL, {1}};
    if (bytes_read(recording, written) >= (ptrdiff_t)(all.high - all.low)) {
        shared = allocate_strided(recording, NPY_UBYTE, &span, &bytes);
        if (!shared) {
            return -1;
        }
        bytes.data += (all.low - (uintptr_t)bytes.data) % MAX_FUSED_ITEMSIZE;
        memcpy(bytes.data, (const char *)all.low, all.high - all.low); /* NOLINT(*-int-to-ptr) */
    }
    int status = 0;
    for (Value *value; status == 0 && (value = next_reader(recording, written, NULL));) {
        retain(&value->node);
        Strided elements = value->node.array;
        if (shared) {
            elements.data = bytes.data + ((uintptr_t)elements.data - all.low);
            status = move_to(recording, value, (PyArrayObject *)Py_NewRef(shared), &elements);
        } else {
            status = copy_elements(recording, value);
        }
        release(recording, &value->node);
    }
    Py_XDECREF(shared);
    return status < 0 || !recording->log ? status : log_event(recording, "copied", PyTuple_New(0));
}

int detach_readers(Recording *recording)
{
    for (Ring *member = recording->arrays.next; member != &recording->arrays;) {
        Value *value = MEMBER_OF(member, Value);
        if (value->is_spare) {
            member = member->next;
        } else if (protect_readers(recording, value_bounds(value)) < 0) {
            return -1;
        } else {
            member = recording->arrays.next;
        }
    }
    return 0;
}

typedef struct {
    Bounds bounds;
    bool is_read;
} Search;

static void check_overlap(void *context, Value *value)
{
    Search *search = context;
    search->is_read |=
        value->node.kind == NODE_ARRAY && bounds_overlap(value_bounds(value), search->bounds);
}

/* Whether any pending Buffer but `spent` reads the memory. With very many, it says yes. */
static bool has_later_readers(Recording *recording, Bounds bounds, const Buffer *spent)
{
    enum { MOST_TRIED = 256 };
    Search search = {bounds, false};
    const int64_t walk = ++recording->walks;
    int tried = 0;
    FOR_EACH_MEMBER(Buffer, buffer, &recording->buffers)
    {
        if (buffer != spent) {
            walk_graph(buffer->value.node, walk, check_overlap, &search);
        }
        if (search.is_read || ++tried == MOST_TRIED) {
            return true;
        }
    }
    return false;
}

/* An array that the function updates in place is better off with memory of its own than with a copy
   of all that it reads, time after time. */
static int compute_written_readers(Recording *recording, Bounds bounds, const Buffer *spent)
{
    enum { MOST_TRIED = 32 };
    int tried = 0;
    for (Ring *member = recording->buffers.next;
         member != &recording->buffers && tried++ < MOST_TRIED;) {
        Buffer *buffer = MEMBER_OF(member, Buffer);
        Search search = {bounds, false};
        if (buffer->is_written && buffer != spent) {
            walk_graph(buffer->value.node, ++recording->walks, check_overlap, &search);
        }
        if (search.is_read &&
            compute_buffer(recording, buffer,
                           "it is updated in place, as is an array that it reads") < 0) {
            return -1;
        }
        member = search.is_read ? recording->buffers.next : member->next;
    }
    return 0;
}

/* Has a planned pass fill a new array, and copies that to its target. */
static int write_by_way_of_copy(Recording *recording, Pass *pass, PyArrayObject *target,
                                const char *reason)
{
    int order[MAX_FUSED_AXES];
    order_by_strides(order, pass->targets[0].strides, pass->shape.ndim);
    lay_out(&pass->targets[0], &pass->shape, order, PyArray_ITEMSIZE(target));
    PyArrayObject *array = NULL;
    int status = run_into(recording, pass, &array, reason);
    status = status < 0 ? -1 : PyArray_CopyInto(target, array);
    Py_XDECREF(array);
    return status;
}

/* NumPy's writes are never cut short by Ctrl-C, so neither is this pass. One that would take long
   goes to a new array first. */
static int write_planned(Recording *recording, Pass *pass, PyArrayObject *target)
{
    const double work_of_a_second = 1e10;
    if ((double)pass->work >= work_of_a_second) {
        return write_by_way_of_copy(recording, pass, target,
                                    "Ctrl-C must not cut a long write short");
    }
    const int status = execute_pass(recording, pass, false, "writes");
    release_pass(pass);
    return status;
}

int write_value(Recording *recording, PyArrayObject *target, const Access *value, Buffer *spent)
{
    Shape shape = {.ndim = PyArray_NDIM(target)};
    Strided elements = {.data = PyArray_BYTES(target)};
    for (int i = 0; i < shape.ndim; i++) {
        shape.lengths[i] = PyArray_DIM(target, i);
        elements.strides[i] = PyArray_STRIDE(target, i);
    }
    const Bounds bounds = array_bounds(target);
    if (compute_written_readers(recording, bounds, spent) < 0) {
        return -1;
    }
    Pass pass;
    start_pass(&pass, &shape);
    add_target(&pass, value, &elements);
    mark_shared_values(recording, &pass, 2); /* the operation, and its operands */
    if (next_reader(recording, bounds, NULL) && !has_later_readers(recording, bounds, spent)) {
        if (clear_way(recording, &pass) < 0) {
            return -1;
        }
        pass.is_in_place = can_write_in_place(&pass);
        /* Otherwise either the value or what it reads must be copied, whichever is smaller. */
        if (pass.is_in_place || PyArray_NBYTES(target) <= bytes_read(recording, bounds)) {
            const int status = pass.is_in_place
                                   ? write_planned(recording, &pass, target)
                                   : write_by_way_of_copy(recording, &pass, target,
                                                          "the line overwrites what it reads");
            if (status == 0 && spent && spent->value.node) {
                settle_buffer(recording, spent, NULL);
            }
            return status;
        }
        release_pass(&pass);
    }
    if (protect_readers(recording, bounds) < 0 || clear_way(recording, &pass) < 0) {
        return -1;
    }
    return write_planned(recording, &pass, target);
}
