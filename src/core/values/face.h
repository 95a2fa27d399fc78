/* A face is all the lanes along one axis. The value modes work through it a tile at a time. */
#pragma once

#include "core/scheduler.h"

/* The padding of one axis. In its Pad, only `axis` has a border. */
typedef struct Stage {
    const Pad *pad;
    int axis;
    SumOrder order;        /* in which NumPy would add up a mean */
    bool has_flat_lane[2]; /* of the ramp on each side */
    Progress *progress;
} Stage;

/* Some of the lanes of a stage. */
typedef struct FaceTile {
    const Pad *pad;
    const Axis *axis;
    char *dst;       /* the window's first position in the first lane */
    const char *src; /* position 0 in the first lane */
    Loop groups, lanes;
    Worker *worker;
} FaceTile;

typedef struct {
    void (*run)(const void *context, const FaceTile *tile);
    const void *context;
    ptrdiff_t lane_work;
    ptrdiff_t widest_item;   /* the most bytes kept for each lane, if above the itemsize */
    ptrdiff_t fewest_lanes;  /* that a tile should have; 0 to let the layout decide */
    ptrdiff_t scratch_bytes; /* for each worker */
    bool keeps_order;
    ptrdiff_t tile_lanes; /* the most that a tile may have, if the task decides that itself */
} FaceTask;

Status for_each_face_tile(const Pad *pad, int axis, const FaceTask *task, Progress *progress);

static inline ptrdiff_t lane_count(const FaceTile *tile)
{
    return tile->groups.count * tile->lanes.count;
}

static inline char *result_at(const FaceTile *tile, ptrdiff_t position)
{
    return tile->dst + (position - tile->axis->first) * tile->axis->dst_stride;
}

static inline const char *source_at(const FaceTile *tile, ptrdiff_t position)
{
    return tile->src + position * tile->axis->src_stride;
}

/* A tile's lanes in some memory: where one position is, and the strides from there. */
typedef struct {
    char *data;
    ptrdiff_t group_stride, lane_stride, step;
} Lanes;

static inline Lanes result_lanes(const FaceTile *tile, ptrdiff_t position)
{
    return (Lanes){result_at(tile, position), tile->groups.dst_stride, tile->lanes.dst_stride,
                   tile->axis->dst_stride};
}

static inline Lanes source_lanes(const FaceTile *tile, ptrdiff_t position)
{
    return (Lanes){(char *)source_at(tile, position), tile->groups.src_stride,
                   tile->lanes.src_stride, tile->axis->src_stride};
}

/* One element for each lane, at every position. */
static inline Lanes dense_row(const FaceTile *tile, char *row)
{
    return (Lanes){row, tile->lanes.count * tile->pad->itemsize, tile->pad->itemsize, 0};
}

/* How many positions to write between polls. */
static inline ptrdiff_t stretch_length(const FaceTile *tile, ptrdiff_t count)
{
    const bool is_short =
        count < ITEMS_BETWEEN_POLLS && count * lane_count(tile) < ITEMS_BETWEEN_POLLS;
    return is_short ? count : ITEMS_BETWEEN_POLLS / lane_count(tile);
}

/* Copies dense rows, `row_stride` bytes apart, to `count` positions of the result. */
void scatter_rows(const FaceTile *tile, ptrdiff_t position, ptrdiff_t count, const char *rows,
                  ptrdiff_t row_stride);
