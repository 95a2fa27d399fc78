/* Makes and views ndarrays, and describes them and their dtypes in the core's terms. */
#pragma once

#include "python/runtime/state.h"
#include "request/request.h"

/* Returns a plain ndarray that views the memory of `base`, with its dtype. */
PyArrayObject *view_of(PyArrayObject *base, int ndim, const npy_intp *shape,
                       const npy_intp *strides, char *data);

/* Returns a view that no other code holds, so that its shape and dtype cannot change. Consumes
   `array`. */
PyArrayObject *private_view(PyArrayObject *array);

/* Whether some bytes of a record lie in none of its fields. In a view of a wider record, those
   bytes belong to other fields. */
bool has_gaps(PyArray_Descr *dtype);

static inline bool type_has(PyObject *object, const char *attribute)
{
    return PyObject_HasAttrString((PyObject *)Py_TYPE(object), attribute);
}

/* Whether the object is a masked array. Only its own __setitem__ keeps its mask up to date. */
static inline bool has_mask(PyObject *object)
{
    return !PyArray_CheckExact(object) && PyArray_Check(object) && type_has(object, "mask");
}

/* The layout points into the array, so it is valid only until Python code runs. */
static inline Layout layout_of(PyArrayObject *array)
{
    return (Layout){PyArray_BYTES(array), PyArray_DIMS(array), PyArray_STRIDES(array),
                    PyArray_NDIM(array), PyArray_ITEMSIZE(array)};
}

static inline Bounds array_bounds(PyArrayObject *array)
{
    const Layout layout = layout_of(array);
    return bounds_of(&layout);
}

/* Returns the kernels' number type for a dtype, whatever its byte order. */
static inline Number number_of(PyArray_Descr *dtype)
{
    return PyDataType_ISNUMBER(dtype) ? number_named(dtype->kind, PyDataType_ELSIZE(dtype))
                                      : NOT_A_NUMBER;
}

static inline Format format_of_dtype(PyArray_Descr *dtype)
{
    return (Format){number_of(dtype), !PyArray_ISNBO(dtype->byteorder)};
}

static inline bool has_dtype(PyArrayObject *array, PyArray_Descr *dtype)
{
    return PyArray_DESCR(array) == dtype || PyArray_EquivTypes(PyArray_DESCR(array), dtype);
}

static inline bool owns_references(PyArray_Descr *dtype)
{
    return PyDataType_FLAGCHK(dtype, NPY_ITEM_REFCOUNT);
}

static inline bool is_exact_list_or_tuple(PyObject *object)
{
    return PyTuple_CheckExact(object) || PyList_CheckExact(object);
}

/* Whether the items of `object` may be read in place. Without a GIL, a list may change. */
static inline bool is_literal_sequence(PyObject *object)
{
#ifdef Py_GIL_DISABLED
    return PyTuple_CheckExact(object);
#else
    return is_exact_list_or_tuple(object);
#endif
}

/* ---- New arrays ----

   A large array takes its memory from the recycler, through a NumPy memory handler that is set only
   while the array is made. NumPy then frees, resizes and traces that memory as its own. */

int prepare_memory_handler(void);

/* Makes an array as np.empty does. The dtype is borrowed. */
PyArrayObject *new_array(PyArray_Descr *dtype, int ndim, const npy_intp *shape, bool is_fortran);

/* Makes an array as np.zeros does. A very large one gets untouched pages, which cost nothing yet.
 */
PyArrayObject *new_zeros(PyArray_Descr *dtype, int ndim, const npy_intp *shape, bool is_fortran);

/* Makes an array as np.empty_like does, but never of a subclass. */
PyArrayObject *new_array_like(PyArrayObject *prototype);
