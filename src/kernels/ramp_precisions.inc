/* A ramp is never computed in a precision too narrow for the elements. */
#define HAS_HALF (BITS == 8 || KIND == KIND_HALF)
#define HAS_SINGLE (BITS == 8 || BITS == 16 || (BITS == 32 && IS_INEXACT))
#define HAS_DOUBLE (BITS != 0)
#define DOUBLE_IS_IN_QUADS (HAS_QUADS && IS_INTEGER && BITS <= 16)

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
#if DOUBLE_IS_IN_QUADS
#define IN_QUADS
#endif
#include "ramp.inc"
#endif

#define PRECISE(name) NAMED(name##_extended)
#define PART long double
#include "ramp.inc"

#define KERNELS_IN(precision, longest_period)                                                      \
    {sizeof(NAMED(Term_##precision)), longest_period,                                              \
     NAMED(slopes_##precision),       NAMED(factors_##precision),                                  \
     NAMED(products_##precision),     NAMED(outermost_##precision)}

static const RampKernels NAMED(ramps)[PRECISION_COUNT] = {
#if HAS_HALF
    [PRECISION_HALF] = KERNELS_IN(half, 1),
#endif
#if HAS_SINGLE
    [PRECISION_SINGLE] = KERNELS_IN(single, 1),
#endif
#if HAS_DOUBLE
    [PRECISION_DOUBLE] = KERNELS_IN(double, DOUBLE_IS_IN_QUADS ? 4 : 1),
#endif
    [PRECISION_EXTENDED] = KERNELS_IN(extended, 1),
};
