/* np.roll. A shift is from 0 up to the length that it rolls. */
#pragma once

#include "request/destination.h"

typedef struct {
    Job job; /* first, so that its callbacks can find the rest */
    ptrdiff_t flat_shift;
} RollJob;

/* Adds any amount to a shift. */
ptrdiff_t add_shift(ptrdiff_t shift, ptrdiff_t amount, ptrdiff_t length);

/* Rolls each axis of the request's source. */
void start_roll_job(RollJob *roll, Request *request, const ptrdiff_t *shifts);

/* Rolls the source's C-order flattening. */
void start_flat_roll_job(RollJob *roll, Request *request, ptrdiff_t shift);
