#include "core/values/swap.h"

#include "core/values/face.h"

static ALWAYS_INLINE void reverse_each(char *data, ptrdiff_t count, ptrdiff_t stride,
                                       ptrdiff_t size)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        char *number = data + i * stride;
        for (ptrdiff_t low = 0; low < size / 2; low++) {
            const char held = number[low];
            number[low] = number[size - 1 - low];
            number[size - 1 - low] = held;
        }
    }
}

static void swap_line(const Pad *pad, char *data, Loop line)
{
    const ptrdiff_t size = pad->itemsize / (pad->number >= NUMBER_COMPLEX64 ? 2 : 1);
    for (ptrdiff_t part = 0; part < pad->itemsize; part += size) {
        if (size == 4) {
            reverse_each(data + part, line.count, line.dst_stride, 4);
        } else if (size == 8) {
            reverse_each(data + part, line.count, line.dst_stride, 8);
        } else {
            reverse_each(data + part, line.count, line.dst_stride, size);
        }
    }
}

static void swap_tile(const void *context, const FaceTile *tile)
{
    const ptrdiff_t stride = tile->axis->dst_stride;
    for (Span left = *(const Span *)context; left.start < left.stop;) {
        const Loop along = {stretch_length(tile, span_length(left)), stride, 0};
        const bool runs_along = along.count > tile->lanes.count && magnitude(stride) < 64;
        const Loop outer = runs_along ? tile->lanes : along;
        for (ptrdiff_t group = 0; group < tile->groups.count; group++) {
            char *data = result_at(tile, left.start) + group * tile->groups.dst_stride;
            for (ptrdiff_t i = 0; i < outer.count; i++) {
                swap_line(tile->pad, data + i * outer.dst_stride, runs_along ? along : tile->lanes);
            }
        }
        left.start += along.count;
        if (stop_after(tile->worker->progress, along.count * lane_count(tile) * 32)) {
            return;
        }
    }
}

Status swap_bytes(const Pad *pad, int axis, Span positions, Progress *progress)
{
    const FaceTask task = {.run = swap_tile,
                           .context = &positions,
                           .lane_work = saturating_product(span_length(positions), 32)};
    return span_length(positions) > 0 ? for_each_face_tile(pad, axis, &task, progress) : STATUS_OK;
}
