/* The two calls on an array that is padded already: unpad and fill_border. */
#include "python/runtime/arrays.h"
#include "python/runtime/deliver.h"
#include "python/runtime/generic.h"

enum { PADDED, PAD_WIDTH, MODE };

/* A plain ndarray view of the interior. */
static PyArrayObject *read_interior(const Call *call, PyArrayObject *padded, Counts *widths)
{
    const int ndim = PyArray_NDIM(padded);
    if (read_widths(call->state, widths, call->values[PAD_WIDTH], ndim, NO_NEGATIVES) < 0) {
        return NULL;
    }
    if (PyArray_NDIM(padded) != ndim) {
        PyErr_SetString(PyExc_RuntimeError, "padded changed its shape while pad_width was read");
        return NULL;
    }
    npy_intp shape[MAX_AXES];
    char *data = PyArray_BYTES(padded);
    for (int i = 0; i < ndim; i++) {
        const Py_ssize_t before = widths->of[i][BEFORE];
        const Py_ssize_t after = widths->of[i][AFTER];
        const Py_ssize_t length = PyArray_DIM(padded, i);
        if (before > length - after) {
            PyErr_Format(PyExc_ValueError,
                         "pad_width (%zd, %zd) is more than axis %d of length %zd holds", before,
                         after, i, length);
            return NULL;
        }
        shape[i] = length - before - after;
        data += shape[i] > 0 ? before * PyArray_STRIDE(padded, i) : 0;
    }
    return view_of(padded, ndim, shape, PyArray_STRIDES(padded), data);
}

const char unpad_doc[] =
    "unpad($module, /, padded, pad_width)\n"
    "--\n\n"
    "Return a view of `padded` without its border.\n\n"
    ">>> padext.unpad([0, 1, 2, 0, 0], (1, 2))\n"
    "array([1, 2])\n";

/* By indexing, so that a subclass keeps its type and what it carries, such as a mask. */
static PyObject *slice_interior(PyObject *padded, PyArrayObject *interior, const Counts *widths)
{
    const int ndim = PyArray_NDIM(interior);
    PyObject *index = PyTuple_New(ndim);
    for (int i = 0; index && i < ndim; i++) {
        const Py_ssize_t start = widths->of[i][BEFORE];
        PyObject *slice = PyObject_CallFunction((PyObject *)&PySlice_Type, "nn", start,
                                                start + PyArray_DIM(interior, i));
        if (slice) {
            PyTuple_SET_ITEM(index, i, slice);
        } else {
            Py_CLEAR(index);
        }
    }
    PyObject *view = index ? PyObject_GetItem(padded, ndim > 0 ? index : Py_Ellipsis) : NULL;
    Py_XDECREF(index);
    return view;
}

PyObject *py_unpad(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    static const Signature signature = {"unpad", 2, 2, 2, false, {NAME_padded, NAME_pad_width}};
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyObject *given = call.values[PADDED];
    PyArrayObject *padded =
        PyArray_Check(given) ? (PyArrayObject *)Py_NewRef(given) : as_array(given);
    if (!padded) {
        return NULL;
    }
    Counts widths;
    PyArrayObject *interior = read_interior(&call, padded, &widths);
    Py_DECREF(padded);
    if (!interior || PyArray_CheckExact(given) || !PyArray_Check(given)) {
        return (PyObject *)interior;
    }
    PyObject *view = slice_interior(given, interior, &widths);
    Py_DECREF(interior);
    return view;
}

const char fill_border_doc[] =
    "fill_border($module, /, padded, pad_width, mode='constant', **kwargs)\n"
    "--\n\n"
    "Refresh the border of `padded` in place from its interior, and return `padded`.\n\n"
    "The border becomes what `pad` would give the interior. The interior is not written.\n\n"
    ">>> padext.fill_border(np.array([9, 1, 2, 3, 9]), 1, 'wrap')\n"
    "array([3, 1, 2, 3, 1])\n";

/* Runs a plain copy only where `outline`, which has the same extents, has a border. */
static int copy_border(const Request *outline, PyArrayObject *padded, PyArrayObject *whole)
{
    Request copy;
    request_start_from(&copy, outline->call, whole);
    int status = check_out((PyObject *)padded, copy.dtype, copy.pad.ndim, PyArray_DIMS(whole));
    for (int slot = 0; slot < 2 * copy.pad.ndim && status == 0; slot++) {
        const int index = slot / 2;
        const Axis *axis = &outline->pad.axes[index];
        const Span border = border_span(axis, slot % 2);
        const Span span = {border.start - axis->first, border.stop - axis->first};
        npy_intp shape[MAX_AXES];
        memcpy(shape, PyArray_DIMS(whole), (size_t)copy.pad.ndim * sizeof *shape);
        shape[index] = span_length(span);
        PyArrayObject *slab =
            view_of(padded, copy.pad.ndim, shape, PyArray_STRIDES(padded),
                    PyArray_BYTES(padded) + span.start * PyArray_STRIDE(padded, index));
        request_set_source(&copy, whole);
        set_window(&copy.pad.axes[index], span);
        status = slab ? write_result(&copy, run_pad, whole, slab) : -1;
        Py_XDECREF(slab);
    }
    request_release(&copy);
    return status;
}

static int refresh_border(Request *request, PyArrayObject *padded, PyArrayObject *interior)
{
    if (request->is_generic || (computes(request) && request->pad.is_swapped)) {
        PyArrayObject *whole = (PyArrayObject *)deliver(request, interior, NULL);
        const int status = whole ? copy_border(request, padded, whole) : -1;
        Py_XDECREF(whole);
        return status;
    }
    /* Reading the keywords may have run code that changed the array. */
    npy_intp shape[MAX_AXES];
    for (int i = 0; i < request->pad.ndim; i++) {
        shape[i] = request->pad.axes[i].extent;
    }
    if (check_out((PyObject *)padded, request->dtype, request->pad.ndim, shape) < 0) {
        return -1;
    }
    request->pad.keeps_interior = true;
    return write_result(request, run_pad, interior, padded);
}

PyObject *py_fill_border(PyObject *module, PyObject *const *args, Py_ssize_t nargs,
                         PyObject *kwnames)
{
    static const Signature signature = {
        "fill_border", 2, 3, 3, true, {NAME_padded, NAME_pad_width, NAME_mode}};
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0 ||
        check_writable(call.values[PADDED], "padded") < 0) {
        return NULL;
    }
    PyArrayObject *padded = (PyArrayObject *)call.values[PADDED];
    Counts widths;
    PyArrayObject *interior = read_interior(&call, padded, &widths);
    if (!interior) {
        return NULL;
    }
    Request request;
    request_start_from(&request, &call, interior);
    const bool is_done = request_set_widths(&request, &widths) == 0 &&
                         request_read_mode(&request, call.values[MODE], true) == 0 &&
                         refresh_border(&request, padded, interior) == 0;
    request_release(&request);
    Py_DECREF(interior);
    return is_done ? Py_NewRef(padded) : NULL;
}
