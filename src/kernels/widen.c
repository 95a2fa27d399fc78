/* Converts elements to the floating type that a filter computes in. */
#include "number.h"

#define TEMPLATE "widen.inc"
#include "each_number.inc"

Widen *const TIERED(widen)[NUMBER_COUNT] = BY_NUMBER(widen);
