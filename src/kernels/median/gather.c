#include "kernels/median/gather.h"

#include "kernels/convert/convert.h"
#include "kernels/copy/copy.h"

bool gather_lane(const char *src, Format format, const Reduction *reduction, ptrdiff_t index)
{
    const Tile *tile = &reduction->tile;
    const Loop along = tile->along;
    const ptrdiff_t size = number_size(format.number);
    src += index / tile->lanes.count * tile->groups.src_stride +
           index % tile->lanes.count * tile->lanes.src_stride;
    for (ptrdiff_t done = 0; done < along.count; done += ITEMS_BETWEEN_POLLS) {
        const Nest nest = {
            ONCE, ONCE, {smaller(ITEMS_BETWEEN_POLLS, along.count - done), size, along.src_stride}};
        convert_numbers(reduction->scratch + done * size, native(format.number),
                        src + done * along.src_stride, format, &nest);
        if (stop_after(reduction->progress, nest.inner.count * size)) {
            return false;
        }
    }
    return true;
}

void gather_side_by_side(const char *src, Format format, const Reduction *reduction,
                         ptrdiff_t first, ptrdiff_t count)
{
    const Tile *tile = &reduction->tile;
    const ptrdiff_t size = number_size(format.number);
    const Loop along = {tile->along.count, VECTOR_BYTES, tile->along.src_stride};
    char *dst = reduction->scratch;
    if (count * size < VECTOR_BYTES) {
        memset(dst, 0, (size_t)along.count * VECTOR_BYTES);
    }
    ptrdiff_t group = first / tile->lanes.count;
    ptrdiff_t lane = first % tile->lanes.count;
    for (; count > 0; group++, lane = 0) {
        const Loop lanes = {smaller(count, tile->lanes.count - lane), size, tile->lanes.src_stride};
        const bool fills_rows = lanes.src_stride == size ||
                                (along.src_stride == size && lanes.count * size == VECTOR_BYTES);
        const Nest nest = fills_rows ? (Nest){ONCE, along, lanes} : (Nest){ONCE, lanes, along};
        copy_cells(dst, src + group * tile->groups.src_stride + lane * lanes.src_stride, &nest,
                   size);
        dst += lanes.count * size;
        count -= lanes.count;
    }
    if (format.is_swapped) {
        convert_row(reduction->scratch, native(format.number), reduction->scratch, format,
                    along.count * VECTOR_BYTES / size);
    }
}
