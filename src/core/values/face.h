/* A face is all the lanes along one axis. The value modes work through it a tile at a time. */
#pragma once

#include "core/parallel.h"

/* A tile of a Pad in which only `axis` has a border. */
typedef struct {
    const Pad *pad;
    const Axis *axis;
    char *dst;       /* the window's first position in the first lane */
    const char *src; /* position 0 in the first lane */
    Loop groups, lanes;
    Worker *worker;
} Bundle;

typedef struct {
    void (*run)(const void *context, const Bundle *bundle);
    const void *context;
    ptrdiff_t lane_work;     /* as workers_for() counts it */
    ptrdiff_t widest_item;   /* the most bytes kept for each lane, if above the itemsize */
    ptrdiff_t fewest_lanes;  /* that a tile should have; 0 to let the layout decide */
    ptrdiff_t scratch_bytes; /* for each worker */
} FaceJob;

Status for_each_bundle(const Pad *pad, int axis, const FaceJob *job, Progress *progress);

static inline ptrdiff_t lane_count(const Bundle *bundle)
{
    return bundle->groups.count * bundle->lanes.count;
}

static inline char *result_at(const Bundle *bundle, ptrdiff_t position)
{
    return bundle->dst + (position - bundle->axis->first) * bundle->axis->dst_stride;
}

static inline const char *source_at(const Bundle *bundle, ptrdiff_t position)
{
    return bundle->src + position * bundle->axis->src_stride;
}

/* A bundle's lanes in some memory: where one position is, and the strides from there. */
typedef struct {
    char *data;
    ptrdiff_t group_stride, lane_stride, step;
} Lanes;

static inline Lanes result_lanes(const Bundle *bundle, ptrdiff_t position)
{
    return (Lanes){result_at(bundle, position), bundle->groups.dst_stride, bundle->lanes.dst_stride,
                   bundle->axis->dst_stride};
}

static inline Lanes source_lanes(const Bundle *bundle, ptrdiff_t position)
{
    return (Lanes){(char *)source_at(bundle, position), bundle->groups.src_stride,
                   bundle->lanes.src_stride, bundle->axis->src_stride};
}

/* One element for each lane, at every position. */
static inline Lanes dense_row(const Bundle *bundle, char *row)
{
    return (Lanes){row, bundle->lanes.count * bundle->pad->itemsize, bundle->pad->itemsize, 0};
}

/* How many positions to write between polls. */
static inline ptrdiff_t stretch_length(const Bundle *bundle, ptrdiff_t count)
{

    const bool is_short =
        count < ITEMS_BETWEEN_POLLS && count * lane_count(bundle) < ITEMS_BETWEEN_POLLS;
    return is_short ? count : ITEMS_BETWEEN_POLLS / lane_count(bundle);
}

/* Copies the element at one position of each lane into a dense row. */
void gather_row(char *row, const Bundle *bundle, ptrdiff_t position);

/* Copies dense rows, `row_stride` bytes apart, to `count` positions of the result. */
void scatter_rows(const Bundle *bundle, ptrdiff_t position, ptrdiff_t count, const char *rows,
                  ptrdiff_t row_stride);
