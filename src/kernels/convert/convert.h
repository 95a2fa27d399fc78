/* The conversion stage: byte order, float16 and casts. The other kernels compute only on the few
   native types, and read or write the rest through this. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define convert_numbers TIERED(convert_numbers)

ConvertNumbers convert_numbers;

static inline void convert_row(void *dst, Format to, const void *src, Format from, ptrdiff_t count)
{
    const Nest row = {ONCE, ONCE, {count, number_size(to.number), number_size(from.number)}};
    convert_numbers(dst, to, src, from, &row);
}
