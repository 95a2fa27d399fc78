/* Support for templates that each_number.inc instantiates. Inside one, these are defined:

     NUMBER       the Number
     NAMED(name)  the name with the type's suffix
     ELEMENT      the type as stored
     REAL         the C type of its value, or of each part of it
     KIND         one of the KIND_ constants
     BITS         the size of REAL as stored; 0 for long double
     NAMED(load), NAMED(store)  unaligned access */
#pragma once

#include "half.h"
#include "tier.h"
#include "transpose.h"

#define KIND_BOOL 1
#define KIND_SIGNED 2
#define KIND_UNSIGNED 3
#define KIND_HALF 4
#define KIND_FLOAT 5
#define KIND_COMPLEX 6

#define IS_INTEGER (KIND == KIND_SIGNED || KIND == KIND_UNSIGNED)
#define IS_INEXACT (KIND >= KIND_HALF)
#define NAMED(name) JOIN(name, SUFFIX)
#define ITEMSIZE ((ptrdiff_t)sizeof(ELEMENT))

typedef struct {
    float re, im;
} Complex64;

typedef struct {
    double re, im;
} Complex128;

typedef struct {
    long double re, im;
} ComplexLong;

/* Lanes up to this long are reduced side by side, after a transposition. */
enum { LONGEST_TRANSPOSED_LANE = 48 };

static inline bool is_worth_transposing(const Tile *tile, ptrdiff_t itemsize)
{
    return tile->along.src_stride == itemsize && tile->along.count * itemsize >= 16 &&
           tile->along.count <= LONGEST_TRANSPOSED_LANE &&
           tile->lanes.count * itemsize >= VECTOR_BYTES;
}

/* The instances of a template's `name`, in the order of Number. */
#define BY_NUMBER(name)                                                                            \
    {name##_b8,  name##_i8,  name##_u8,   name##_i16, name##_u16, name##_i32,                      \
     name##_u32, name##_i64, name##_u64,  name##_f16, name##_f32, name##_f64,                      \
     name##_fl,  name##_c64, name##_c128, name##_cl}

/* Casts a whole float as NumPy's compiled casts do, raising "invalid" only where they do. */
#define WHOLE_TO_ELEMENT(whole)                                                                    \
    (BITS < 32 || (BITS == 32 && KIND == KIND_SIGNED) ? (ELEMENT)(int32_t)(whole)                  \
     : BITS == 32 || KIND == KIND_SIGNED                                                           \
         ? (ELEMENT)(int64_t)(whole)                                                               \
         : (ELEMENT)((uint64_t)(int64_t)((whole) - ((whole) >= 0x1p63 ? 0x1p63 : 0)) ^             \
                     (uint64_t)((whole) >= 0x1p63) << 63))
