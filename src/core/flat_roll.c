/* Rotates an array's flattening without flattening it. A range of flat indices is a few boxes. */
#include "pad.h"

/* Copies the flat range [start, stop) of the axes from `index` on. The earlier axes' windows are
   one position each, and `items` is the size of one of their slabs. */
static Status copy_range(Pad *pad, int index, ptrdiff_t items, Span range, char *dst,
                         Progress *progress)
{
    if (span_length(range) == 0) {
        return STATUS_OK;
    }
    Axis *axis = &pad->axes[index];
    const ptrdiff_t slab = items / axis->length;
    Status status = STATUS_OK;
    while (range.start < range.stop && status == STATUS_OK) {
        const ptrdiff_t position = range.start / slab;
        const ptrdiff_t offset = range.start % slab;
        ptrdiff_t count = offset == 0 ? span_length(range) / slab * slab : 0;
        if (count > 0) {
            set_window(axis, (Span){position, position + count / slab});
            pad->dst = dst;
            status = run_pad(pad, progress);
        } else {
            count = smaller(span_length(range), slab - offset);
            set_window(axis, (Span){position, position + 1});
            status =
                copy_range(pad, index + 1, slab, (Span){offset, offset + count}, dst, progress);
        }
        range.start += count;
        dst += count * pad->itemsize;
    }
    set_window(axis, (Span){0, axis->length});
    return status;
}

Status run_flat_roll(Pad *pad, ptrdiff_t shift, Progress *progress)
{
    char *const dst = pad->dst;
    const ptrdiff_t size = result_bytes(pad) / pad->itemsize;
    TRY(copy_range(pad, 0, size, (Span){size - shift, size}, dst, progress));
    return copy_range(pad, 0, size, (Span){0, size - shift}, dst + shift * pad->itemsize, progress);
}
