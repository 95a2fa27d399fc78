/* Maximum, minimum, mean and median. */
#pragma once

#include "core/values/face.h"

Status write_statistics(const Stage *stage);

Reduce *maximum_kernel(Number number);
Reduce *minimum_kernel(Number number);
Reduce *mean_kernel(Number number);
Reduce *median_kernel(Number number);

ptrdiff_t median_side_scratch_bytes(const Axis *axis, int side, ptrdiff_t itemsize);

/* The source elements that a statistic is taken over. */
static inline Span statistic_span(const Axis *axis, int side)
{
    const ptrdiff_t count = smaller(axis->sides[side].stat_length, axis->length);
    return side == BEFORE ? (Span){0, count} : (Span){axis->length - count, axis->length};
}
