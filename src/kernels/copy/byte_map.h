/* Says, for each byte of a stretch of the result, where it comes from. Shuffles are compiled from
   that. A map is built by giving one period of a pattern and then repeating it. */
#pragma once

#include "kernels/kernels.h"

#include <string.h>

/* An entry is an offset in the source, or FILLED plus a byte. No loop may reach FARTHEST_MAPPED,
   so that all those in one map cannot overflow an offset. */
enum { FARTHEST_MAPPED = 1 << 26, FILLED = INT32_MAX - UINT8_MAX };

typedef struct ByteMap {
    ptrdiff_t to, count;
    int32_t from[MAX_MAPPED_BYTES + 4]; /* repeat_map may write a little past the count */
} ByteMap;

static inline void start_map(ByteMap *map, ptrdiff_t to)
{
    map->to = to;
    map->count = 0;
}

/* Goes on for `count` more bytes, each `advance` further in the source than the one a `period`
   before it. */
static inline void repeat_map(ByteMap *map, ptrdiff_t period, ptrdiff_t count, ptrdiff_t advance)
{
    typedef int32_t Entries VECTOR_OF(16) ANY_ALIGNMENT;
    int32_t *next = map->from + map->count;
    map->count += count;
    for (const int32_t *end = next + count; next < end; period *= 2, advance *= 2) {
        const int32_t *stop = next + smaller(period, end - next);
        if (period < 4) {
            for (; next < stop; next++) {
                *next = next[-period] + (next[-period] < FILLED ? (int32_t)advance : 0);
            }
            continue;
        }
        for (; next < stop; next += 4) {
            const Entries earlier = *(const Entries *)(next - period);
            *(Entries *)next = earlier + ((Entries)(earlier < FILLED) & (int32_t)advance);
        }
        next = (int32_t *)stop;
    }
}

static inline void map_bytes(ByteMap *map, ptrdiff_t from, ptrdiff_t count)
{
    typedef int32_t Entries VECTOR_OF(16) ANY_ALIGNMENT;
    for (ptrdiff_t i = 0; i < count; i += 4) {
        *(Entries *)(map->from + map->count + i) = (Entries){0, 1, 2, 3} + (int32_t)(from + i);
    }
    map->count += count;
}

static inline void map_fill(ByteMap *map, const char *value, ptrdiff_t itemsize, ptrdiff_t bytes)
{
    for (ptrdiff_t i = 0, byte = 0; i < smaller(bytes, larger(itemsize, 16)); i++) {
        map->from[map->count++] = FILLED + (uint8_t)value[byte];
        byte = byte + 1 < itemsize ? byte + 1 : 0;
    }
    const ptrdiff_t mapped = larger(itemsize, 16);
    if (bytes > mapped) {
        repeat_map(map, mapped / itemsize * itemsize, bytes - mapped, 0);
    }
}

/* How many slabs one program should write: the number, up to `most`, that wastes the fewest bytes
   of each 16-byte store. In a tie the larger number wins, since its loop makes fewer rounds. */
static inline ptrdiff_t slabs_to_pack(ptrdiff_t slab, ptrdiff_t most)
{
    ptrdiff_t best = 1;
    ptrdiff_t best_shuffles = (slab + SHUFFLE_BYTES - 1) / SHUFFLE_BYTES;
    for (ptrdiff_t shuffles = best_shuffles; shuffles <= MOST_HELD_SHUFFLES && best < most;
         shuffles++) {
        const ptrdiff_t slabs = smaller((int)(shuffles * SHUFFLE_BYTES) / (int)slab, most);
        if (slabs * best_shuffles >= best * shuffles || best * slab < SHUFFLE_BYTES) {
            best = slabs;
            best_shuffles = shuffles;
        }
    }
    return best;
}

static inline void start_program(RowProgram *program, ptrdiff_t packed, bool prefetches)
{
    program->count = program->pick_count = program->most_picks = 0;
    program->packed = packed;
    program->prefetches = prefetches;
    program->body_from = program->body_to = program->body_bytes = 0;
}
