/* The median: the mean of each lane's middle one or two elements, or its NaN. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reduce_to_median TIERED(reduce_to_median)
#define find_middles TIERED(find_middles)

void reduce_to_median(char *results, const char *src, Format format, const Reduction *reduction);

/* A lane with a NaN has that for its middles. They are in native byte order. */
void find_middles(Ranked *ranked, const char *src, Format format, const Reduction *reduction);
