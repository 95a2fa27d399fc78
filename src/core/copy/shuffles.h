/* Compiles short rows and narrow borders, where the cost of each run would be everything,
   into byte shuffles. */
#pragma once

#include "core/copy/levels.h"

typedef struct {
    /* The program writes all of this level at once; NULL if there is no program. */
    const Level *level;
    /* A packed program writes `packed` slabs of the level above at a time. It reads and writes a
       little past them, so it must leave the last `spared` slabs. Else `packed` is 0, and the
       program stays within its row. */
    ptrdiff_t packed, spared;
    RowProgram program;
} Shuffles;

void plan_shuffles(Shuffles *shuffles, const Levels *levels);
