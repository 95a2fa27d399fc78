/* The table of one tier. */
#include "kernels/tiered.h"

#define QUOTE_EXPANDED(name) #name
#define QUOTE(name) QUOTE_EXPANDED(name)

const Kernels TIERED(kernels) = {
    .tier = QUOTE(TIER),
    .vector_bytes = VECTOR_BYTES,
    .copy = copy_cells,
    .copy_streaming = stream_cells,
    .finish_streaming = finish_streams,
    .transpose_listed = transpose_listed_cells,
    .gather = gather_cells,
    .shuffle_cells = shuffle_leading_cells,
    .convert = convert_numbers,
    .cast = cast_numbers,
    .add = add_numbers,
    .multiply = multiply_numbers,
    .add_products = add_weighted_rows,
    .normalise = HAS_SHUFFLE ? normalise_pixels : NULL,
    .compile_program = compile_shuffles,
    .run_program = HAS_SHUFFLE ? run_row_program : NULL,
    .adjoint = adjoint_by_precision,
    .stencil = stencil_by_precision,
    .to_rows = cells_to_rows,
    .to_cells = rows_to_cells,
    .reduce = {reduce_to_maximum, reduce_to_minimum, reduce_to_mean, reduce_to_median},
    .middles = find_middles,
    .odd = reflect_oddly,
    .ramp = &ramp_kernels,
    .chains = &chain_kernels,
    .elementwise = &elementwise_kernels,
};
