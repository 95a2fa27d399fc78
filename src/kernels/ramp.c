/* Linear ramps, in each precision that NumPy's promotion can pair with each type. */
#include "nest.h"
#include "number.h"

#include <math.h>

#define FLOOR(x) _Generic(x, float: floorf, double: floor, long double: floorl)(x)

enum { BLOCK = FEWEST_PERIODIC_COLUMNS };

#define TEMPLATE "ramp_precisions.inc"
#include "each_number.inc"

const RampKernels *const TIERED(ramp)[NUMBER_COUNT] = BY_NUMBER(ramps);
