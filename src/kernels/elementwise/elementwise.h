/* The inner loops of fused expressions that are neither links of a chain nor NumPy's own. */
#pragma once

#include "kernels/elementwise/chains.h"

/* The signature of a ufunc's inner loop. The inputs come first, then the output. */
typedef void UfuncLoop(char **operands, const ptrdiff_t *count, const ptrdiff_t *strides,
                       void *data);

typedef struct {
    /* By the base-2 logarithm of the element's size. The condition and the output are dense, and
       the others are dense or scalars. */
    UfuncLoop *where[5];
    ptrdiff_t (*count_nonzero)(const char *bytes, ptrdiff_t count);
} ElementwiseKernels;

static inline int size_class(ptrdiff_t itemsize)
{
    return (itemsize > 1) + (itemsize > 2) + (itemsize > 4) + (itemsize > 8);
}
