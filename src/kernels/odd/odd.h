/* Odd reflection. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reflect_oddly TIERED(reflect_oddly)

void reflect_oddly(char *dst, const char *src, Number number, const Edges *edges, const Tile *tile);
