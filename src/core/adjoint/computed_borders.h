/* The gradients of the value modes. */
#pragma once

#include "core/values/face.h"

/* Reads a gradient at the Pad's `dst`, and adds the computed borders of one axis to the one at
   `src`. `forward` is the stage's input in the forward call, laid out like `src`, or NULL if no
   side selects. */
Status add_back_computed_borders(const Pad *pad, int index, const char *forward,
                                 Progress *progress);

/* The same for one side of one tile, as the table of modes lists them. */
typedef void AddBack(const FaceTile *tile, int side, const char *forward);
AddBack add_back_ramp, add_back_odd_reflection, add_back_mean, add_back_extreme, add_back_median;
