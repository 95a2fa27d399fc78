/* Making results, and checking the arrays that a caller hands in. */
#pragma once

#include "python/module.h"

/* As np.empty. */
PyArrayObject *new_array(PyArray_Descr *dtype, int ndim, const npy_intp *shape, bool is_fortran);

/* A plain ndarray on the memory of `base`, with its dtype. */
PyArrayObject *view_of(PyArrayObject *base, int ndim, const npy_intp *shape,
                       const npy_intp *strides, char *data);

/* Requires an ndarray that is writeable, and in which no two elements share memory. */
int check_writable(PyObject *object, const char *argument);

int check_shape(PyArrayObject *array, const char *argument, int ndim, const npy_intp *shape);

/* As check_writable, and exactly this shape and dtype. */
int check_out(PyObject *out, PyArray_Descr *dtype, int ndim, const npy_intp *shape);

/* By their bounds alone. */
bool may_overlap(PyArrayObject *a, PyArrayObject *b);
bool may_hold(PyArrayObject *array, const char *address);

/* Python code that runs while the arguments are read can free an input's memory, by `resize` or
   `__setstate__`. A Watch notes that memory, to be checked before saved pointers are used. */
typedef struct {
    PyArrayObject *array; /* borrowed; NULL to watch nothing */
    const char *data;     /* of the array that owns the memory */
    ptrdiff_t bytes;      /* likewise */
    const PyArray_Descr *dtype;
} Watch;

Watch watch(PyArrayObject *array);
int check_watch(const Watch *earlier);

static inline bool has_dtype(PyArrayObject *array, PyArray_Descr *dtype)
{
    return PyArray_DESCR(array) == dtype || PyArray_EquivTypes(PyArray_DESCR(array), dtype);
}

static inline bool is_contiguous(PyArrayObject *array)
{
    return PyArray_FLAGS(array) & (NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS);
}
