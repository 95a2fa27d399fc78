/* A byte string, read as the decisions that make up a case. Past its end they are all 0. */
#pragma once

#include "base/sizes.h"

#define COUNT_OF(array) ((ptrdiff_t)(sizeof(array) / sizeof *(array)))
#define DRAW_FROM(choices, array) ((array)[draw_below(choices, COUNT_OF(array))])

typedef struct {
    const uint8_t *bytes;
    size_t left;
    uint64_t noise; /* contents come from here, so a short string can describe a large case */
} Choices;

static inline ptrdiff_t draw_below(Choices *choices, ptrdiff_t count)
{
    size_t number = 0;
    for (ptrdiff_t range = count - 1; range > 0 && choices->left > 0; range >>= 8) {
        number = number << 8 | *choices->bytes++;
        choices->left--;
    }
    return count > 1 ? (ptrdiff_t)(number % (size_t)count) : 0;
}

static inline bool one_in(Choices *choices, ptrdiff_t count)
{
    return draw_below(choices, count) == count - 1;
}

/* SplitMix64 */
static inline uint64_t next_noise(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline void fill_with_noise(void *memory, ptrdiff_t size, uint64_t *state)
{
    uint64_t bits = 0;
    for (ptrdiff_t i = 0; i < size; i++) {
        bits = i % 8 == 0 ? next_noise(state) : bits >> 8;
        ((uint8_t *)memory)[i] = (uint8_t)bits;
    }
}
