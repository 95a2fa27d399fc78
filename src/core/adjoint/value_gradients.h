#pragma once

#include "core/plan.h"

/* Reads a gradient at the Pad's `dst`, whose later axes are undone, and adds the gradients for one
   axis's constants and end values to `values`. */
Status sum_value_gradients(const Pad *pad, int axis, long double values[2][2], Progress *progress);
