#pragma once

#include "python/runtime/call.h"

/* Any of the arguments may be NULL. */
int read_sizing(const State *state, Sizing *sizing, int ndim, PyObject *target,
                PyObject *multiple_of, PyObject *align, PyObject *crop);
