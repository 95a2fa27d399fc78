#include "python/args/integers.h"
#include "python/args/sizing.h"

enum { SHAPE, TARGET, MULTIPLE_OF, ALIGN, CROP };

static int read_shape(PyObject *object, ptrdiff_t lengths[MAX_AXES])
{
    const bool is_sequence = is_per_axis(object);
    const Py_ssize_t ndim = is_sequence ? PySequence_Size(object) : 1;
    if (ndim > MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "shape must have at most %d axes, got %zd", MAX_AXES, ndim);
        return -1;
    }
    for (int i = 0; i < ndim; i++) {
        PyObject *length = is_sequence ? PySequence_GetItem(object, i) : Py_NewRef(object);
        const int status = length ? read_integer(length, "shape", &lengths[i]) : -1;
        Py_XDECREF(length);
        if (status < 0) {
            return -1;
        }
        if (lengths[i] < 0) {
            PyErr_Format(PyExc_ValueError, "shape for axis %d must not be negative, got %zd", i,
                         (Py_ssize_t)lengths[i]);
            return -1;
        }
    }
    return (int)ndim;
}

static PyObject *pad_width_for(const Call *call)
{
    PyObject *const *values = call->values;
    ptrdiff_t lengths[MAX_AXES];
    ptrdiff_t widths[MAX_AXES][2];
    const int ndim = read_shape(values[SHAPE], lengths);
    Sizing sizing;
    if (ndim < 0 ||
        read_sizing(call->state, &sizing, ndim, values[TARGET], values[MULTIPLE_OF], values[ALIGN], values[CROP]) < 0 ||
        widths_for(&sizing, ndim, lengths, widths) < 0) {
        return NULL;
    }
    PyObject *pairs = PyTuple_New(ndim);
    for (int i = 0; pairs && i < ndim; i++) {
        PyObject *pair =
            PyArray_IntTupleFromIntp(2, widths[i]);
        if (pair) {
            PyTuple_SET_ITEM(pairs, i, pair);
        } else {
            Py_CLEAR(pairs);
        }
    }
    return pairs;
}


const Function pad_width_for_function = {
.name = "pad_width_for",
.run = pad_width_for,
.required = 1,
.positional = 2,
.parameters = {"shape", "target", "multiple_of", "align", "crop"},
.doc = "pad_width_for($module, /, shape, target=None, *, multiple_of=None, align='start', "
    "crop=False)\n"
    "--\n\n"
    "Return the (before, after) widths with which `pad_to` pads an array of this shape.\n\n"
    ">>> padext.pad_width_for((30, 45), multiple_of=32, align='center')\n"
    "((1, 1), (9, 10))\n",
};
