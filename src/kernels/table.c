#include "tier.h"
#include "vector.h"

#define QUOTE_EXPANDED(name) #name
#define QUOTE(name) QUOTE_EXPANDED(name)

const Kernels TIERED(kernels) = {
    .tier = QUOTE(TIER),
    .copy = TIERED(copy),
    .copy_streaming = TIERED(copy_streaming),
    .finish_streaming = TIERED(finish_streaming),
    .shuffle_cells = TIERED(dilate),
    .run_program = HAS_SHUFFLE ? TIERED(run_program) : NULL,
    .adjoint = TIERED(adjoint),
    .stencil = TIERED(stencil),
    .widen = TIERED(widen),
    .middles = TIERED(middles),
    .maximum = TIERED(maximum),
    .minimum = TIERED(minimum),
    .mean = TIERED(mean),
    .median = TIERED(median),
    .odd = TIERED(mirror),
    .ramp = TIERED(ramp),
};
