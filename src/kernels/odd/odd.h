/* Odd reflection. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define reflect_oddly TIERED(reflect_oddly)

OddReflect reflect_oddly;
