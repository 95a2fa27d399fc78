/* What every file of the extension shares: Python, NumPy and the module's state. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL padext_array_api
#ifndef OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#include "core/pad.h"

#include <stdatomic.h>

/* Interned strings, so that they can be matched by address. The modes are in the order of Mode,
   less the odd reflections, and the modes' keywords follow them. */
/* clang-format off */
#define FOR_EACH_NAME(X)                                                                           \
    X(constant) X(empty) X(edge) X(wrap) X(reflect) X(symmetric) X(linear_ramp) X(maximum)         \
    X(minimum) X(mean) X(median)                                                                   \
    X(constant_values) X(end_values) X(stat_length) X(reflect_type)                                \
    X(start) X(center) X(end) X(odd) X(__array_function__)                                         \
    X(a) X(align) X(array) X(arrays) X(axis) X(crop) X(dtype) X(grad) X(mode) X(multiple_of) X(n)  \
    X(operand) X(out) X(pad_width) X(padded) X(padding_config) X(padding_value) X(return_lengths)  \
    X(return_mask) X(return_values) X(shape) X(shift) X(target) X(weights)
/* clang-format on */

#define NAME_CONSTANT(name) NAME_##name,
typedef enum { FOR_EACH_NAME(NAME_CONSTANT) NAME_COUNT } Name;

typedef struct {
    PyObject *names[NAME_COUNT];
    PyObject *numpy_pad, *numpy_roll; /* only ever handed to __array_function__ */
    PyObject *default_array_function;
    PyObject *broadcast_to;
    PyObject *axis_error;
    atomic_ptrdiff_t generic_calls;
} State;

/* The name that `text` spells, from `first` to `last`; or -1, also if `text` is no string. */
int find_name(const State *state, PyObject *text, Name first, Name last);

typedef PyObject *Function(PyObject *module, PyObject *const *args, Py_ssize_t nargs,
                           PyObject *kwnames);

/* The public functions on arrays. Each has a Function and a docstring. */
/* clang-format off */
#define FOR_EACH_FUNCTION(X)                                                                       \
    X(pad) X(lax_pad) X(pad_width_for) X(pad_to) X(unpad) X(pad_stack) X(fill_border) X(roll)      \
    X(pad_adjoint) X(lax_pad_adjoint) X(correlate)
/* clang-format on */

#define DECLARE_FUNCTION(name)                                                                     \
    Function py_##name;                                                                            \
    extern const char name##_doc[];
FOR_EACH_FUNCTION(DECLARE_FUNCTION)

/* Adds the functions about threads and tiers, and applies the environment variables. */
int add_settings(PyObject *module);
