/* The sums that carry a gradient back from a border. Their order is the same in every tier. */
#include "nest.h"
#include "number.h"

/* A fixed number of partial sums, however many a vector holds. */
enum { PARTIAL_SUMS = 16 };

#define TEMPLATE "adjoint.inc"
#include "each_real.inc"

const AdjointKernels TIERED(adjoint)[PRECISION_COUNT] = {
    [PRECISION_SINGLE] = {accumulate_f32, total_f32, share_f32},
    [PRECISION_DOUBLE] = {accumulate_f64, total_f64, share_f64},
    [PRECISION_EXTENDED] = {accumulate_fl, total_fl, share_fl},
};
