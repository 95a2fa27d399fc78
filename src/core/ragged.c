#include "core/pad.h"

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

Status run_ragged(Pad *pad, const Ragged *ragged, Progress *progress)
{
    char *const batch = pad->dst;
    for (ptrdiff_t item = 0; item < ragged->count; item++) {
        place_item(pad, ragged, item);
        pad->dst = batch + item * ragged->dst_stride;
        TRY(run_pad(pad, progress));
    }
    return STATUS_OK;
}
