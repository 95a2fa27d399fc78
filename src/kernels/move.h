/* Copies of one stretch of bytes, inlined into loops that have already classed its size. */
#pragma once

#include "sizes.h"
#include "vector.h"

/* `chunk` is a constant power of two, at most twice a vector. */
static ALWAYS_INLINE void move_chunk(char *dst, const char *src, ptrdiff_t chunk)
{
    if (chunk < VECTOR_BYTES) {
        memcpy(dst, src, (size_t)chunk);
        return;
    }
    for (ptrdiff_t i = 0; i < chunk; i += VECTOR_BYTES) {
        store_bytes(dst + i, load_bytes(src + i));
    }
}

/* Any size from `chunk` to twice that, as two chunks that overlap. */
static ALWAYS_INLINE void move_ends(char *dst, const char *src, ptrdiff_t size, ptrdiff_t chunk)
{
    move_chunk(dst, src, chunk);
    move_chunk(dst + size - chunk, src + size - chunk, chunk);
}

/* The processor's own prefetching falls behind when rows interrupt the stream. */
static ALWAYS_INLINE void prefetch_both(const char *dst, const char *src)
{
    PREFETCH_AHEAD(src, 8 * CACHE_LINE);
    PREFETCH_AHEAD(dst, 8 * CACHE_LINE);
}

/* Any size above two vectors. The stores are aligned, so that none straddles a cache line. */
static ALWAYS_INLINE void move_long(char *dst, const char *src, ptrdiff_t size)
{
    const ptrdiff_t pair = 2 * (ptrdiff_t)VECTOR_BYTES;
    move_chunk(dst, src, VECTOR_BYTES);
    ptrdiff_t i = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)dst % VECTOR_BYTES);
    for (; i < size - pair; i += pair) {
        prefetch_both(dst + i, src + i);
        move_chunk(dst + i, src + i, pair);
    }
    move_chunk(dst + size - pair, src + size - pair, pair);
}
