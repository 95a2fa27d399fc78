/* Compiles short rows and narrow borders, where the cost of each run would be everything,
   into byte shuffles. */
#pragma once

#include "core/copy/levels.h"

typedef struct {
    /* The program writes all of this level at once; NULL if there is no program. */
    const Level *level;
    /* How many slabs at the end of the level above it must leave, because its loads reach into
       those that follow. */
    ptrdiff_t spared;
    RowProgram program;
} Shuffles;

void plan_shuffles(Shuffles *shuffles, const Kernels *kernels, const Levels *levels);
