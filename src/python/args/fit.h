/* Padding to a size: the arguments `target`, `multiple_of`, `align` and `crop`. */
#pragma once

#include "python/args/call.h"

enum { UNSET = -1 };

typedef struct {
    ptrdiff_t targets[MAX_AXES];   /* or UNSET */
    ptrdiff_t multiples[MAX_AXES]; /* or UNSET */
    Name aligns[MAX_AXES];
    Name crop; /* which part to keep; NAME_align to follow that; NAME_COUNT not to cut */
} Fit;

/* Whether an argument is a sequence of entries, rather than a single one. */
bool is_per_axis(PyObject *object);

/* Any of the arguments may be NULL. */
int read_fit(const State *state, Fit *fit, int ndim, PyObject *target, PyObject *multiple_of,
             PyObject *align, PyObject *crop);

/* The length that an axis is to have, which is `length` rounded up if it has no target. Or -1. */
ptrdiff_t fitted_length(const Fit *fit, int axis, ptrdiff_t length);

/* The width before an axis of `length` that is to have `goal`. */
int fitted_before(const Fit *fit, int axis, ptrdiff_t length, ptrdiff_t goal, ptrdiff_t *before);
