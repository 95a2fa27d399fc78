/* AArch64. */
#pragma once

#define VECTOR_BYTES 16
#define HAS_SHUFFLE 1

#include "simd/portable.h"

#include <arm_neon.h>

#define extend16 portable_extend16
#define load_blocks portable_load_blocks
#define load_widened portable_load_widened
#define max_integers portable_max_integers
#define min_integers portable_min_integers
#define max_reals portable_max_reals
#define min_reals portable_min_reals
#define stream_bytes portable_stream_bytes
#define stream_fence portable_stream_fence
#define load_integer_quad portable_load_integer_quad
#define word_signs portable_word_signs
#define floor_quad portable_floor_quad

static inline Bytes16 shuffle16(Bytes16 bytes, Bytes16 pick)
{
    return (Bytes16)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)pick);
}

#define shuffle_blocks shuffle16

static ALWAYS_INLINE Bytes swap_order(Bytes bytes, ptrdiff_t size)
{
    const uint8x16_t all = (uint8x16_t)bytes;
    return (Bytes)(size == 2 ? vrev16q_u8(all) : size == 4 ? vrev32q_u8(all) : vrev64q_u8(all));
}

static ALWAYS_INLINE Bytes interleave(Bytes a, Bytes b, ptrdiff_t size, bool second)
{
#define ZIP(bits, Type)                                                                            \
    (Bytes)(second ? vzip2q_u##bits((Type)a, (Type)b) : vzip1q_u##bits((Type)a, (Type)b))
    return size == 1   ? ZIP(8, uint8x16_t)
           : size == 2 ? ZIP(16, uint16x8_t)
           : size == 4 ? ZIP(32, uint32x4_t)
                       : ZIP(64, uint64x2_t);
}

static ALWAYS_INLINE Bytes16 narrow(Bytes16 a, Bytes16 b, ptrdiff_t size)
{
    return size == 1 ? (Bytes16)vuzp1q_u8((uint8x16_t)a, (uint8x16_t)b)
                     : (Bytes16)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b);
}

static inline Octet widen_halves(Bytes16 halves)
{
    const float32x4_t low = vcvt_f32_f16(vget_low_f16((float16x8_t)halves));
    const float32x4_t high = vcvt_high_f32_f16((float16x8_t)halves);
    return load_octet((float32x4_t[]){low, high});
}

static inline Bytes16 round_to_halves(Octet floats, bool may_underflow)
{
    (void)may_underflow;
    float32x4_t quads[2];
    store_octet(quads, floats);
    return (Bytes16)vcvt_high_f16_f32(vcvt_f16_f32(quads[0]), quads[1]);
}
