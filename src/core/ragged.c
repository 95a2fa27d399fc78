#include "core/ragged.h"

#include "core/pad.h"
#include "core/scheduler.h"
#include "core/settings.h"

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

/* Whether the items are short lines, padded with one constant. */
static bool are_short_lines(const Pad *pad)
{
    const Side *sides = pad->axes[0].sides;
    return pad->ndim == 1 && !pad->copier && result_bytes(pad) <= LONGEST_PREFILLED_SLOT &&
           mode_of(pad->axes, BEFORE)->kind == BORDER_CONSTANT &&
           sides[AFTER].mode == sides[BEFORE].mode && sides[AFTER].value == sides[BEFORE].value;
}

/* One fill of all the slots, which stay in the cache, costs less than a border for each. */
static void fill_and_copy_lines(const void *context, const Span *tile, Worker *worker)
{
    (void)worker;
    const Pad *pad = ((const Batch *)context)->pad;
    const Ragged *ragged = ((const Batch *)context)->ragged;
    const Axis *axis = pad->axes;
    Copy *copy = active_kernels()->copy;
    char *slot = pad->dst + tile->start * ragged->dst_stride;
    const Nest slots = {
        ONCE, {span_length(*tile), ragged->dst_stride, 0}, {axis->extent, axis->dst_stride, 0}};
    copy(slot, axis->sides[BEFORE].value, &slots, pad->itemsize);
    for (ptrdiff_t item = tile->start; item < tile->stop; item++, slot += ragged->dst_stride) {
        const Placement place = ragged->placements[item];
        const ptrdiff_t first = larger(-place.before, 0);
        const Loop kept = {smaller(place.length, axis->extent - place.before) - first,
                           axis->dst_stride, place.src_stride};
        if (kept.count > 0) {
            copy(slot + (place.before + first) * kept.dst_stride,
                 ragged->sources[item] + first * kept.src_stride, &(Nest){ONCE, ONCE, kept},
                 pad->itemsize);
        }
    }
}

Status run_ragged(const Pad *pad, const Ragged *ragged, Progress *progress)
{
    const ptrdiff_t slot_bytes = result_bytes(pad);
    if (slot_bytes == 0) {
        return STATUS_OK;
    }
    /* A value mode may allocate, and a large item is better shared than left to one thread. */
    bool keeps_order = pad->copier || threads_for(slot_bytes) > 1;
    for (int slot = 0; slot < 2 * pad->ndim; slot++) {
        keeps_order |= (mode_of(&pad->axes[slot / 2], slot % 2)->kind & BORDER_COMPUTED) != 0;
    }
    Grid grid;
    start_grid(&grid, keeps_order ? ragged->count : SMALL_CHUNK_BYTES / slot_bytes);
    add_grid_axis(&grid, 0, (Span){0, ragged->count}, 1, 1);
    Status failure = STATUS_OK;
    const Task task = {are_short_lines(pad) ? fill_and_copy_lines : pad_items,
                       &(Batch){pad, ragged, &failure},
                       saturating_product(slot_bytes, ragged->count), .keeps_order = keeps_order};
    TRY(run_grid(&grid, &task, progress));
    return failure;
}
