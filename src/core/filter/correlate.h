/* A filter with its padding fused in. */
#pragma once

#include "core/plan.h"

typedef struct {
    /* The source, its copy modes and the result's memory. Each window is the data. */
    const Pad *pad;
    Number number; /* of the result: floating or complex, and no narrower than float */
    ptrdiff_t itemsize;
    /* C-contiguous and aligned, in the result's precision; complex or real. */
    const char *weights;
    const ptrdiff_t *weights_shape;
    bool weights_are_complex;
} Correlation;

/* The result must not overlap the source. */
Status run_correlation(const Correlation *correlation, Progress *progress);
