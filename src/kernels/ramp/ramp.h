/* Linear ramps, in each precision that NumPy's promotion can pair with each type. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define ramp_kernels TIERED(ramp_kernels)

extern const RampKernels ramp_kernels;
