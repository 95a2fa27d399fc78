#include "core/ragged.h"

#include "core/pad.h"
#include "core/scheduler.h"

void place_item(Pad *pad, const Ragged *ragged, ptrdiff_t item)
{
    const Placement *placements = ragged->placements + item * pad->ndim;
    pad->src = ragged->sources[item];
    for (int i = 0; i < pad->ndim; i++) {
        Axis *axis = &pad->axes[i];
        axis->length = placements[i].length;
        axis->src_stride = placements[i].src_stride;
        axis_set_widths(axis, placements[i].before,
                        axis->extent - axis->length - placements[i].before);
    }
}

typedef struct {
    const Pad *pad;
    const Ragged *ragged;
    Status *failure;
} Batch;

static void pad_items(const void *context, const Span *tile, Worker *worker)
{
    const Batch *batch = context;
    Pad pad;
    pad_assign(&pad, batch->pad);
    for (ptrdiff_t item = tile->start; item < tile->stop && !worker->progress->stopped; item++) {
        place_item(&pad, batch->ragged, item);
        pad.dst = batch->pad->dst + item * batch->ragged->dst_stride;
        if (run_pad(&pad, worker->progress) == STATUS_NO_MEMORY) {
            *batch->failure = STATUS_NO_MEMORY;
            return;
        }
    }
}

Status run_ragged(const Pad *pad, const Ragged *ragged, Progress *progress)
{
    const ptrdiff_t slot_bytes = result_bytes(pad);
    /* A value mode may allocate, and a large item is better shared than left to one thread. */
    bool keeps_order = pad->copier || threads_for(slot_bytes) > 1;
    for (int slot = 0; slot < 2 * pad->ndim; slot++) {
        keeps_order |= (mode_of(&pad->axes[slot / 2], slot % 2)->kind & BORDER_COMPUTED) != 0;
    }
    Grid grid;
    start_grid(&grid, keeps_order ? ragged->count : COPY_TILE_BYTES / larger(slot_bytes, 1));
    add_grid_axis(&grid, 0, (Span){0, ragged->count}, 1, 1);
    Status failure = STATUS_OK;
    const Task task = {pad_items, &(Batch){pad, ragged, &failure},
                       saturating_product(slot_bytes, ragged->count), .keeps_order = keeps_order};
    TRY(run_grid(&grid, &task, progress));
    return failure;
}
