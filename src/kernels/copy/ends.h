/* A stretch of up to 16 bytes in one block, so that it can be shuffled without touching a byte
   outside it. The block holds its two ends, which may overlap:

     12 bytes in memory    abcdefghijkl
     in the block          abcdefgh efghijkl */
#pragma once

#include "simd/simd.h"

typedef uint64_t Ends VECTOR_OF(16);

/* Takes `half` bytes from each end. It is a constant, at most 8 and at least half of `size`. */
static ALWAYS_INLINE Bytes16 load_ends(const char *src, ptrdiff_t size, ptrdiff_t half)
{
    uint64_t head = 0;
    uint64_t tail = 0;
    memcpy(&head, src, (size_t)half);
    memcpy(&tail, src + size - half, (size_t)half);
    return (Bytes16)(Ends){head, tail};
}

/* Where load_ends puts a byte. */
static inline uint8_t place_in_ends(ptrdiff_t byte, ptrdiff_t size, ptrdiff_t half)
{
    return (uint8_t)(byte < half ? byte : 8 + byte - (size - half));
}
