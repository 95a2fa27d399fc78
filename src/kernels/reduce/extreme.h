/* Maximum and minimum. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reduce_to_maximum TIERED(reduce_to_maximum)
#define reduce_to_minimum TIERED(reduce_to_minimum)

Reduce reduce_to_maximum;
Reduce reduce_to_minimum;
