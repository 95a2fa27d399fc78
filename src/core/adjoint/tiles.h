/* A gradient carried back through scratch, so that each sum is rounded once. */
#pragma once

#include "core/adjoint/adjoint.h"

static inline bool converts_gradient(const Adjoint *adjoint)
{
    return adjoint->stored.number != adjoint->pad->number || adjoint->stored.is_swapped;
}

/* Makes `copy` read the gradient, as it is stored, at these positions, with zeros where it has
   none. It still needs a destination. */
void read_gradient_at(Pad *copy, const Adjoint *adjoint, const Span *positions);

/* For these two, the gradient must not be empty, and no axis to be undone may be dilated. */
Status add_back_in_tiles(const Adjoint *adjoint, Progress *progress);

/* Undoes the later axes, and adds to one axis's gradients for its constants and end values. */
Status sum_values_in_tiles(const Adjoint *adjoint, int index, Progress *progress);
