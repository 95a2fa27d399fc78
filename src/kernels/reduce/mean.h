/* The mean of any type. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reduce_to_mean TIERED(reduce_to_mean)

Reduce reduce_to_mean;
