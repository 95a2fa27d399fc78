/* The weights that are not zero, and where they reach. */
#pragma once

#include "core/filter/correlate.h"

typedef struct {
    ptrdiff_t count;
    Span reach[MAX_AXES]; /* the offsets from an element that any tap has, on each axis */
    char *weights;
    ptrdiff_t *places; /* for each tap, its offset on each axis */
    ptrdiff_t *spare;  /* room for two more numbers for each tap */
} Taps;

static inline Span reach_of_tap(const Taps *taps, int ndim, ptrdiff_t tap, int axis)
{
    const ptrdiff_t place = taps->places[tap * ndim + axis];
    return (Span){place, place + 1};
}

/* On success, release taps->weights, which holds all three arrays. */
Status find_taps(Taps *taps, const Correlation *correlation);

/* Each tap's distance in bytes from the element that it serves. */
void find_offsets(ptrdiff_t *offsets, const Taps *taps, int ndim, const ptrdiff_t *strides);
