#pragma once

#include "core/plan.h"

/* np.roll without an axis: rotates the source's C-order flattening by `shift`, which is from 0 to
   its size. The result is C-contiguous, or the source itself. The windows are the data. */
Status run_flat_roll(Pad *pad, ptrdiff_t shift, Progress *progress);
