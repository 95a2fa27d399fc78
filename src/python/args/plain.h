/* Reads the numbers and sequences that callers really write, without making an array of them.
   These functions run no Python code and raise nothing: false means "ask NumPy". */
#pragma once

#include "python/module.h"

/* Whether the items of `object` may be read in place. Without a GIL, a list may change. */
static inline bool is_plain_sequence(PyObject *object)
{
#ifdef Py_GIL_DISABLED
    return PyTuple_CheckExact(object);
#else
    return PyTuple_CheckExact(object) || PyList_CheckExact(object);
#endif
}

/* A Python int or a signed NumPy integer. */
static inline bool read_plain_integer(PyObject *object, ptrdiff_t *value)
{
    long long wide;
    int overflow = 0;
    if (PyLong_CheckExact(object)) {
        wide = PyLong_AsLongLongAndOverflow(object, &overflow);
    } else if (Py_IS_TYPE(object, &PyLongArrType_Type)) {
        wide = PyArrayScalar_VAL(object, Long);
    } else if (Py_IS_TYPE(object, &PyLongLongArrType_Type)) {
        wide = PyArrayScalar_VAL(object, LongLong);
    } else if (Py_IS_TYPE(object, &PyIntArrType_Type)) {
        wide = PyArrayScalar_VAL(object, Int);
    } else {
        return false;
    }
    *value = (ptrdiff_t)wide;
    return !overflow && *value == wide;
}

/* Stores a plain int or float as a native number, if every route through NumPy would give that
   same element without a word. */
bool store_plain_number(char *element, Number number, PyObject *object);

/* The kernels' name for a dtype, whatever its byte order. */
Number number_of(PyArray_Descr *dtype);

/* A value for each side of each axis, spelled as one number, one pair, or a pair for each axis. */
typedef struct {
    bool is_table;
    PyObject *items[MAX_AXES][2]; /* only the first row, unless it is a table */
} PlainPairs;

/* Looks at the nesting alone: the items may be anything. */
bool read_plain_pairs(PlainPairs *pairs, PyObject *object, int ndim);
