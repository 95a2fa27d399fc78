/* Ranks integers, and reals of up to 64 bits, as signed integers of the same order: their keys. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define rank_by_keys TIERED(rank_by_keys)

/* Returns whether any lane may have a NaN. */
bool rank_by_keys(Ranked *ranked, const char *src, Format format, const Reduction *reduction);
