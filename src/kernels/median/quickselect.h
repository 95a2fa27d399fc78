/* Ranks elements that have no integer key: complex numbers and long doubles. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define rank_by_quickselect TIERED(rank_by_quickselect)

/* Ranks one lane of the tile. Comparing NaNs may raise the "invalid" flag. */
void rank_by_quickselect(Ranked *ranked, const char *src, Format format, const Reduction *reduction,
                         ptrdiff_t index);
