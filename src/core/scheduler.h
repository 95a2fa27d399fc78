/* Cuts work into tiles that suit the cache, shares them among threads, and polls between them. */
#pragma once

#include "core/plan.h"

typedef struct {
    Progress *progress;
    char *scratch;
} Worker;

typedef struct {
    int index; /* where a tile has its span for this axis */
    Span span;
    ptrdiff_t step, count; /* the length of a tile, and how many there are along the axis */
} GridAxis;

typedef struct {
    ptrdiff_t room; /* by what factor a tile may still grow */
    ptrdiff_t tile_count;
    int ndim;
    GridAxis axes[MAX_AXES + 1];
} Grid;

/* Begins a grid whose tiles should have up to `points` points. */
static inline void start_grid(Grid *grid, ptrdiff_t points)
{
    grid->room = points;
    grid->tile_count = 1;
    grid->ndim = 0;
}

/* Adds an axis, from the innermost outwards, and returns the length of a tile on it. That is as
   much as there is room for, but at least `least`, and evened out over the span in steps of
   `multiple`. */
ptrdiff_t add_grid_axis(Grid *grid, int index, Span span, ptrdiff_t least, ptrdiff_t multiple);

typedef struct {
    /* It must not allocate, and polls by itself only if one tile can take long. */
    void (*run)(const void *context, const Span *tile, Worker *worker);
    const void *context;
    ptrdiff_t work;          /* of all the tiles */
    ptrdiff_t scratch_bytes; /* for each worker */
    bool keeps_order;        /* one thread must take the tiles in order */
} Task;

/* How many threads repay their start. */
int threads_for(ptrdiff_t work);

/* Runs the task on each tile. The floating-point flags end up in the calling thread. Threads start
   and end inside the call, so none is ever lost to a fork. */
Status run_grid(const Grid *grid, const Task *task, Progress *progress);
