#pragma once

#include "core/values/face.h"

Status write_odd_reflections(const Stage *stage);

/* It takes scratch only if the window misses what earlier rounds of reflection wrote. */
ptrdiff_t odd_scratch_bytes(const Axis *axis, int side, Number number);
