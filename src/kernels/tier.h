/* The names that one tier's files share. The build compiles each file once for each TIER. */
#pragma once

#include "kernels.h"

#define TIERED(name) JOIN(name, TIER)

Copy TIERED(copy), TIERED(copy_streaming);
void TIERED(finish_streaming)(void);
Dilate TIERED(dilate);
RunProgram TIERED(run_program);

extern const AdjointKernels TIERED(adjoint)[PRECISION_COUNT];
extern const StencilKernels TIERED(stencil)[PRECISION_COUNT];
extern Widen *const TIERED(widen)[NUMBER_COUNT];
extern Rank *const TIERED(middles)[NUMBER_COUNT];
extern Reduce *const TIERED(maximum)[NUMBER_COUNT];
extern Reduce *const TIERED(minimum)[NUMBER_COUNT];
extern Reduce *const TIERED(mean)[NUMBER_COUNT];
extern Reduce *const TIERED(median)[NUMBER_COUNT];
extern Mirror *const TIERED(mirror)[NUMBER_COUNT];
extern const RampKernels *const TIERED(ramp)[NUMBER_COUNT];
