#pragma once

#include "python/runtime/state.h"

/* Reads an integer argument of any type that has __index__. */
int read_integer(PyObject *object, const char *argument, ptrdiff_t *value);

/* Reads an axis, which may be negative, and raises AxisError if it is out of range. */
int read_axis(const State *state, PyObject *object, int ndim, const char *argument, int *axis);
