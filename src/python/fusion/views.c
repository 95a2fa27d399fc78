/* Views of arrays that await computing. NumPy itself makes the views of real ones. */
#include "python/args/objects.h"
#include "python/fusion/operations.h"

typedef struct {
    const Deferred *base;
    int axis; /* the next of the base's */
    Region region;
    ptrdiff_t strides[MAX_FUSED_AXES];
} View;

/* Adds an axis that is `length` elements of the base's next. */
static int take_slice(View *view, ptrdiff_t start, ptrdiff_t step, ptrdiff_t length)
{
    Shape *shape = &view->region.shape;
    PROCEED_IF(
        shape->ndim < MAX_FUSED_AXES && length > 0 && magnitude(step) <= INT32_MAX &&
        !multiply_overflows(view->base->strides[view->axis], step, &view->strides[shape->ndim]));
    view->region.map.at[view->axis++] = index_along(shape->ndim, length, start, step);
    shape->lengths[shape->ndim++] = length;
    return RECORDED;
}

static int take_whole_axes(View *view, Py_ssize_t count)
{
    for (; count > 0; count--) {
        PROCEED_IF(take_slice(view, 0, 1, view->base->view.shape.lengths[view->axis]));
    }
    return RECORDED;
}

static int add_new_axis(View *view)
{
    Shape *shape = &view->region.shape;
    PROCEED_IF(shape->ndim < MAX_FUSED_AXES);
    view->strides[shape->ndim] = 0;
    shape->lengths[shape->ndim++] = 1;
    return RECORDED;
}

static int take_entry(View *view, PyObject *entry)
{
    const ptrdiff_t length = view->base->view.shape.lengths[view->axis];
    Py_ssize_t start;
    if (PySlice_Check(entry)) {
        Py_ssize_t stop;
        Py_ssize_t step;
        if (PySlice_Unpack(entry, &start, &stop, &step) < 0) {
            return leave_to_numpy();
        }
        const Py_ssize_t count = PySlice_AdjustIndices(length, &start, &stop, step);
        return take_slice(view, start, step, count);
    }
    PROCEED_IF(read_literal_integer(entry, &start) && start >= -length && start < length);
    view->region.map.at[view->axis++] = (Index){start < 0 ? start + length : start, 0, 0};
    return RECORDED;
}

static int read_index(View *view, PyObject *index)
{
    const bool is_tuple = PyTuple_CheckExact(index);
    PyObject *const *entries = is_tuple ? PySequence_Fast_ITEMS(index) : &index;
    const Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(index) : 1;
    Py_ssize_t unnamed = view->base->view.shape.ndim;
    int ellipses = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        unnamed -= entries[i] != Py_None && entries[i] != Py_Ellipsis;
        ellipses += entries[i] == Py_Ellipsis;
    }
    PROCEED_IF(unnamed >= 0 && ellipses <= 1);
    for (Py_ssize_t i = 0; i < count; i++) {
        PROCEED_IF(entries[i] == Py_None       ? add_new_axis(view)
                   : entries[i] == Py_Ellipsis ? take_whole_axes(view, unnamed)
                                               : take_entry(view, entries[i]));
    }
    return take_whole_axes(view, ellipses ? 0 : unnamed);
}

static int make_view(Deferred *base, const View *view, PyObject **result)
{
    PROCEED_IF(awaits_computing(base) && view->region.shape.ndim > 0);
    *result = defer_view(base, &view->region, view->strides);
    return *result ? RECORDED : -1;
}

static int make_indexed(Deferred *base, PyObject *index, bool keeps_axis, PyObject **result)
{
    View view = {.base = base};
    PROCEED_IF(awaits_computing(base));
    PROCEED_IF(read_index(&view, index));
    if (keeps_axis && view.region.shape.ndim == 0) {
        add_new_axis(&view);
    }
    return make_view(base, &view, result);
}

int record_index(PyObject *array, PyObject *index, bool keeps_axis, PyObject **result)
{
    Recording *recording = recording_of(array);
    PROCEED_IF(recording != NULL);
    RETURN_LOCKED(recording, make_indexed((Deferred *)array, index, keeps_axis, result));
}

static int make_transposed(Deferred *base, const npy_intp *axes, int count, PyObject **result)
{
    View view = {.base = base, .region.shape.ndim = count};
    PROCEED_IF(awaits_computing(base) && count == base->view.shape.ndim);
    unsigned seen = 0;
    for (int i = 0; i < count; i++) {
        const npy_intp axis = axes[i] < 0 ? axes[i] + count : axes[i];
        PROCEED_IF(axis >= 0 && axis < count && !(seen >> axis & 1));
        seen |= 1U << axis;
        view.region.shape.lengths[i] = base->view.shape.lengths[axis];
        view.region.map.at[axis] = index_along(i, base->view.shape.lengths[axis], 0, 1);
        view.strides[i] = base->strides[axis];
    }
    return make_view(base, &view, result);
}

int record_transpose(PyObject *array, const npy_intp *axes, int count, PyObject **result)
{
    Recording *recording = recording_of(array);
    PROCEED_IF(recording != NULL);
    RETURN_LOCKED(recording, make_transposed((Deferred *)array, axes, count, result));
}

static bool can_be_reused(const Deferred *temporary, const Input *own, const Input *other,
                          const Deferred *result)
{
    const bool owns_data =
        own->array ? PyArray_CHKFLAGS(own->array, NPY_ARRAY_OWNDATA) && Py_REFCNT(own->array) == 1
                   : temporary->is_whole && temporary->buffer->references == 1;
    return owns_data && own->type == result->type &&
           shapes_are_equal(&own->shape, &result->view.shape) &&
           shapes_are_equal(&other->shape, &own->shape);
}

bool take_order(PyObject *result, PyObject *temporary, PyObject *other)
{
    enum { NUMPY_MIN_ELIDE_BYTES = 256 << 10 };
    Deferred *made = (Deferred *)result;
    if (!is_deferred(result) || made->array || !is_deferred(temporary) ||
        shape_size(&made->view.shape) * PyDataType_ELSIZE(tools.dtypes[made->type]) <
            NUMPY_MIN_ELIDE_BYTES ||
        !is_recording(made->recording)) {
        return false;
    }
    Recording *recording = made->recording;
    lock_recording(recording);
    Input own;
    Input others;
    const bool is_reused = awaits_computing(made) &&
                           read_input(recording, temporary, &own) == RECORDED &&
                           read_input(recording, other, &others) == RECORDED &&
                           can_be_reused((Deferred *)temporary, &own, &others, made);
    if (is_reused) {
        lay_out_like(&made->buffer->layout, &own, made->type, 'K');
        memcpy(made->strides, made->buffer->layout.strides, sizeof made->strides);
        if (is_pending(made->buffer->value.node)) {
            made->buffer->value.node->array = made->buffer->layout;
        }
    }
    unlock_recording(recording);
    return is_reused;
}
