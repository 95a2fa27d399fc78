/* Shifts and rotates a contiguous array in place. */
#pragma once

#include "core/plan.h"

/* Whether source and result are one contiguous array, and large enough for run_shift to pay. */
bool is_shift(const Pad *pad);

/* As run_pad, where source and result are one contiguous array. It spoils the Pad. */
Status run_shift(Pad *pad, Progress *progress);
