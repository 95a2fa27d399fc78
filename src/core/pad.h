/* The core's entry points. None needs Python. run_pad leaves its Pad as it found it. */
#pragma once

#include "core/plan.h"

/* Writes the result, which must not overlap the source unless `keeps_interior` is set. No axis
   whose length is 0 may have a border that is neither constant nor empty, unless the result is
   empty too. The value modes leave their floating-point flags raised, and in swapped byte order
   they write to the interior. */
Status run_pad(Pad *pad, Progress *progress);

/* Whether source and result are one contiguous array, of at least that size. */
bool is_shift(const Pad *pad);

/* As run_pad, where source and result are one contiguous array. */
Status run_shift(Pad *pad, Progress *progress);

/* np.roll without an axis: rotates the source's C-order flattening by `shift`, which is from 0 to
   its size. The result is C-contiguous, or the source itself. The windows are the data. */
Status run_flat_roll(Pad *pad, ptrdiff_t shift, Progress *progress);

/* Where one item of a ragged batch lies on one axis. */
typedef struct {
    ptrdiff_t length, src_stride;
    ptrdiff_t before; /* the width; the extent is the batch's */
} Placement;

typedef struct {
    ptrdiff_t count;
    const char **sources;
    Placement *placements; /* pad->ndim for each item */
    ptrdiff_t dst_stride;
} Ragged;

/* Makes an item the source of `pad`, whose extents stay. */
void place_item(Pad *pad, const Ragged *ragged, ptrdiff_t item);

/* Pads each item into its slot of the batch. `pad` describes the first slot. */
Status run_ragged(Pad *pad, const Ragged *ragged, Progress *progress);
