/* What every processor of the architecture has: SSE2 on x86-64, and portable vectors elsewhere. */
#pragma once

#define VECTOR_BYTES 16
#define HAS_SHUFFLE 0

#include "simd/portable.h"

#define extend16 portable_extend16
#define load_blocks portable_load_blocks
#define load_widened portable_load_widened
#define shuffle16 portable_shuffle16
#define shuffle_blocks portable_shuffle_blocks
#define swap_order portable_swap_order
#define max_integers portable_max_integers
#define min_integers portable_min_integers
#define max_reals portable_max_reals
#define min_reals portable_min_reals
#define load_integer_quad portable_load_integer_quad
#define word_signs portable_word_signs
#define floor_quad portable_floor_quad
#define narrow portable_narrow
#define widen_halves portable_widen_halves
#define round_to_halves portable_round_to_halves

#ifdef __SSE2__
#include <emmintrin.h>

static ALWAYS_INLINE Bytes interleave(Bytes a, Bytes b, ptrdiff_t size, bool second)
{
#define FIRST_HALVES(bits) _mm_unpacklo_epi##bits((__m128i)a, (__m128i)b)
#define SECOND_HALVES(bits) _mm_unpackhi_epi##bits((__m128i)a, (__m128i)b)
    return (Bytes)(second ? BY_SIZE(size, SECOND_HALVES) : BY_SIZE(size, FIRST_HALVES));
}

#define stream_bytes(dst, bytes) _mm_stream_si128((__m128i *)(dst), (__m128i)(bytes))
#define stream_fence _mm_sfence
#else
#define interleave portable_interleave
#define stream_bytes portable_stream_bytes
#define stream_fence portable_stream_fence
#endif
