#pragma once

#include "core/plan.h"

/* Writes the result, which must not overlap the source unless `keeps_interior` is set, and leaves
   the Pad as it found it. No axis whose length is 0 may have a border from the data, unless the
   result is empty too. The value modes leave their floating-point flags raised. */
Status run_pad(Pad *pad, Progress *progress);
