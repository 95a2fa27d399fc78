/* Maximum and minimum. */
#include "comparing.h"
#include "number.h"

#define TEMPLATE "extreme_both.inc"
#include "each_number.inc"

Reduce *const TIERED(maximum)[NUMBER_COUNT] = BY_NUMBER(extreme_max);
Reduce *const TIERED(minimum)[NUMBER_COUNT] = BY_NUMBER(extreme_min);
