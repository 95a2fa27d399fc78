#pragma once

#include "core/plan.h"

/* As run_pad, where the source is the interior of the result and each window is uncut. An empty
   side keeps what it holds, but for the corners that a later axis owns. */
Status refresh_halo(Pad *pad, Progress *progress);
