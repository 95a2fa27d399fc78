/* Maximum and minimum. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reduce_to_maximum TIERED(reduce_to_maximum)
#define reduce_to_minimum TIERED(reduce_to_minimum)

void reduce_to_maximum(char *results, const char *src, Format format, const Reduction *reduction);
void reduce_to_minimum(char *results, const char *src, Format format, const Reduction *reduction);
