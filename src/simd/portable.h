/* Vectors of VECTOR_BYTES, and their operations on any processor. A `size` is that of the elements,
   and is a constant. A segment is 16 bytes of a vector, within which shuffles work. */
#pragma once

#include "base/sizes.h"
#include "simd/half.h"

typedef uint8_t Bytes VECTOR_OF(VECTOR_BYTES);
typedef uint16_t Uint16s VECTOR_OF(VECTOR_BYTES);
typedef uint32_t Uint32s VECTOR_OF(VECTOR_BYTES);
typedef uint64_t Uint64s VECTOR_OF(VECTOR_BYTES);
typedef int8_t Int8s VECTOR_OF(VECTOR_BYTES);
typedef int16_t Int16s VECTOR_OF(VECTOR_BYTES);
typedef int32_t Int32s VECTOR_OF(VECTOR_BYTES);
typedef int64_t Int64s VECTOR_OF(VECTOR_BYTES);
typedef float Floats VECTOR_OF(VECTOR_BYTES);
typedef double Doubles VECTOR_OF(VECTOR_BYTES);

/* These vector types have the same size in every tier. */
typedef uint8_t Bytes16 VECTOR_OF(16);
typedef float FloatQuad VECTOR_OF(16);
typedef int32_t IntegerQuad VECTOR_OF(16);
typedef double Quad VECTOR_OF(32);
typedef float Octet VECTOR_OF(32);

/* Loads and stores at any address. */
#define DEFINE_ACCESS(Type, load, store)                                                           \
    static ALWAYS_INLINE Type load(const void *src)                                                \
    {                                                                                              \
        Type value;                                                                                \
        memcpy(&value, src, sizeof value);                                                         \
        return value;                                                                              \
    }                                                                                              \
    static ALWAYS_INLINE void store(void *dst, Type value)                                         \
    {                                                                                              \
        typedef Type Unaligned ANY_ALIGNMENT;                                                      \
        *(Unaligned *)dst = value;                                                                 \
    }

DEFINE_ACCESS(Bytes, load_bytes, store_bytes)
DEFINE_ACCESS(Bytes16, load16, store16)
DEFINE_ACCESS(Quad, load_quad, store_quad)
DEFINE_ACCESS(Octet, load_octet, store_octet)
DEFINE_ACCESS(uint16_t, load_uint16, store_uint16)
DEFINE_ACCESS(uint32_t, load_uint32, store_uint32)
DEFINE_ACCESS(uint64_t, load_uint64, store_uint64)

/* Evaluates OF(8), OF(16), OF(32) or OF(64), whichever is `size` in bits. */
#define BY_SIZE(size, OF)                                                                          \
    ((size) == 1 ? OF(8) : (size) == 2 ? OF(16) : (size) == 4 ? OF(32) : OF(64))
typedef Bytes Uint8s;

static ALWAYS_INLINE uint64_t load_unsigned(const char *src, ptrdiff_t size)
{
    return size == 1   ? (uint8_t)*src
           : size == 2 ? load_uint16(src)
           : size == 4 ? load_uint32(src)
                       : load_uint64(src);
}

