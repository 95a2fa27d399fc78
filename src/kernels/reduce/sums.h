/* Floating-point means, with the operations in NumPy's order. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define average_lanes TIERED(average_lanes)

/* What a mean is computed in. */
static inline Number sum_type(Number number)
{
    return number < NUMBER_FLOAT16    ? NUMBER_FLOAT64
           : number == NUMBER_FLOAT16 ? NUMBER_FLOAT32
                                      : number;
}

/* Writes each lane's mean, in the sum_type() of the source and in native byte order. */
void average_lanes(char *means, const char *src, Format format, const Reduction *reduction);
