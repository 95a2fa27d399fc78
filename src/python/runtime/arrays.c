#include "python/runtime/arrays.h"

#include "python/runtime/generic.h"

#include "base/layout.h"

PyArrayObject *new_array(PyArray_Descr *dtype, int ndim, const npy_intp *shape, bool is_fortran)
{
    Py_INCREF(dtype);
    if (owns_references(dtype)) {
        return (PyArrayObject *)PyArray_Empty(ndim, shape, dtype, is_fortran);
    }
    return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, dtype, ndim, shape, NULL, NULL,
                                                 is_fortran, NULL);
}

PyArrayObject *view_of(PyArrayObject *base, int ndim, const npy_intp *shape,
                       const npy_intp *strides, char *data)
{
    PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(base));
    PyArrayObject *view =
        (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, dtype, ndim, shape, strides, data,
                                              PyArray_FLAGS(base) & NPY_ARRAY_WRITEABLE, NULL);
    if (view && PyArray_SetBaseObject(view, Py_NewRef(base)) < 0) {
        Py_CLEAR(view);
    }
    return view;
}

static Layout layout_of(PyArrayObject *array)
{
    return (Layout){PyArray_BYTES(array), PyArray_DIMS(array), PyArray_STRIDES(array),
                    PyArray_NDIM(array), PyArray_ITEMSIZE(array)};
}

static int overlaps_itself(PyArrayObject *array)
{
    if (is_contiguous(array) || is_nested(layout_of(array))) {
        return 0;
    }
    PyObject *answer = call_python("padext._overlap", "overlaps_itself", "(O)", array);
    const int overlaps = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    return overlaps;
}

static int check_is_array(PyObject *object, const char *argument)
{
    if (!PyArray_Check(object)) {
        PyErr_Format(PyExc_TypeError, "%s must be a numpy.ndarray, got %s", argument,
                     Py_TYPE(object)->tp_name);
        return -1;
    }
    return 0;
}

int check_writable(PyObject *object, const char *argument)
{
    if (check_is_array(object, argument) < 0) {
        return -1;
    }
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_ISWRITEABLE(array)) {
        PyErr_Format(PyExc_ValueError, "%s must be writeable, but is read-only", argument);
        return -1;
    }
    const int overlaps = overlaps_itself(array);
    if (overlaps > 0) {
        PyObject *strides = PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_STRIDES(array));
        if (strides) {
            PyErr_Format(PyExc_ValueError, "%s must not overlap itself, but has strides %R",
                         argument, strides);
            Py_DECREF(strides);
        }
    }
    return overlaps == 0 ? 0 : -1;
}

int check_shape(PyArrayObject *array, const char *argument, int ndim, const npy_intp *shape)
{
    bool matches = PyArray_NDIM(array) == ndim;
    for (int i = 0; i < ndim && matches; i++) {
        matches = PyArray_DIM(array, i) == shape[i];
    }
    if (matches) {
        return 0;
    }
    PyObject *expected = PyArray_IntTupleFromIntp(ndim, shape);
    PyObject *given =
        expected ? PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_DIMS(array)) : NULL;
    if (given) {
        PyErr_Format(PyExc_ValueError, "%s must have shape %R, got %R", argument, expected, given);
    }
    Py_XDECREF(expected);
    Py_XDECREF(given);
    return -1;
}

int check_out(PyObject *out, PyArray_Descr *dtype, int ndim, const npy_intp *shape)
{
    /* This may run Python code, so it goes before anything that such code could change. */
    if (check_writable(out, "out") < 0) {
        return -1;
    }
    PyArrayObject *array = (PyArrayObject *)out;
    if (!has_dtype(array, dtype)) {
        PyErr_Format(PyExc_TypeError, "out must have dtype %S, got %S", dtype,
                     PyArray_DESCR(array));
        return -1;
    }
    return check_shape(array, "out", ndim, shape);
}

bool may_overlap(PyArrayObject *a, PyArrayObject *b)
{
    return bounds_overlap(layout_of(a), layout_of(b));
}

bool may_hold(PyArrayObject *array, const char *address)
{
    const Bounds bounds = bounds_of(layout_of(array));
    return bounds.low <= (uintptr_t)address && (uintptr_t)address < bounds.high;
}

Watch watch(PyArrayObject *array)
{
    PyArrayObject *owner = array;
    while (PyArray_BASE(owner) && PyArray_Check(PyArray_BASE(owner))) {
        owner = (PyArrayObject *)PyArray_BASE(owner);
    }
    ptrdiff_t bytes = PyArray_ITEMSIZE(owner);
    for (int i = 0; i < PyArray_NDIM(owner); i++) {
        bytes *= PyArray_DIM(owner, i);
    }
    return (Watch){array, PyArray_BYTES(owner), bytes, PyArray_DESCR(array)};
}

int check_watch(const Watch *earlier)
{
    const Watch now = earlier->array ? watch(earlier->array) : *earlier;
    if (now.data != earlier->data || now.bytes != earlier->bytes || now.dtype != earlier->dtype) {
        PyErr_SetString(PyExc_RuntimeError,
                        "an input array changed its size, dtype or memory during the call");
        return -1;
    }
    return 0;
}