static ALWAYS_INLINE Bytes first_element(uint64_t value, ptrdiff_t size)
{
#define FIRST(bits)                                                                                \
    (Bytes)(Uint##bits##s)                                                                         \
    {                                                                                              \
        (uint##bits##_t) value                                                                     \
    }
    return BY_SIZE(size, FIRST);
}

static ALWAYS_INLINE Bytes broadcast(uint64_t value, ptrdiff_t size)
{
#define BROADCAST(bits) (Bytes)((Uint##bits##s){0} + (uint##bits##_t)value)
    return BY_SIZE(size, BROADCAST);
}

static ALWAYS_INLINE Bytes greater_integers(Bytes a, Bytes b, ptrdiff_t size)
{
#define GREATER(bits) (Bytes)((Int##bits##s)a > (Int##bits##s)b)
    return BY_SIZE(size, GREATER);
}

static ALWAYS_INLINE Bytes greater_reals(Bytes a, Bytes b, ptrdiff_t size)
{
    return size == 4 ? (Bytes)((Floats)a > (Floats)b) : (Bytes)((Doubles)a > (Doubles)b);
}

static inline Bytes select_bytes(Bytes mask, Bytes if_set, Bytes if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

static inline bool any_bit_set(Bytes bytes)
{
    uint64_t any = 0;
    for (int i = 0; i < VECTOR_BYTES / 8; i++) {
        any |= ((Uint64s)bytes)[i];
    }
    return any != 0;
}

/* Exchanges elements 0 and 1, 2 and 3, and so on: the parts of complex numbers. */
static ALWAYS_INLINE Bytes swap_pairs(Bytes bytes, ptrdiff_t size)
{
    Uint32s words = {0};
    UNROLLED
    for (int i = 0; i < VECTOR_BYTES / 4; i++) {
        words[i] = ((Uint32s)bytes)[i ^ (size / 4)];
    }
    return (Bytes)words;
}

/* ---- The operations that a tier may replace, with a macro of the same name ---- */

/* A vector whose first segment is given, and whose others are zero. */
static inline Bytes extend16(Bytes16 segment)
{
    Bytes bytes = {0};
    memcpy(&bytes, &segment, 16);
    return bytes;
}

/* Loads a vector from segments that lie `stride` bytes apart. */
static inline Bytes load_segments(const char *src, ptrdiff_t stride)
{
    Bytes bytes;
    for (ptrdiff_t i = 0; i < VECTOR_BYTES / 16; i++) {
        memcpy((char *)&bytes + 16 * i, src + i * stride, 16);
    }
    return bytes;
}

/* Loads half a vector of unsigned elements of size 1 or 2, and widens them to twice their size. */
static ALWAYS_INLINE Bytes load_widened(const char *src, ptrdiff_t size)
{
    typedef uint8_t Narrow8 VECTOR_OF(VECTOR_BYTES / 2);
    typedef uint16_t Narrow16 VECTOR_OF(VECTOR_BYTES / 2);
    Narrow8 narrow;
    memcpy(&narrow, src, sizeof narrow);
    return size == 1 ? (Bytes) __builtin_convertvector(narrow, Uint16s)
                     : (Bytes) __builtin_convertvector((Narrow16)narrow, Uint32s);
}

/* result[i] = bytes[mask[i]], or 0 where the top bit of mask[i] is set */
static inline Bytes16 shuffle16(Bytes16 bytes, Bytes16 mask)
{
    Bytes16 result = {0};
    for (int i = 0; i < 16; i++) {
        result[i] = mask[i] < 16 ? bytes[mask[i]] : 0;
    }
    return result;
}

/* Applies shuffle16 to each segment. */
static inline Bytes shuffle_segments(Bytes bytes, Bytes16 mask)
{
    for (char *segment = (char *)&bytes; segment < (char *)(&bytes + 1); segment += 16) {
        store16(segment, shuffle16(load16(segment), mask));
    }
    return bytes;
}

/* Bit i is the top bit of 32-bit element i. */
static inline unsigned word_signs(Bytes bytes)
{
    unsigned signs = 0;
    for (int i = 0; i < VECTOR_BYTES / 4; i++) {
        signs |= ((Uint32s)bytes)[i] >> 31 << i;
    }
    return signs;
}

/* Reverses the bytes of each element. */
static ALWAYS_INLINE Bytes swap_order(Bytes bytes, ptrdiff_t size)
{
    const Uint32s twos = (Uint32s)((Uint16s)bytes << 8 | (Uint16s)bytes >> 8);
    const Uint64s fours = (Uint64s)(twos << 16 | twos >> 16);
    return size == 2 ? (Bytes)twos : size == 4 ? (Bytes)fours : (Bytes)(fours << 32 | fours >> 32);
}

/* In each segment: a0 b0 a1 b1 ..., from the first or the second half of that segment of a and b.
 */
static ALWAYS_INLINE Bytes interleave(Bytes a, Bytes b, ptrdiff_t size, bool second)
{
    Bytes result = {0};
    for (int i = 0; i < VECTOR_BYTES; i++) {
        const ptrdiff_t from =
            i - i % 16 + (second ? 8 : 0) + i % 16 / (2 * size) * size + i % size;
        result[i] = i / size % 2 ? b[from] : a[from];
    }
    return result;
}

/* Maxima and minima. Integers count as signed. Where two reals are unordered, the result is b. */
#define DEFINE_EXTREMES(kind)                                                                      \
    static ALWAYS_INLINE Bytes max_##kind(Bytes a, Bytes b, ptrdiff_t size)                        \
    {                                                                                              \
        return select_bytes(greater_##kind(a, b, size), a, b);                                     \
    }                                                                                              \
    static ALWAYS_INLINE Bytes min_##kind(Bytes a, Bytes b, ptrdiff_t size)                        \
    {                                                                                              \
        return select_bytes(greater_##kind(b, a, size), a, b);                                     \
    }

DEFINE_EXTREMES(integers)
DEFINE_EXTREMES(reals)

static ALWAYS_INLINE Bytes square_roots(Bytes reals, ptrdiff_t size)
{
    Floats floats = (Floats)reals;
    Doubles doubles = (Doubles)reals;
    for (ptrdiff_t i = 0; i < VECTOR_BYTES / size; i++) {
        if (size == 4) {
            floats[i] = sqrtf(floats[i]);
        } else {
            doubles[i] = sqrt(doubles[i]);
        }
    }
    return size == 4 ? (Bytes)floats : (Bytes)doubles;
}

/* A store to an aligned address that bypasses the cache, and the fence that must follow them. */
static inline void stream_bytes(void *dst, Bytes bytes)
{
    store_bytes(dst, bytes);
}

static inline void stream_fence(void)
{
}

/* Loads four integers that an int32 can hold, as doubles. */
static ALWAYS_INLINE Quad load_integer_quad(const char *src, ptrdiff_t size, bool is_signed)
{
    const int64_t sign = is_signed ? INT64_C(1) << (8 * size - 1) : 0;
    IntegerQuad integers = {0};
    for (ptrdiff_t i = 0; i < 4; i++) {
        integers[i] = (int32_t)(((int64_t)load_unsigned(src + i * size, size) ^ sign) - sign);
    }
    return __builtin_convertvector(integers, Quad);
}

static inline Quad floor_quad(Quad quad)
{
    return (Quad){floor(quad[0]), floor(quad[1]), floor(quad[2]), floor(quad[3])};
}

/* Narrows the elements of a and then of b to `size`, from twice that. They must be unsigned, and
   small enough to fit. */
static ALWAYS_INLINE Bytes16 narrow(Bytes16 a, Bytes16 b, ptrdiff_t size)
{
    typedef uint16_t Wide16 VECTOR_OF(32);
    typedef uint32_t Wide32 VECTOR_OF(32);
    typedef uint16_t Narrow16 VECTOR_OF(16);
    Wide16 both;
    memcpy(&both, (Bytes16[]){a, b}, sizeof both);
    return size == 1 ? __builtin_convertvector(both, Bytes16)
                     : (Bytes16) __builtin_convertvector((Wide32)both, Narrow16);
}

static inline Octet widen_halves(Bytes16 halves)
{
    Octet floats = {0};
    for (ptrdiff_t i = 0; i < 8; i++) {
        floats[i] = half_to_float(load_uint16((const char *)&halves + 2 * i));
    }
    return floats;
}

/* Rounds floats to halves, and raises overflow and underflow as NumPy does. A tier may be quicker
   if the tiny ones are exact. */
static NEVER_INLINE __attribute__((unused)) Bytes16 round_to_halves(Octet floats,
                                                                    bool may_underflow)
{
    (void)may_underflow;
    Half halves[8];
    for (int i = 0; i < 8; i++) {
        halves[i] = half_from_float(floats[i]);
    }
    return load16(halves);
}
