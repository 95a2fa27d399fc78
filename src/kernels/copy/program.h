/* Runs a RowProgram over many rows. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define run_row_program TIERED(run_row_program)

RunProgram run_row_program;
