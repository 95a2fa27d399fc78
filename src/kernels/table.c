/* The table of one tier. */
#include "kernels/adjoint/adjoint.h"
#include "kernels/convert/convert.h"
#include "kernels/copy/copy.h"
#include "kernels/copy/program.h"
#include "kernels/filter/stencil.h"
#include "kernels/median/median.h"
#include "kernels/odd/odd.h"
#include "kernels/ramp/ramp.h"
#include "kernels/reduce/extreme.h"
#include "kernels/reduce/mean.h"

/* The table has an entry for each Number, where the kernels take it as an argument. */
#define FOR_EACH_NUMBER(X)                                                                         \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define BY_NUMBER(f)                                                                               \
    {f##0, f##1, f##2,  f##3,  f##4,  f##5,  f##6,  f##7,                                          \
     f##8, f##9, f##10, f##11, f##12, f##13, f##14, f##15}

#define BIND_REDUCE(name, Result, kernel, n)                                                       \
    static void name##n(Result results, const char *src, const Reduction *reduction)               \
    {                                                                                              \
        kernel(results, src, native(n), reduction);                                                \
    }

#define BIND_RAMP(n, p)                                                                            \
    static bool slopes##n##_##p(void *slopes, const char *edges, ptrdiff_t count,                  \
                                const Ramp *ramp)                                                  \
    {                                                                                              \
        return ramp_slopes(slopes, edges, count, ramp, (RampTypes){native(n), p});                 \
    }                                                                                              \
    static void factors##n##_##p(void *factors, ptrdiff_t first, ptrdiff_t step, ptrdiff_t count,  \
                                 const Ramp *ramp)                                                 \
    {                                                                                              \
        ramp_factors(factors, first, step, count, ramp, (RampTypes){native(n), p});                \
    }                                                                                              \
    static void products##n##_##p(char *dst, const Products *products, const Ramp *ramp)           \
    {                                                                                              \
        ramp_products(dst, products, ramp, (RampTypes){native(n), p});                             \
    }                                                                                              \
    static void outermost##n##_##p(char *dst, const char *edges, const Nest *lanes,                \
                                   const Ramp *ramp)                                               \
    {                                                                                              \
        ramp_outermost(dst, edges, lanes, ramp, (RampTypes){native(n), p});                        \
    }

#define RAMP(n, p, Real)                                                                           \
    {sizeof(Real) * ((n) >= NUMBER_COMPLEX64 ? 2 : 1),                                             \
     (p) == PRECISION_DOUBLE && (n) >= NUMBER_INT8 && (n) <= NUMBER_UINT16 ? 4 : 1,                \
     slopes##n##_##p,                                                                              \
     factors##n##_##p,                                                                             \
     products##n##_##p,                                                                            \
     outermost##n##_##p}

#define BIND(n)                                                                                    \
    BIND_REDUCE(maximum, char *, reduce_to_maximum, n)                                             \
    BIND_REDUCE(minimum, char *, reduce_to_minimum, n)                                             \
    BIND_REDUCE(mean, char *, reduce_to_mean, n)                                                   \
    BIND_REDUCE(median, char *, reduce_to_median, n)                                               \
    BIND_REDUCE(middles, Ranked *, find_middles, n)                                                \
    BIND_RAMP(n, 0)                                                                                \
    BIND_RAMP(n, 1)                                                                                \
    BIND_RAMP(n, 2)                                                                                \
    BIND_RAMP(n, 3)                                                                                \
    static const RampKernels ramps##n[] = {RAMP(n, 0, float), RAMP(n, 1, float),                   \
                                           RAMP(n, 2, double), RAMP(n, 3, long double)};           \
    static void odd##n(char *dst, const char *src, const Edges *edges, const Tile *tile)           \
    {                                                                                              \
        reflect_oddly(dst, src, n, edges, tile);                                                   \
    }                                                                                              \
    static void widen##n(void *dst, const char *src, ptrdiff_t count, bool to_complex)             \
    {                                                                                              \
        const Number real = part_of(term_type(n, precision_of(n)));                                \
        convert_row(dst, native(to_complex || is_complex(n) ? complex_of(real) : real), src,       \
                    native(n), count);                                                             \
    }

FOR_EACH_NUMBER(BIND)

#define QUOTE_EXPANDED(name) #name
#define QUOTE(name) QUOTE_EXPANDED(name)

const Kernels TIERED(kernels) = {
    .tier = QUOTE(TIER),
    .copy = copy_cells,
    .copy_streaming = stream_cells,
    .finish_streaming = finish_streams,
    .shuffle_cells = shuffle_leading_cells,
    .convert = convert_numbers,
    .run_program = HAS_SHUFFLE ? run_row_program : NULL,
    .adjoint = adjoint_by_precision,
    .stencil = stencil_by_precision,
    .widen = (Widen *const[])BY_NUMBER(widen),
    .middles = (Rank *const[])BY_NUMBER(middles),
    .maximum = (Reduce *const[])BY_NUMBER(maximum),
    .minimum = (Reduce *const[])BY_NUMBER(minimum),
    .mean = (Reduce *const[])BY_NUMBER(mean),
    .median = (Reduce *const[])BY_NUMBER(median),
    .odd = (OddReflect *const[])BY_NUMBER(odd),
    .ramp = (const RampKernels *const[])BY_NUMBER(ramps),
};
