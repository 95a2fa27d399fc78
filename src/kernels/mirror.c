/* Odd reflection. */
#include "number.h"

#define TEMPLATE "mirror.inc"
#include "each_number.inc"

Mirror *const TIERED(mirror)[NUMBER_COUNT] = BY_NUMBER(mirror);
