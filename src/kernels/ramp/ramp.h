/* Linear ramps, in each precision that NumPy's promotion can pair with each type. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define ramp_slopes TIERED(ramp_slopes)
#define ramp_factors TIERED(ramp_factors)
#define ramp_products TIERED(ramp_products)
#define ramp_outermost TIERED(ramp_outermost)

/* The elements, and what they are computed in. */
typedef struct {
    Format format;
    Precision precision;
} RampTypes;

/* RampKernels describes these. */
bool ramp_slopes(void *slopes, const char *edges, ptrdiff_t count, const Ramp *ramp,
                 RampTypes types);
void ramp_factors(void *factors, ptrdiff_t first, ptrdiff_t step, ptrdiff_t count, const Ramp *ramp,
                  RampTypes types);
void ramp_products(char *dst, const Products *products, const Ramp *ramp, RampTypes types);
void ramp_outermost(char *dst, const char *src, const Nest *lanes, const Ramp *ramp,
                    RampTypes types);
