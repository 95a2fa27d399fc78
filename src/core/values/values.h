/* The order of work for a result with computed borders. */
#pragma once

#include "core/plan.h"

/* run_pad for a result that is not empty, and has a computed border. */
Status run_value_modes(Pad *pad, Progress *progress);
