/* Linear ramps. */
#pragma once

#include "core/values/face.h"

/* NumPy computes an entire face another way if the slope is zero in any lane of it. */
Status find_flat_lane(const Pad *pad, int axis, int side, bool *is_found, Progress *progress);

Status write_ramps(const Stage *stage);

/* How much of the edge there is in a ramp at this position. The rest is its end value. */
static inline long double edge_weight(const Axis *axis, int side, ptrdiff_t position)
{
    const ptrdiff_t width = axis->sides[side].width;
    const ptrdiff_t distance = side == BEFORE ? -position : position - axis->length + 1;
    return (long double)(width - distance) / (long double)width;
}
