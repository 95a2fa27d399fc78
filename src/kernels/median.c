/* The median: the mean of each lane's middle one or two elements, or its NaN. */
#include "comparing.h"
#include "number.h"

#include <stdlib.h>

/* How an element's bits map to a signed integer of the same order. */
typedef struct {
    bool is_unsigned;
    uint64_t infinity; /* its bits, for a float; else 0 */
} Encoding;

/* Copies one of the tile's lanes into dense memory. Returns false if the call is to stop. */
static bool gather_lane(char *dst, const char *src, const Reduction *reduction, ptrdiff_t index,
                        ptrdiff_t itemsize)
{
    enum { STRETCH = 1 << 20 };
    const Tile *tile = &reduction->tile;
    const Loop along = tile->along;
    src += index / tile->lanes.count * tile->groups.src_stride +
           index % tile->lanes.count * tile->lanes.src_stride;
    for (ptrdiff_t done = 0; done < along.count; done += STRETCH) {
        const Nest nest = {
            ONCE, ONCE, {smaller(STRETCH, along.count - done), itemsize, along.src_stride}};
        TIERED(copy)(dst + done * itemsize, src + done * along.src_stride, &nest, itemsize);
        if (stop_after(reduction->progress, nest.inner.count * itemsize)) {
            return false;
        }
    }
    return true;
}

/* Copies `count` of the tile's lanes side by side into rows of one vector each. */
static void gather_bundle(char *dst, const char *src, const Tile *tile, ptrdiff_t first,
                          ptrdiff_t count, ptrdiff_t itemsize)
{
    const Loop along = {tile->along.count, VECTOR_BYTES, tile->along.src_stride};
    ptrdiff_t group = first / tile->lanes.count;
    ptrdiff_t lane = first % tile->lanes.count;
    for (; count > 0; group++, lane = 0) {
        const Loop lanes = {smaller(count, tile->lanes.count - lane), itemsize,
                            tile->lanes.src_stride};
        const bool fills_rows =
            lanes.src_stride == itemsize ||
            (along.src_stride == itemsize && lanes.count * itemsize == VECTOR_BYTES);
        const Nest nest = fills_rows ? (Nest){ONCE, along, lanes} : (Nest){ONCE, lanes, along};
        TIERED(copy)(dst, src + group * tile->groups.src_stride + lane * lanes.src_stride, &nest,
                     itemsize);
        dst += lanes.count * itemsize;
        count -= lanes.count;
    }
}

#define KEY_BITS 8
#include "select.inc"
#define KEY_BITS 16
#include "select.inc"
#define KEY_BITS 32
#include "select.inc"
#define KEY_BITS 64
#include "select.inc"

#define TEMPLATE "median.inc"
#include "each_number.inc"

Rank *const TIERED(middles)[NUMBER_COUNT] = BY_NUMBER(middles);
Reduce *const TIERED(median)[NUMBER_COUNT] = BY_NUMBER(median);
