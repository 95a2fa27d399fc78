/* Copies lanes of a tile into scratch, in native byte order, to be ranked there. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define gather_lane TIERED(gather_lane)
#define gather_side_by_side TIERED(gather_side_by_side)

/* One lane, densely. Returns false if the call is to stop. */
bool gather_lane(const char *src, Format format, const Reduction *reduction, ptrdiff_t index);

/* `count` lanes side by side, in rows of one vector each. */
void gather_side_by_side(const char *src, Format format, const Reduction *reduction,
                         ptrdiff_t first, ptrdiff_t count);
