/* Byte order. The kernels compute in the native one only. */
#pragma once

#include "core/plan.h"

/* Reverses the byte order of the numbers at some positions of the result. */
Status swap_bytes(const Pad *pad, int axis, Span positions, Progress *progress);
