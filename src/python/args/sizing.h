#pragma once

#include "python/runtime/call.h"

/* Whether an argument is a sequence of entries, rather than a single one. */
bool is_per_axis(PyObject *object);

/* Any of the arguments may be NULL. */
int read_sizing(const State *state, Sizing *sizing, int ndim, PyObject *target, PyObject *multiple_of,
             PyObject *align, PyObject *crop);
