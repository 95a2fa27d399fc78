/* Compiles a ByteMap into shuffles. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define compile_shuffles TIERED(compile_shuffles)

CompileShuffles compile_shuffles;
