/* Running and rearranging the three loops of a Nest. */
#pragma once

#include "kernels.h"

/* Runs a statement with `to` and `from` at the start of each inner loop over `dst` and `src`. */
#define FOR_EACH_ROW(nest, ...)                                                                    \
    for (ptrdiff_t plane = 0; plane < (nest).outer.count; plane++) {                               \
        for (ptrdiff_t row = 0; row < (nest).middle.count; row++) {                                \
            char *to = dst + plane * (nest).outer.dst_stride + row * (nest).middle.dst_stride;     \
            const char *from =                                                                     \
                src + plane * (nest).outer.src_stride + row * (nest).middle.src_stride;            \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

/* Absorbs into the cell each inner loop that is contiguous on both sides or runs once. */
static ALWAYS_INLINE Nest grow_cell(const Nest *shared, ptrdiff_t *cell)
{
    Nest nest = *shared;
    for (int i = 0; i < 3; i++) {
        const Loop inner = nest.inner;
        if (inner.count != 1 && (inner.dst_stride != *cell || inner.src_stride != *cell)) {
            break;
        }
        *cell *= inner.count;
        nest = (Nest){ONCE, nest.outer, nest.middle};
    }
    return nest;
}

static ALWAYS_INLINE void swap_loops(Loop *a, Loop *b)
{
    const Loop first = *a;
    *a = *b;
    *b = first;
}

enum { SHORT_LOOP = 8 };

/* The overhead of a short inner loop would dominate, so go down the columns instead. */
static ALWAYS_INLINE void lengthen_inner_loop(Nest *nest)
{
    if (nest->middle.count > nest->inner.count) {
        swap_loops(&nest->middle, &nest->inner);
    }
    if (nest->inner.count < SHORT_LOOP && nest->outer.count > nest->inner.count) {
        swap_loops(&nest->outer, &nest->inner);
    }
}
