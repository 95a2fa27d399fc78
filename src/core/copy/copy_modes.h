#pragma once

#include "core/plan.h"

/* Writes the data and every border that is only copied. The others are left as they are. */
Status run_copy_modes(const Pad *pad, Progress *progress);
