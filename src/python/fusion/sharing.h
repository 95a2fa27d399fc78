/* Finds the values that a pass should store on its way, since others are likely to need them. */
#pragma once

#include "python/fusion/recording.h"

/* Marks as reused each value in the pass's graph that is slow to compute, and that a name or
   another graph holds too. Storing it in vain costs less than computing it again. The running line
   holds its own operands, so on each way down from an output, the first `spared` such values do not
   count. Needs the lock. */
void mark_shared_values(Recording *recording, const Pass *pass, int spared);
