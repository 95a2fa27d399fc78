/* The arguments of one call, matched to their names. All references are borrowed. */
#pragma once

#include "python/module.h"

enum { MAX_PARAMETERS = 10, MODE_KEYWORD_COUNT = NAME_reflect_type - NAME_constant_values + 1 };

typedef struct {
    const char *function;
    int required, positional, count;
    bool takes_mode_keywords; /* whether it ends in **kwargs */
    Name names[MAX_PARAMETERS];
} Signature;

typedef struct {
    State *state;
    const Signature *signature;
    PyObject *const *args;
    Py_ssize_t nargs;
    PyObject *kwnames;
    PyObject *values[MAX_PARAMETERS];            /* in the signature's order; NULL if not given */
    PyObject *mode_keywords[MODE_KEYWORD_COUNT]; /* likewise */
    bool has_unknown_keyword;
} Call;

int parse_call(Call *call, const Signature *signature, PyObject *module, PyObject *const *args,
               Py_ssize_t nargs, PyObject *kwnames);

static inline PyObject *mode_keyword(const Call *call, Name name)
{
    return call->mode_keywords[name - NAME_constant_values];
}

/* NULL for an argument that is absent or None. */
static inline PyObject *unless_none(PyObject *value)
{
    return value == Py_None ? NULL : value;
}

/* 0 or 1, or -1 after an error. */
static inline int read_flag(PyObject *value)
{
    return value ? PyObject_IsTrue(value) : 0;
}

/* A new dict of the keywords, less those that name parameters from `first` up to `stop`. */
PyObject *keywords_except(const Call *call, int first, int stop);

/* Offers the call to the __array_function__ of its first argument, as a call of NumPy's `function`,
   which has the first `shared` parameters too. Returns 1 with the result, 0 if the argument does
   not take part in the protocol, or -1. */
int dispatch(const Call *call, PyObject *function, int shared, PyObject **result);

/* PyArray_FromAny, giving a plain ndarray. `dtype` is borrowed, and may be NULL. */
PyArrayObject *convert_to_array(PyObject *object, PyArray_Descr *dtype, int flags);

/* np.asarray */
PyArrayObject *as_array(PyObject *object);

/* Puts a name in front of the pending exception's message, as "name: message". Returns -1. */
int name_error(const char *format, ...);

/* Reads an integer argument of any type that has __index__. */
int read_integer(PyObject *object, const char *argument, ptrdiff_t *value);

/* Reads an axis, which may be negative, and raises AxisError if it is out of range. */
int read_axis(const State *state, PyObject *object, int ndim, const char *argument, int *axis);
