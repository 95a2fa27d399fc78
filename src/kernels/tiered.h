/* The kernels of the tier being compiled, for its table and for each other. kernels.h documents
   their types. Each name gets the tier's as a suffix, so that all tiers can be linked together. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

/* ---- Copying ---- */

#define copy_cells TIERED(copy_cells)
#define stream_cells TIERED(stream_cells)
#define gather_cells TIERED(gather_cells)
#define finish_streams TIERED(finish_streams)
#define shuffle_leading_cells TIERED(shuffle_leading_cells)

Copy copy_cells, stream_cells;
Gather gather_cells;
void finish_streams(void);
ShuffleCells shuffle_leading_cells;

#define transpose_listed_cells TIERED(transpose_listed_cells)

TransposeListed transpose_listed_cells;

#define stepped_copy_for TIERED(stepped_copy_for)

/* A vector loop for a row that is dense in the result, and reversed or stepped by 2 or 3 in the
   source. NULL for any other stride. */
Copy *stepped_copy_for(ptrdiff_t src_stride, ptrdiff_t cell);

#define compile_shuffles TIERED(compile_shuffles)

CompileShuffles compile_shuffles;

#define run_row_program TIERED(run_row_program)

RunProgram run_row_program;

/* ---- Converting ---- */

#define convert_numbers TIERED(convert_numbers)
#define cast_numbers TIERED(cast_numbers)
#define convert_row TIERED(convert_row)

ConvertNumbers convert_numbers, cast_numbers;

/* Does what convert_numbers does, for dense numbers. */
void convert_row(void *dst, Format to, const void *src, Format from, ptrdiff_t count);

#define add_numbers TIERED(add_numbers)
#define multiply_numbers TIERED(multiply_numbers)
#define add_weighted_rows TIERED(add_weighted_rows)

Combine add_numbers, multiply_numbers;
AddProducts add_weighted_rows;

#define normalise_pixels TIERED(normalise_pixels)

NormalisePixels normalise_pixels;

#define cells_to_rows TIERED(cells_to_rows)
#define rows_to_cells TIERED(rows_to_cells)

TransposeCells cells_to_rows, rows_to_cells;

/* ---- Value modes ---- */

#define reduce_to_maximum TIERED(reduce_to_maximum)
#define reduce_to_minimum TIERED(reduce_to_minimum)

Reduce reduce_to_maximum;
Reduce reduce_to_minimum;

#define reduce_to_mean TIERED(reduce_to_mean)

Reduce reduce_to_mean;

#define reduce_to_median TIERED(reduce_to_median)
#define find_middles TIERED(find_middles)

Reduce reduce_to_median;

/* Finds each lane's middles, in native byte order. A lane with a NaN has that for its middles. */
Rank find_middles;

#define reflect_oddly TIERED(reflect_oddly)

OddReflect reflect_oddly;

#define ramp_kernels TIERED(ramp_kernels)

extern const RampKernels ramp_kernels;

/* ---- Gradients and filters ---- */

#define adjoint_by_precision TIERED(adjoint_by_precision)

extern const AdjointKernels adjoint_by_precision[PRECISION_COUNT];

#define stencil_by_precision TIERED(stencil_by_precision)

extern const StencilKernels stencil_by_precision[PRECISION_COUNT];

/* ---- Fused expressions ---- */

#define chain_kernels TIERED(chain_kernels)
#define elementwise_kernels TIERED(elementwise_kernels)

extern const ChainKernels chain_kernels;
extern const ElementwiseKernels elementwise_kernels;
