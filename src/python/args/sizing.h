#pragma once

#include "python/runtime/call.h"

/* Refuses an input that NumPy has taken for a single element, though it was no 0-d array. */
int refuse_as_scalar(PyObject *object, const char *argument);

/* Whether a size was given for all axes, which there may be none of. */
static inline bool has_size_for_all(const Sizing *sizing)
{
    return sizing->targets[0] != UNSET || sizing->multiples[0] != UNSET;
}

/* Any of the arguments may be NULL. */
int read_sizing(const State *state, Sizing *sizing, int ndim, PyObject *target,
                PyObject *multiple_of, PyObject *align, PyObject *crop);
