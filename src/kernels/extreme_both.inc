#define EXTREME(name) NAMED(name##_max)
#define IS_MAXIMUM 1
#include "extreme.inc"

#define EXTREME(name) NAMED(name##_min)
#define IS_MAXIMUM 0
#include "extreme.inc"
