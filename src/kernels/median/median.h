/* The median: the mean of each lane's middle one or two elements, or its NaN. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reduce_to_median TIERED(reduce_to_median)
#define find_middles TIERED(find_middles)

Reduce reduce_to_median;

/* A lane with a NaN has that for its middles. They are in native byte order. */
Rank find_middles;
