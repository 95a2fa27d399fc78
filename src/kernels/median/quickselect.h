/* Ranks elements that have no integer key: complex numbers and long doubles. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define rank_by_quickselect TIERED(rank_by_quickselect)

/* Comparing NaNs may raise the "invalid" flag. */
Rank rank_by_quickselect;
