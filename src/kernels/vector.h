/* The few operations for which a tier needs intrinsics. The rest is portable vector code. */
#pragma once

#include "base/compiler.h"

#include <string.h>

#if defined(TIER_AVX2)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define HAS_SHUFFLE 1
#elif defined(TIER_NEON)
#include <arm_neon.h>
#define VECTOR_BYTES 16
#define HAS_SHUFFLE 1
#else
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#define VECTOR_BYTES 16
#define HAS_SHUFFLE 0
#endif

typedef uint8_t Bytes16 VECTOR_OF(16);
typedef uint8_t Bytes VECTOR_OF(VECTOR_BYTES);
typedef Bytes16 UnalignedBytes16 ANY_ALIGNMENT;
typedef Bytes UnalignedBytes ANY_ALIGNMENT;

static inline Bytes16 load16(const void *src)
{
    return *(const UnalignedBytes16 *)src;
}

static inline void store16(void *dst, Bytes16 bytes)
{
    *(UnalignedBytes16 *)dst = bytes;
}

static inline Bytes load_bytes(const void *src)
{
    return *(const UnalignedBytes *)src;
}

static inline void store_bytes(void *dst, Bytes bytes)
{
    *(UnalignedBytes *)dst = bytes;
}

/* result[i] = bytes[pick[i]], or 0 where the top bit of pick[i] is set */
static inline Bytes16 shuffle16(Bytes16 bytes, Bytes16 pick)
{
#if defined(TIER_AVX2)
    return (Bytes16)_mm_shuffle_epi8((__m128i)bytes, (__m128i)pick);
#elif defined(TIER_NEON)
    return (Bytes16)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)pick);
#else
    Bytes16 result = {0};
    for (int i = 0; i < 16; i++) {
        result[i] = pick[i] < 16 ? bytes[pick[i]] : 0;
    }
    return result;
#endif
}

/* A store that bypasses the cache where the processor has one. `dst` is vector-aligned. */
static inline void stream_bytes(void *dst, Bytes bytes)
{
#if defined(TIER_AVX2)
    _mm256_stream_si256(dst, (__m256i)bytes);
#elif defined(__SSE2__)
    _mm_stream_si128(dst, (__m128i)bytes);
#else
    store_bytes(dst, bytes);
#endif
}

static inline void stream_fence(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

static inline bool any_bit_set(Bytes bytes)
{
    typedef uint64_t Words VECTOR_OF(VECTOR_BYTES);
    uint64_t any = 0;
    for (int i = 0; i < VECTOR_BYTES / 8; i++) {
        any |= ((Words)bytes)[i];
    }
    return any != 0;
}

/* GCC widens integers one half-vector at a time, so spell out the single instruction. */
#if defined(TIER_AVX2)
#define WIDEN_INT8(half, Wide) ((Wide)_mm256_cvtepi8_epi16((__m128i)(half)))
#define WIDEN_UINT8(half, Wide) ((Wide)_mm256_cvtepu8_epi16((__m128i)(half)))
#define WIDEN_INT16(half, Wide) ((Wide)_mm256_cvtepi16_epi32((__m128i)(half)))
#define WIDEN_UINT16(half, Wide) ((Wide)_mm256_cvtepu16_epi32((__m128i)(half)))
#else
#define WIDEN_INT8 __builtin_convertvector
#define WIDEN_UINT8 __builtin_convertvector
#define WIDEN_INT16 __builtin_convertvector
#define WIDEN_UINT16 __builtin_convertvector
#endif

#define HAS_QUADS HAS_SHUFFLE
#if HAS_QUADS
/* A Quad may be wider than the tier's vectors, so it is passed by address. */
typedef double Quad VECTOR_OF(32);
typedef Quad UnalignedQuad ANY_ALIGNMENT;
typedef int32_t WholeQuad VECTOR_OF(16);

static inline void floor_quad(Quad *quad)
{
#if defined(TIER_AVX2)
    *quad = _mm256_floor_pd(*quad);
#else
    for (int i = 0; i < 4; i++) {
        (*quad)[i] = __builtin_floor((*quad)[i]);
    }
#endif
}

/* The elements of a and then of b, from twice the size. They must fit, as unsigned numbers. */
static inline Bytes16 narrow_to_16_bits(Bytes16 a, Bytes16 b)
{
#if defined(TIER_AVX2)
    return (Bytes16)_mm_packus_epi32((__m128i)a, (__m128i)b);
#else
    return (Bytes16)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b);
#endif
}

static inline Bytes16 narrow_to_8_bits(Bytes16 a, Bytes16 b)
{
#if defined(TIER_AVX2)
    return (Bytes16)_mm_packus_epi16((__m128i)a, (__m128i)b);
#else
    return (Bytes16)vuzp1q_u8((uint8x16_t)a, (uint8x16_t)b);
#endif
}
#endif

static inline Bytes select_bytes(Bytes mask, Bytes if_set, Bytes if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

/* Element by element, as Bytes. Where the two are unordered, the result is b. */
#define PORTABLE_MAX(a, b) select_bytes((Bytes)((a) > (b)), (Bytes)(a), (Bytes)(b))
#define PORTABLE_MIN(a, b) select_bytes((Bytes)((a) < (b)), (Bytes)(a), (Bytes)(b))
#if defined(TIER_AVX2)
#define AVX2_EXTREME(op, a, b, otherwise)                                                          \
    _Generic((a)[0],                                                                               \
        int8_t: (Bytes)_mm256_##op##_epi8((__m256i)(a), (__m256i)(b)),                             \
        uint8_t: (Bytes)_mm256_##op##_epu8((__m256i)(a), (__m256i)(b)),                            \
        int16_t: (Bytes)_mm256_##op##_epi16((__m256i)(a), (__m256i)(b)),                           \
        uint16_t: (Bytes)_mm256_##op##_epu16((__m256i)(a), (__m256i)(b)),                          \
        int32_t: (Bytes)_mm256_##op##_epi32((__m256i)(a), (__m256i)(b)),                           \
        uint32_t: (Bytes)_mm256_##op##_epu32((__m256i)(a), (__m256i)(b)),                          \
        float: (Bytes)_mm256_##op##_ps((__m256)(a), (__m256)(b)),                                  \
        double: (Bytes)_mm256_##op##_pd((__m256d)(a), (__m256d)(b)),                               \
        default: (otherwise))
#define VECTOR_MAX(a, b) AVX2_EXTREME(max, a, b, PORTABLE_MAX(a, b))
#define VECTOR_MIN(a, b) AVX2_EXTREME(min, a, b, PORTABLE_MIN(a, b))
#else
#define VECTOR_MAX PORTABLE_MAX
#define VECTOR_MIN PORTABLE_MIN
#endif
