/* Each stage is a pass over the result, so a large result is cut into bands that go through all
   the stages while they are in the cache. */
#pragma once

#include "core/plan.h"

/* run_pad for a result that is not empty, and has a computed border. */
Status run_value_modes(Pad *pad, Progress *progress);
