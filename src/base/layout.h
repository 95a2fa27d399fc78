/* Where an array lies in memory, for the front ends' checks of `out`. */
#pragma once

#include "base/sizes.h"

typedef struct {
    const char *data;
    const ptrdiff_t *shape, *strides;
    ptrdiff_t ndim, itemsize;
} Layout;

/* Whether each axis steps clear of all that the axes with smaller strides span. If so, no two
   elements share memory. */
static inline bool is_nested(Layout array)
{
    for (ptrdiff_t i = 0; i < array.ndim; i++) {
        const ptrdiff_t stride = magnitude(array.strides[i]);
        ptrdiff_t spanned = array.itemsize;
        for (ptrdiff_t j = 0; j < array.ndim; j++) {
            if (j != i && magnitude(array.strides[j]) <= stride) {
                spanned += (array.shape[j] - 1) * magnitude(array.strides[j]);
            }
        }
        if (array.shape[i] > 1 && stride < spanned) {
            return false;
        }
    }
    return true;
}

/* The addresses from `low` up to, but without, `high`. */
typedef struct {
    uintptr_t low, high;
} Bounds;

static inline Bounds bounds_of(Layout array)
{
    Bounds bounds = {(uintptr_t)array.data, (uintptr_t)array.data + (uintptr_t)array.itemsize};
    for (ptrdiff_t i = 0; i < array.ndim; i++) {
        if (array.shape[i] == 0) {
            return (Bounds){0, 0};
        }
        const ptrdiff_t reach = (array.shape[i] - 1) * array.strides[i];
        bounds.low += (uintptr_t)smaller(reach, 0);
        bounds.high += (uintptr_t)larger(reach, 0);
    }
    return bounds;
}

static inline bool bounds_overlap(Layout a, Layout b)
{
    const Bounds first = bounds_of(a);
    const Bounds second = bounds_of(b);
    return first.low < second.high && second.low < first.high;
}
