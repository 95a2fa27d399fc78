/* The vector operations of the tier being compiled. The build names it in TIER and TIER_HEADER.

   Every tier's header defines VECTOR_BYTES, HAS_SHUFFLE (whether shuffling bytes is fast) and each
   operation that portable.h describes: with intrinsics, or as the portable one. */
#pragma once

#include TIER_HEADER

/* Each kernel is compiled once for each tier, so its external names carry the tier's. */
#define TIERED(name) JOIN(name, TIER)

_Static_assert(VECTOR_BYTES >= 16 && VECTOR_BYTES <= CACHE_LINE, "the kernels assume this range");

/* The first `size` bytes of a vector, a power of two. The rest are zeros. */
static ALWAYS_INLINE Bytes load_part(const char *src, ptrdiff_t size)
{
    return size == VECTOR_BYTES ? load_bytes(src)
           : size == 16         ? extend16(load16(src))
                                : first_element(load_unsigned(src, size), size);
}

static ALWAYS_INLINE void store_part(char *dst, Bytes bytes, ptrdiff_t size)
{
    if (size == VECTOR_BYTES) {
        store_bytes(dst, bytes);
    } else {
        memcpy(dst, &bytes, (size_t)size);
    }
}
