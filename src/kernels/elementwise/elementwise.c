#include "kernels/tiered.h"

#include <string.h>

/* A step is 1 for an array and 0 for a scalar. Masks, unlike branches, suit any condition. */
#define DEFINE_WHERE(bits)                                                                         \
    static ALWAYS_INLINE void choose_##bits(char **operands, ptrdiff_t count, ptrdiff_t yes_step,  \
                                            ptrdiff_t no_step)                                     \
    {                                                                                              \
        typedef uint##bits##_t Element ANY_ALIGNMENT;                                              \
        const char *restrict condition = operands[0];                                              \
        const Element *restrict yes = (const Element *)operands[1];                                \
        const Element *restrict no = (const Element *)operands[2];                                 \
        Element *restrict result = (Element *)operands[3];                                         \
        INDEPENDENT_ITERATIONS                                                                     \
        for (ptrdiff_t i = 0; i < count; i++) {                                                    \
            const Element mask = (Element)(0 - (Element)(condition[i] != 0));                      \
            result[i] = (Element)((yes[i * yes_step] & mask) | (no[i * no_step] & ~mask));         \
        }                                                                                          \
    }                                                                                              \
    static void where_##bits(char **operands, const ptrdiff_t *count, const ptrdiff_t *strides,    \
                             void *data)                                                           \
    {                                                                                              \
        (void)data;                                                                                \
        if (strides[1] && strides[2]) {                                                            \
            choose_##bits(operands, *count, 1, 1);                                                 \
        } else if (strides[1]) {                                                                   \
            choose_##bits(operands, *count, 1, 0);                                                 \
        } else if (strides[2]) {                                                                   \
            choose_##bits(operands, *count, 0, 1);                                                 \
        } else {                                                                                   \
            choose_##bits(operands, *count, 0, 0);                                                 \
        }                                                                                          \
    }

DEFINE_WHERE(8)
DEFINE_WHERE(16)
DEFINE_WHERE(32)
DEFINE_WHERE(64)

static void where_128(char **operands, const ptrdiff_t *count, const ptrdiff_t *strides, void *data)
{
    (void)data;
    for (ptrdiff_t i = 0; i < *count; i++) {
        const int chosen = operands[0][i] ? 1 : 2;
        memcpy(operands[3] + 16 * i, operands[chosen] + i * strides[chosen], 16);
    }
}

static ptrdiff_t count_nonzero_bytes(const char *bytes, ptrdiff_t count)
{
    ptrdiff_t total = 0;
    for (ptrdiff_t done = 0; done < count; done += UINT16_MAX) {
        const ptrdiff_t stop = smaller(count, done + UINT16_MAX);
        uint16_t part = 0; /* narrow, so that a vector holds many */
        for (ptrdiff_t i = done; i < stop; i++) {
            part += bytes[i] != 0;
        }
        total += part;
    }
    return total;
}

const ElementwiseKernels elementwise_kernels = {
    .where = {where_8, where_16, where_32, where_64, where_128},
    .count_nonzero = count_nonzero_bytes,
};
