/* The inner loops of correlate. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define stencil_by_precision TIERED(stencil_by_precision)

extern const StencilKernels stencil_by_precision[PRECISION_COUNT];
