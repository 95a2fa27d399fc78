/* Reduces each lane of a tile to a total. It picks the loop that suits the layout, and where none
   does, first converts or transposes the tile a piece at a time. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

typedef struct Totalling Totalling;

/* Writes a total for each lane, densely. Only the source strides of the tile count. */
typedef void ReduceLoop(char *totals, const char *src, const Tile *tile, const Totalling *job);

/* The loops of one operation on one native type. Only `scattered` is required. */
typedef struct {
    ptrdiff_t total_size;
    bool needs_entire_lanes; /* the loops cannot resume */
    ReduceLoop *across;      /* the lanes lie side by side, and their totals fill a vector */
    ReduceLoop *interleaved; /* a few lanes take turns in a stretch, each enough to fill a vector */
    ReduceLoop *scattered;   /* anything else */
} Reducer;

struct Totalling {
    const Reducer *reducer;
    Format format; /* of the source */
    Number number; /* that the loops read */
    uint64_t flip; /* bits to invert in every 8 bytes, so that one loop can serve several types */
    bool resumes;  /* the totals already hold those of the elements before these */
    Progress *progress;
};

#define reduce_lanes TIERED(reduce_lanes)

ReduceLoop reduce_lanes;

static inline bool needs_converting(const Totalling *job)
{
    return job->format.is_swapped || job->format.number != job->number;
}
