#include "python/runtime/arrays.h"
#include "python/runtime/deliver.h"
#include "python/runtime/execution.h"
#include "python/args/fit.h"
#include "python/args/items.h"

const char pad_stack_doc[] =
    "pad_stack($module, /, arrays, target=None, mode='constant', *, multiple_of=None, "
    "align='start', crop=False, dtype=None, return_mask=False, return_lengths=False, out=None, "
    "**kwargs)\n"
    "--\n\n"
    "Pad arrays of different shapes to one size, and stack them into a batch.\n\n"
    "Each item is converted to the batch's dtype and padded as by `pad_to`; where `target` is\n"
    "silent, to the longest. The result is `batch`, or `(batch[, mask][, lengths])`: the mask\n"
    "is true on data, and the lengths are those of the items' first axes after any cut.\n\n"
    ">>> padext.pad_stack([[1, 2, 3], [4]], return_lengths=True)\n"
    "(array([[1, 2, 3],\n"
    "       [4, 0, 0]]), array([3, 1]))\n";

enum {
    ARRAYS,
    TARGET,
    MODE,
    MULTIPLE_OF,
    ALIGN,
    CROP,
    DTYPE,
    RETURN_MASK,
    RETURN_LENGTHS,
    OUT,
    PARAMETER_COUNT
};

static const Signature signature = {
    "pad_stack",
    1,
    3,
    PARAMETER_COUNT,
    true,
    {NAME_arrays, NAME_target, NAME_mode, NAME_multiple_of, NAME_align, NAME_crop, NAME_dtype,
     NAME_return_mask, NAME_return_lengths, NAME_out},
};

typedef struct {
    Items items;
    Ragged ragged;
    npy_intp shape[MAX_AXES + 1]; /* the batch's */
    Request request;
} Stack;

/* Notes each item's memory and shape, and leaves the longest lengths in the batch's shape. */
static int measure_items(Stack *stack)
{
    const int ndim = stack->items.ndim;
    Ragged *ragged = &stack->ragged;
    memset(stack->shape, 0, (size_t)(ndim + 1) * sizeof *stack->shape);
    stack->shape[0] = ragged->count;
    for (ptrdiff_t item = 0; item < ragged->count; item++) {
        PyArrayObject *array = item_at(&stack->items, item);
        if (PyArray_NDIM(array) != ndim) {
            PyErr_Format(PyExc_ValueError, "item %zd of arrays has %d axes, but item 0 has %d",
                         (Py_ssize_t)item, PyArray_NDIM(array), ndim);
            return -1;
        }
        if (PyArray_DESCR(array) != stack->items.dtype &&
            !PyArray_EquivTypes(PyArray_DESCR(array), stack->items.dtype)) {
            PyErr_Format(PyExc_TypeError, "item %zd of arrays has dtype %S, but the batch has %S",
                         (Py_ssize_t)item, PyArray_DESCR(array), stack->items.dtype);
            return -1;
        }
        ragged->sources[item] = PyArray_BYTES(array);
        for (int i = 0; i < ndim; i++) {
            ragged->placements[item * ndim + i] =
                (Placement){PyArray_DIM(array, i), PyArray_STRIDE(array, i), 0};
            stack->shape[i + 1] = larger(stack->shape[i + 1], PyArray_DIM(array, i));
        }
    }
    return 0;
}

static int place_items(Stack *stack, const Fit *fit)
{
    Pad *pad = &stack->request.pad;
    for (int i = 0; i < pad->ndim; i++) {
        pad->axes[i].extent = stack->shape[i + 1] = fitted_length(fit, i, stack->shape[i + 1]);
        if (pad->axes[i].extent < 0) {
            return -1;
        }
    }
    Placement *placement = stack->ragged.placements;
    for (ptrdiff_t item = 0; item < stack->ragged.count; item++) {
        bool is_empty = false;
        for (int i = 0; i < pad->ndim; i++, placement++) {
            is_empty |= placement->length == 0;
            if (fitted_before(fit, i, placement->length, stack->shape[i + 1], &placement->before) <
                0) {
                return name_error("item %zd of arrays", (Py_ssize_t)item);
            }
        }
        if (is_empty) {
            place_item(pad, &stack->ragged, item);
            if (check_empty_axes(pad) < 0) {
                return name_error("item %zd of arrays", (Py_ssize_t)item);
            }
        }
    }
    return 0;
}

static int run_all(Request *request, Ragged *ragged, PyArrayObject *batch)
{
    aim_at(&request->pad, batch);
    ragged->dst_stride = PyArray_STRIDE(batch, 0);
    place_item(&request->pad, ragged, 0);
    Execution execution;
    begin_execution(&execution, saturating_product(work_of(request), ragged->count),
                    computes(request));
    return end_execution(&execution, run_ragged(&request->pad, ragged, &execution.progress),
                         signature.function);
}

static bool needs_python(const Request *request)
{
    return request->is_generic || owns_references(request->dtype);
}

static int deliver_one_by_one(Stack *stack, PyArrayObject *batch)
{
    for (ptrdiff_t item = 0; item < stack->ragged.count; item++) {
        place_item(&stack->request.pad, &stack->ragged, item);
        PyArrayObject *slot = view_of(batch, stack->items.ndim, stack->shape + 1,
                                      PyArray_STRIDES(batch) + 1, PyArray_GETPTR1(batch, item));
        PyObject *written =
            slot ? deliver(&stack->request, item_at(&stack->items, item), (PyObject *)slot) : NULL;
        Py_XDECREF(slot);
        Py_XDECREF(written);
        if (!written) {
            return name_error("item %zd of arrays", (Py_ssize_t)item);
        }
    }
    return 0;
}

