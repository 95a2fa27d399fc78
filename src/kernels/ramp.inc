/* The RampKernels of one type in one precision, whose real type is PART. Half precision is
   computed in float, and ROUNDed after each operation. */
#ifndef ROUND
#define ROUND(x) (x)
#endif
#define TERM PRECISE(Term)

#if KIND == KIND_COMPLEX

typedef struct {
    PART re, im;
} TERM;

static ALWAYS_INLINE TERM PRECISE(whole)(ptrdiff_t number)
{
    return (TERM){(PART)number, 0};
}

static ALWAYS_INLINE TERM PRECISE(rise)(const char *edge, TERM end)
{
    const ELEMENT element = NAMED(load)(edge);
    return (TERM){element.re - end.re, element.im - end.im};
}

/* NumPy's complex division, for a real divisor. The zeros show in infinities and signs. */
static ALWAYS_INLINE TERM PRECISE(divide)(TERM x, TERM width)
{
    const PART scale = 1 / width.re;
    return (TERM){(x.re + x.im * 0) * scale, (x.im - x.re * 0) * scale};
}

static ALWAYS_INLINE bool PRECISE(is_zero)(TERM x)
{
    return x.re == 0 && x.im == 0;
}

static ALWAYS_INLINE ELEMENT PRECISE(element)(TERM a, TERM b, TERM end, bool is_plain)
{
    (void)is_plain;
    return (ELEMENT){(REAL)((a.re * b.re - a.im * b.im) + end.re),
                     (REAL)((a.re * b.im + a.im * b.re) + end.im)};
}

#else

typedef PART TERM;

static ALWAYS_INLINE TERM PRECISE(whole)(ptrdiff_t number)
{
    return ROUND((PART)number);
}

static ALWAYS_INLINE TERM PRECISE(rise)(const char *edge, TERM end)
{
    return ROUND((PART)NAMED(load_value)(edge) - end);
}

static ALWAYS_INLINE TERM PRECISE(divide)(TERM x, TERM width)
{
    return ROUND(x / width);
}

static ALWAYS_INLINE bool PRECISE(is_zero)(TERM x)
{
    return x == 0;
}

static ALWAYS_INLINE PLATFORM_CAST ELEMENT PRECISE(element)(TERM a, TERM b, TERM end, bool is_plain)
{
    const PART product = ROUND(a * b);
    const PART value = is_plain ? product : ROUND(product + end);
#if KIND == KIND_BOOL
    return value != 0;
#elif IS_INTEGER
    const PART whole = is_plain ? value : FLOOR(value);
    return WHOLE_TO_ELEMENT(whole);
#elif KIND == KIND_HALF
    /* NumPy narrows a long double to a half by way of a float. */
    return half_from_double(_Generic(value, long double: (float)value, default: value));
#else
    return (ELEMENT)value;
#endif
}

#endif

static TERM PRECISE(end_value)(const Ramp *ramp)
{
#ifdef STORED_PART
    STORED_PART end;
    memcpy(&end, ramp->end, sizeof end);
    return half_to_float(end);
#else
    TERM end;
    memcpy(&end, ramp->end, sizeof end);
    return end;
#endif
}

static bool PRECISE(slopes)(void *terms, const char *restrict edges, ptrdiff_t count,
                            const Ramp *ramp)
{
    TERM *restrict slopes = terms;
    const TERM end = PRECISE(end_value)(ramp);
    for (ptrdiff_t i = 0; i < count; i++) {
        slopes[i] = PRECISE(rise)(edges + i * ITEMSIZE, end);
    }
    if (ramp->divide_factors) {
        return false;
    }
    const TERM width = PRECISE(whole)(ramp->width);
    ptrdiff_t zeros = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        slopes[i] = PRECISE(divide)(slopes[i], width);
        zeros += PRECISE(is_zero)(slopes[i]);
    }
    return zeros > 0;
}

static void PRECISE(factors)(void *terms, ptrdiff_t first, ptrdiff_t step, ptrdiff_t count,
                             const Ramp *ramp)
{
    TERM *factors = terms;
    for (ptrdiff_t i = 0; i < count; i++) {
        factors[i] = PRECISE(whole)(first + i * step);
    }
    if (ramp->divide_factors) {
        const TERM width = PRECISE(whole)(ramp->width);
        for (ptrdiff_t i = 0; i < count; i++) {
            factors[i] = PRECISE(divide)(factors[i], width);
        }
    }
}

#ifdef IN_QUADS
#include "ramp_quads.inc"
#endif

static ALWAYS_INLINE
PLATFORM_CAST void PRECISE(product_row)(char *restrict dst, TERM row, const TERM *restrict columns,
                                        ptrdiff_t count, TERM end, bool is_plain)
{
    for (ptrdiff_t c = 0; c < count; c++) {
        NAMED(store)(dst + c * ITEMSIZE, PRECISE(element)(row, columns[c], end, is_plain));
    }
}

static ALWAYS_INLINE PLATFORM_CAST void PRECISE(product_rows)(char *dst, Products products,
                                                              TERM end, bool is_plain)
{
#ifdef IN_QUADS
    if (products.column_count >= BLOCK) {
        NAMED(blocks_by_period)(dst, products, end, is_plain);
        return;
    }
#endif
    const TERM *rows = products.rows;
    for (ptrdiff_t r = 0; r < products.row_count; r++) {
        PRECISE(product_row)(dst + r * products.dst_stride, rows[r], products.columns,
                             products.column_count, end, is_plain);
    }
}

static PLATFORM_CAST void PRECISE(products)(char *dst, const Products *products, const Ramp *ramp)
{
    const TERM end = PRECISE(end_value)(ramp);
#if KIND == KIND_UNSIGNED && BITS <= 16
    /* A plain ramp has nothing to add, and stays in the type's range, where a cast is a floor. */
    if (sizeof(TERM) == sizeof(double) && end == 0) {
        PRECISE(product_rows)(dst, *products, end, true);
        return;
    }
#endif
    PRECISE(product_rows)(dst, *products, end, false);
}

static ALWAYS_INLINE PLATFORM_CAST void PRECISE(outermost_row)(char *dst, const char *edges,
                                                               Loop lanes, TERM end)
{
    INDEPENDENT_ITERATIONS
    for (ptrdiff_t i = 0; i < lanes.count; i++) {
        const TERM slope = PRECISE(rise)(edges + i * lanes.src_stride, end);
        NAMED(store)(dst + i * lanes.dst_stride,
                     PRECISE(element)(PRECISE(whole)(0), slope, end, false));
    }
}

static PLATFORM_CAST void PRECISE(outermost)(char *dst, const char *src, const Nest *lanes,
                                             const Ramp *ramp)
{
    const Nest nest = *lanes;
    const TERM end = PRECISE(end_value)(ramp);
    if (nest.inner.dst_stride == ITEMSIZE && nest.inner.src_stride == ITEMSIZE) {
        const Loop dense = {nest.inner.count, ITEMSIZE, ITEMSIZE};
        FOR_EACH_ROW(nest, PRECISE(outermost_row)(to, from, dense, end))
    } else {
        FOR_EACH_ROW(nest, PRECISE(outermost_row)(to, from, nest.inner, end))
    }
}

#undef IN_QUADS
#undef TERM
#undef PRECISE
#undef PART
#undef STORED_PART
#undef ROUND
