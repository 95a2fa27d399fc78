#pragma once

#include "core/plan.h"

/* Adds the gradients for one axis's constants and end values to `values`. */
Status sum_value_gradients(const Pad *pad, int axis, long double values[2][2], Progress *progress);
