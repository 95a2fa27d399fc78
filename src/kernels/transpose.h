/* Turns contiguous lanes into rows of one vector each, so that vectors can work across them. */
#pragma once

#include "base/sizes.h"
#include "vector.h"

/* Within each 16 bytes: the first or second halves of a and b, element about. */
static ALWAYS_INLINE Bytes interleave(Bytes a, Bytes b, ptrdiff_t size, bool second)
{
#if defined(TIER_AVX2)
#define INTERLEAVE(bits)                                                                           \
    (Bytes)(second ? _mm256_unpackhi_epi##bits((__m256i)a, (__m256i)b)                             \
                   : _mm256_unpacklo_epi##bits((__m256i)a, (__m256i)b))
#elif defined(__SSE2__)
#define INTERLEAVE(bits)                                                                           \
    (Bytes)(second ? _mm_unpackhi_epi##bits((__m128i)a, (__m128i)b)                                \
                   : _mm_unpacklo_epi##bits((__m128i)a, (__m128i)b))
#endif
#ifdef INTERLEAVE
    return size == 1   ? INTERLEAVE(8)
           : size == 2 ? INTERLEAVE(16)
           : size == 4 ? INTERLEAVE(32)
                       : INTERLEAVE(64);
#undef INTERLEAVE
#else
    Bytes result = {0};
    for (int i = 0; i < 16; i++) {
        const ptrdiff_t from = (second ? 8 : 0) + i / (2 * size) * size + i % size;
        result[i] = i / size % 2 ? b[from] : a[from];
    }
    return result;
#endif
}

static ALWAYS_INLINE Bytes load_halves(const char *low, ptrdiff_t high_offset)
{
#if defined(TIER_AVX2)
    return (Bytes)_mm256_inserti128_si256(_mm256_castsi128_si256((__m128i)load16(low)),
                                          (__m128i)load16(low + high_offset), 1);
#else
    (void)high_offset;
    return load16(low);
#endif
}

/* Takes as many lanes as a vector has elements. `size` is a constant 1, 2, 4 or 8, and the lanes
   have at least 16 bytes. */
static ALWAYS_INLINE void transpose_lanes(char *rows, ptrdiff_t row_stride, const char *src,
                                          ptrdiff_t lane_stride, ptrdiff_t length, ptrdiff_t size)
{
    const ptrdiff_t side = 16 / size;
    for (ptrdiff_t next = 0; next < length; next += side) {
        const ptrdiff_t first = smaller(next, length - side);
        Bytes block[16];
        for (ptrdiff_t i = 0; i < side; i++) {
            block[i] = load_halves(src + i * lane_stride + first * size, side * lane_stride);
        }
        UNROLLED
        for (ptrdiff_t round = 1; round < side; round *= 2) {
            Bytes mixed[16];
            UNROLLED
            for (ptrdiff_t i = 0; i < side; i++) {
                mixed[i] = interleave(block[i / 2], block[(i + side) / 2], size, i % 2);
            }
            for (ptrdiff_t i = 0; i < side; i++) {
                block[i] = mixed[i];
            }
        }
        for (ptrdiff_t i = 0; i < side; i++) {
            store_bytes(rows + (first + i) * row_stride, block[i]);
        }
    }
}
