/* The sums that carry a gradient back from a border. Their order is the same in every tier. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define adjoint_by_precision TIERED(adjoint_by_precision)

extern const AdjointKernels adjoint_by_precision[PRECISION_COUNT];