static bool can_write_directly(const Stack *stack, PyArrayObject *out)
{
    for (ptrdiff_t item = 0; item < stack->ragged.count; item++) {
        if (may_overlap(item_at(&stack->items, item), out)) {
            return false;
        }
    }
    return !needs_python(&stack->request);
}

static PyObject *make_batch(Stack *stack, PyObject *out)
{
    Request *request = &stack->request;
    const int ndim = stack->items.ndim + 1;
    if (out && check_out(out, request->dtype, ndim, stack->shape) < 0) {
        return NULL;
    }
    if (out && can_write_directly(stack, (PyArrayObject *)out)) {
        return run_all(request, &stack->ragged, (PyArrayObject *)out) == 0 ? Py_NewRef(out) : NULL;
    }
    PyArrayObject *batch = new_array(request->dtype, ndim, stack->shape, false);
    if (batch && (needs_python(request) ? deliver_one_by_one(stack, batch)
                                        : run_all(request, &stack->ragged, batch)) < 0) {
        Py_CLEAR(batch);
    }
    return batch && out ? hand_over(request->call, batch, out) : (PyObject *)batch;
}

/* The mask is the batch of items that are all true, padded with false. This spoils the sources. */
static PyObject *make_mask(Stack *stack)
{
    static const char truth[] = {false, true};
    const int ndim = stack->items.ndim;
    Ragged *ragged = &stack->ragged;
    for (ptrdiff_t item = 0; item < ragged->count; item++) {
        ragged->sources[item] = &truth[true];
        for (int i = 0; i < ndim; i++) {
            ragged->placements[item * ndim + i].src_stride = 0;
        }
    }
    PyArray_Descr *dtype = PyArray_DescrFromType(NPY_BOOL);
    Request request;
    request_start(&request, stack->request.call, dtype, ndim);
    Py_DECREF(dtype);
    for (int i = 0; i < ndim; i++) {
        Axis *axis = &request.pad.axes[i];
        axis->extent = stack->shape[i + 1];
        axis->sides[BEFORE] = axis->sides[AFTER] = (Side){MODE_CONSTANT, .value = &truth[false]};
    }
    PyArrayObject *mask = new_array(request.dtype, ndim + 1, stack->shape, false);
    if (mask && run_all(&request, ragged, mask) < 0) {
        Py_CLEAR(mask);
    }
    request_release(&request);
    return (PyObject *)mask;
}

static PyObject *make_lengths(const Stack *stack)
{
    PyArrayObject *lengths = (PyArrayObject *)PyArray_SimpleNew(1, stack->shape, NPY_INTP);
    for (ptrdiff_t item = 0; lengths && item < stack->ragged.count; item++) {
        const ptrdiff_t length = stack->ragged.placements[item * stack->items.ndim].length;
        *(npy_intp *)PyArray_GETPTR1(lengths, item) = smaller(length, stack->shape[1]);
    }
    return (PyObject *)lengths;
}

static PyObject *make_results(Stack *stack, PyObject *out, bool wants_mask, bool wants_lengths)
{
    PyObject *batch = make_batch(stack, out);
    if (!batch || (!wants_mask && !wants_lengths)) {
        return batch;
    }
    PyObject *second = wants_mask ? make_mask(stack) : make_lengths(stack);
    PyObject *third = second && wants_mask && wants_lengths ? make_lengths(stack) : NULL;
    PyObject *results = PyErr_Occurred() ? NULL : PyTuple_Pack(third ? 3 : 2, batch, second, third);
    Py_DECREF(batch);
    Py_XDECREF(second);
    Py_XDECREF(third);
    return results;
}

static PyObject *stack_items(Stack *stack, const Call *call)
{
    PyObject *const *values = call->values;
    const int ndim = stack->items.ndim;
    const int wants_mask = read_flag(values[RETURN_MASK]);
    const int wants_lengths = wants_mask < 0 ? -1 : read_flag(values[RETURN_LENGTHS]);
    Fit fit;
    if (wants_lengths < 0 ||
        read_fit(call->state, &fit, ndim, values[TARGET], values[MULTIPLE_OF], values[ALIGN],
                 values[CROP]) < 0 ||
        request_read_mode(&stack->request, values[MODE], false) < 0) {
        return NULL;
    }
    if (wants_lengths && ndim == 0) {
        PyErr_SetString(PyExc_ValueError,
                        "return_lengths needs items with at least 1 axis, but they have 0");
        return NULL;
    }
    Ragged *ragged = &stack->ragged;
    ragged->count = PyList_GET_SIZE(stack->items.list);
    ragged->sources = (const char **)PyMem_Malloc((size_t)ragged->count * sizeof(char *));
    ragged->placements = PyMem_Malloc((size_t)(ragged->count * ndim) * sizeof(Placement));
    PyObject *result = NULL;
    if (!ragged->sources || !ragged->placements) {
        PyErr_NoMemory();
    } else if (measure_items(stack) == 0 && place_items(stack, &fit) == 0) {
        result = make_results(stack, unless_none(values[OUT]), wants_mask, wants_lengths);
    }
    PyMem_Free((void *)ragged->sources);
    PyMem_Free(ragged->placements);
    return result;
}

PyObject *py_pad_stack(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    Stack stack;
    PyObject *result = NULL;
    if (read_items(&stack.items, call.values[ARRAYS], unless_none(call.values[DTYPE])) == 0) {
        request_start(&stack.request, &call, stack.items.dtype, stack.items.ndim);
        result = stack_items(&stack, &call);
        request_release(&stack.request);
    }
    release_items(&stack.items);
    return result;
}
