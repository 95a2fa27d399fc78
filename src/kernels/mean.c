/* The mean, with the operations in NumPy's order wherever the order can show. */
#include "number.h"

/* NumPy casts or swaps this many elements at a time, and sums each batch apart. */
enum { NUMPY_BUFFER_LENGTH = 8192 };

enum { LANES_AT_ONCE = 4 };

#define TEMPLATE "mean.inc"
#include "each_number.inc"

Reduce *const TIERED(mean)[NUMBER_COUNT] = BY_NUMBER(mean);
