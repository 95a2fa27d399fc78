/* A batch of items that differ in shape, each padded into its own slot. */
#pragma once

#include "core/plan.h"

/* Where one item lies on one axis. */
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

/* `pad` describes the first slot. */
Status run_ragged(const Pad *pad, const Ragged *ragged, Progress *progress);
