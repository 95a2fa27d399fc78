/* Converts array-likes to ndarrays, either strictly or exactly as NumPy does. */
#include "python/runtime/array_likes.h"

#include "python/foreign/tensors.h"

/* Whether NumPy can read all of `object` without running Python code. */
static bool is_inert(PyObject *object, int depth)
{
    if (!is_literal_sequence(object)) {
        return PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBool_Check(object) ||
               PyComplex_CheckExact(object) || PyUnicode_CheckExact(object) ||
               PyArray_CheckExact(object) || PyArray_CheckAnyScalarExact(object);
    }
    for (Py_ssize_t i = 0; i < Py_SIZE(object); i++) {
        if (depth == MAX_AXES || !is_inert(PySequence_Fast_GET_ITEM(object, i), depth + 1)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    bool is_strict;       /* refuse what NumPy would lose */
    PyArray_Descr *dtype; /* the dtype that the values will be cast to, or NULL */
} Reading;

/* Returns a private copy of nested lists. NumPy crashes if an item changes a list that it is
   reading, and may never finish a list that contains itself. */
static PyObject *snapshot(PyObject *object, const Reading *reading, int depth)
{
    if (!is_exact_list_or_tuple(object)) {
        return !reading->is_strict || is_inert(object, depth)
                   ? Py_NewRef(object)
                   : call_fallback("array_likes", "plain", "OO", object,
                                   reading->dtype ? (PyObject *)reading->dtype : Py_None);
    }
    if (depth == MAX_AXES) {
        return PyErr_Format(PyExc_ValueError,
                            "a sequence contains itself, or is nested more than %d deep", MAX_AXES);
    }
    PyObject *copy = PySequence_List(object);
    for (Py_ssize_t i = 0; copy && i < PyList_GET_SIZE(copy); i++) {
        PyObject *item = snapshot(PyList_GET_ITEM(copy, i), reading, depth + 1);
        if (!item || PyList_SetItem(copy, i, item) < 0) {
            Py_CLEAR(copy);
        }
    }
    if (copy && PyTuple_CheckExact(object)) {
        Py_SETREF(copy, PyList_AsTuple(copy));
    }
    return copy;
}

static PyObject *safe_for_numpy(PyObject *object, const Reading *reading)
{
    return is_inert(object, 0) ? Py_NewRef(object) : snapshot(object, reading, 0);
}

PyObject *plain_array_like(PyObject *object, PyArray_Descr *dtype)
{
    return safe_for_numpy(object, &(Reading){true, dtype});
}

/* Consumes `safe`, which is NULL after an error. */
static PyArrayObject *array_from(PyObject *safe, PyArray_Descr *dtype, int flags)
{
    if (!safe) {
        return NULL;
    }
    Py_XINCREF(dtype);
    PyObject *array = PyArray_FromAny(safe, dtype, 0, 0, flags, NULL);
    Py_DECREF(safe);
    return (PyArrayObject *)array;
}

PyArrayObject *convert_to_array(PyObject *object, PyArray_Descr *dtype, int flags)
{
    return array_from(plain_array_like(object, dtype), dtype, flags | NPY_ARRAY_ENSUREARRAY);
}

/* No new array has strings of length 0: NumPy gives them one character. Consumes `array`. */
static PyArrayObject *widen_empty_strings(PyArrayObject *array)
{
    if (array && PyArray_ISSTRING(array) && PyArray_ITEMSIZE(array) == 0) {
        PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(array));
        Py_SETREF(array, (PyArrayObject *)PyArray_Zeros(PyArray_NDIM(array), PyArray_DIMS(array),
                                                        dtype, 0));
    }
    return array;
}

/* Consumes the result of a check in Python, which is NULL if it failed. */
static int status_of(PyObject *result)
{
    Py_XDECREF(result);
    return result ? 0 : -1;
}

PyArrayObject *as_lasting_array(PyObject *object, PyArray_Descr *later_dtype)
{
    if (PyArray_CheckExact(object)) {
        return widen_empty_strings((PyArrayObject *)Py_NewRef(object));
    }
    PyArrayObject *array =
        array_from(plain_array_like(object, later_dtype), NULL, NPY_ARRAY_ENSUREARRAY);
    if (array && PyArray_ISOBJECT(array) &&
        status_of(call_fallback("array_likes", "check_objects", "OOO", object, array,
                                later_dtype ? (PyObject *)later_dtype : Py_None)) < 0) {
        Py_CLEAR(array);
    }
    return widen_empty_strings(array);
}

PyArrayObject *as_array_for(PyObject *object, PyArray_Descr *later_dtype)
{
    PyArrayObject *view =
        PyArray_CheckExact(object) ? NULL : view_of_tensor(&(TensorType){0}, object);
    return view || PyErr_Occurred() ? view : as_lasting_array(object, later_dtype);
}

static ALWAYS_INLINE PyArrayObject *read_as_numpy(PyObject *object, int flags)
{
    if (PyArray_CheckExact(object)) {
        return widen_empty_strings((PyArrayObject *)Py_NewRef(object));
    }
    PyArrayObject *view = view_of_tensor(&(TensorType){0}, object);
    if (view || PyErr_Occurred()) {
        return view;
    }
    return widen_empty_strings(array_from(safe_for_numpy(object, &(Reading){0}), NULL, flags));
}

PyArrayObject *as_numpy_array(PyObject *object)
{
    return read_as_numpy(object, NPY_ARRAY_ENSUREARRAY);
}

PyArrayObject *as_any_numpy_array(PyObject *object)
{
    return read_as_numpy(object, 0);
}

int check_no_units(PyObject *array)
{
    return PyArray_CheckExact(array)
               ? 0
               : status_of(call_fallback("array_likes", "check_no_units", "(O)", array));
}

int check_nothing_masked(PyObject *array)
{
    return has_mask(array)
               ? status_of(call_fallback("array_likes", "check_nothing_masked", "(O)", array))
               : 0;
}
