/* Each stage is a pass over the result, so a large result is cut into bands that go through all
   the stages while they are in the cache. */
#pragma once

#include "core/values/stages.h"

/* pad_axes for all the axes, in bands where that pays. */
Status pad_in_cache(Stages *stages, Pad *pad);
