/* The borders that are computed. Each function takes a Pad in which only `axis` has a border and
   the numbers are in native byte order, and writes the sides that are in its own modes. */
#pragma once

#include "core/plan.h"

static inline bool has_statistic(const Axis *axis, int side)
{
    return is_statistic(axis->sides[side].mode) && reaches(axis, side);
}

Status write_statistics(const Pad *pad, int axis, SumOrder order, Progress *progress);

/* Whether the window misses what earlier rounds of reflection wrote, which takes scratch. */
bool is_traced(const Axis *axis, int side);
Status write_odd_reflections(const Pad *pad, int axis, Progress *progress);

static inline bool has_ramp(const Axis *axis, int side)
{
    return axis->sides[side].mode == MODE_LINEAR_RAMP && reaches(axis, side);
}

/* NumPy computes a whole face another way if the slope is zero in any lane of it. */
Status find_flat_lane(const Pad *pad, int axis, int side, bool *is_found, Progress *progress);
Status write_ramps(const Pad *pad, int axis, const bool has_flat_lane[2], Progress *progress);

/* Reverses the byte order of the numbers at some positions of the result. */
Status swap_bytes(const Pad *pad, int axis, Span positions, Progress *progress);

/* The source elements that a statistic is taken over. */
static inline Span statistic_span(const Axis *axis, int side)
{
    const ptrdiff_t count = smaller(axis->sides[side].stat_length, axis->length);
    return side == BEFORE ? (Span){0, count} : (Span){axis->length - count, axis->length};
}
