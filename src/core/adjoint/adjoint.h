/* The vector-Jacobian product of a Pad. */
#pragma once

#include "core/plan.h"

typedef struct {
    /* The forward call, on native floating or complex numbers no narrower than float. Its `dst` is
       the gradient, which is only read. Only the selecting statistics read its `src`. */
    Pad *pad;
    char *result;
    const ptrdiff_t *result_strides;
    /* If not NULL, each side's gradient for its constant or end value is added here, as a real and
       an imaginary part. That of the gaps on a dilated axis counts for the side before. */
    long double (*values)[2][2];
} Adjoint;

Status run_adjoint(const Adjoint *adjoint, Progress *progress);

/* ---- Its steps. The Pad of each reads a gradient at `dst`, and adds to the one at `src`. ---- */

/* The borders of the copy modes, on all axes at once. If it `copies_data`, it first sets the
   sum to the part of the gradient that lies on the data. */
Status fold_copied_borders(const Pad *pad, bool copies_data, Progress *progress);

/* The borders of the value modes on one axis. `forward` is the stage's input in the forward call,
   laid out like `src`, or NULL if no side selects. */
Status fold_computed_borders(const Pad *pad, int index, const char *forward, Progress *progress);

/* Adds the gradients for one axis's constants and end values to `values`. */
Status sum_value_gradients(const Pad *pad, int axis, long double values[2][2], Progress *progress);

static inline const AdjointKernels *adjoint_kernels(const Kernels *kernels, const Pad *pad)
{
    return &kernels->adjoint[precision_of(pad->number)];
}
