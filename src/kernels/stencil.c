/* The inner loops of correlate. Each element is summed tap by tap, so every tier rounds alike.
   A sum starts from its first product or from -0, which is the same to the bit. */
#include "number.h"

enum { BLOCK_VECTORS = 8, COLUMN_CHAINS = 4, MOST_HELD_TAPS = 9 };

#define TEMPLATE "stencil.inc"
#include "each_real.inc"

const StencilKernels TIERED(stencil)[PRECISION_COUNT] = {
    [PRECISION_SINGLE] = {filter_f32, filter_complex_f32, filter_column_f32},
    [PRECISION_DOUBLE] = {filter_f64, filter_complex_f64, filter_column_f64},
    [PRECISION_EXTENDED] = {filter_fl, filter_complex_fl, filter_column_fl},
};
