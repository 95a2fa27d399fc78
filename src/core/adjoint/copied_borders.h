#pragma once

#include "core/plan.h"

/* Reads a gradient at the Pad's `dst`, and adds its copied borders to the one at `src`, on all axes
   at once. If it `copies_data`, it first sets the latter to the part that lies on the data. */
Status add_back_copied_borders(const Pad *pad, bool copies_data, Progress *progress);
