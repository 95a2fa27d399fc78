/* A ramp is never computed in a precision too narrow for the elements. */
#define HAS_HALF (BITS == 8 || KIND == KIND_HALF)
#define HAS_SINGLE (BITS == 8 || BITS == 16 || (BITS == 32 && IS_INEXACT))
#define HAS_DOUBLE (BITS != 0)

#if HAS_HALF
#define PRECISE(name) NAMED(name##_half)
#define PART float
#define STORED_PART Half
#define ROUND(x) round_to_half(x)
#include "ramp.inc"
#endif

#if HAS_SINGLE
#define PRECISE(name) NAMED(name##_single)
#define PART float
#include "ramp.inc"
#endif

#if HAS_DOUBLE
#define PRECISE(name) NAMED(name##_double)
#define PART double
#include "ramp.inc"
#endif

#define PRECISE(name) NAMED(name##_extended)
#define PART long double
#include "ramp.inc"

#define KERNELS_IN(precision)                                                                      \
    {sizeof(NAMED(Term_##precision)), NAMED(slopes_##precision), NAMED(factors_##precision),       \
     NAMED(products_##precision)}

static const RampKernels NAMED(ramps)[PRECISION_COUNT] = {
#if HAS_HALF
    [PRECISION_HALF] = KERNELS_IN(half),
#endif
#if HAS_SINGLE
    [PRECISION_SINGLE] = KERNELS_IN(single),
#endif
#if HAS_DOUBLE
    [PRECISION_DOUBLE] = KERNELS_IN(double),
#endif
    [PRECISION_EXTENDED] = KERNELS_IN(extended),
};
