/* Writes the data and the copy modes' borders, in one thread and without a pause. */
#pragma once

#include "core/plan.h"

/* The result must not be empty. Where constants differ, their corners are left to the caller. */
void walk(const Pad *pad, bool streams);
