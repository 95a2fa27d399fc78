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
#define FOR_EACH_NAME(X)                                                                           \
    X(constant)                                                                                    \
    X(empty)                                                                                       \
    X(edge) X(wrap) X(reflect) X(symmetric) X(linear_ramp) X(maximum) X(minimum) X(mean) X(median) \
        X(constant_values) X(end_values) X(stat_length) X(reflect_type) X(start) X(center) X(end)  \
            X(odd) X(__array_function__) X(a) X(align) X(array) X(arrays) X(axis) X(crop) X(dtype) \
                X(grad) X(mode) X(multiple_of) X(n) X(operand) X(out) X(pad_width) X(padded)       \
                    X(padding_config) X(padding_value) X(return_lengths) X(return_mask)            \
                        X(return_values) X(shape) X(shift) X(target) X(weights)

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

/* A public function and its docstring. */
#define DECLARE_FUNCTION(name)                                                                     \
    extern const char name##_doc[];                                                                \
    PyObject *py_##name(PyObject *module, PyObject *const *args, Py_ssize_t nargs,                 \
                        PyObject *kwnames)

DECLARE_FUNCTION(pad);
DECLARE_FUNCTION(lax_pad);
DECLARE_FUNCTION(pad_width_for);
DECLARE_FUNCTION(pad_to);
DECLARE_FUNCTION(unpad);
DECLARE_FUNCTION(pad_stack);
DECLARE_FUNCTION(fill_border);
DECLARE_FUNCTION(roll);
DECLARE_FUNCTION(pad_adjoint);
DECLARE_FUNCTION(lax_pad_adjoint);
DECLARE_FUNCTION(correlate);

/* Adds the functions about threads and tiers, and applies the environment variables. */
int add_settings(PyObject *module);
