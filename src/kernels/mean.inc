/* Sums of narrow integers are exact in float64, so any order and any exact type will do. */
#define IS_EXACT (!IS_INEXACT && BITS <= 16)

#define FOLD(name) NAMED(name##_sum)
#define ANY_ORDER IS_EXACT
#define IDEMPOTENT 0
#define VECTORISED (BITS != 0 && KIND != KIND_HALF && KIND != KIND_COMPLEX)

#if IS_EXACT && BITS == 8
#define TOTAL uint16_t
#define SIGNED_TOTAL int16_t
#define LONGEST_EXACT_SUM 256
#elif IS_EXACT
#define TOTAL uint32_t
#define SIGNED_TOTAL int32_t
#define LONGEST_EXACT_SUM 32768
#elif IS_INTEGER
#define TOTAL double
#elif KIND == KIND_COMPLEX
#define TOTAL ELEMENT
#else
#define TOTAL REAL
#endif

static ALWAYS_INLINE TOTAL FOLD(identity)(void)
{
    return (TOTAL){0};
}

static ALWAYS_INLINE TOTAL FOLD(read)(const char *src)
{
#if KIND == KIND_COMPLEX
    return NAMED(load)(src);
#else
    return (TOTAL)NAMED(load_value)(src);
#endif
}

static ALWAYS_INLINE TOTAL FOLD(join)(TOTAL a, TOTAL b)
{
#if KIND == KIND_COMPLEX
    return (TOTAL){a.re + b.re, a.im + b.im};
#else
    return (TOTAL)(a + b);
#endif
}

#if VECTORISED
typedef TOTAL FOLD(Vector) VECTOR_OF(VECTOR_BYTES);

static ALWAYS_INLINE FOLD(Vector) FOLD(read_vector)(const char *src)
{
    typedef ELEMENT Elements VECTOR_OF(VECTOR_BYTES / sizeof(TOTAL) * sizeof(ELEMENT));
    typedef Elements UnalignedElements ANY_ALIGNMENT;
    const Elements elements = *(const UnalignedElements *)src;
#if KIND == KIND_BOOL
    return WIDEN_UINT8((elements != 0) & 1, FOLD(Vector));
#elif IS_EXACT && BITS == 8
    return KIND == KIND_SIGNED ? WIDEN_INT8(elements, FOLD(Vector))
                               : WIDEN_UINT8(elements, FOLD(Vector));
#elif IS_EXACT
    return KIND == KIND_SIGNED ? WIDEN_INT16(elements, FOLD(Vector))
                               : WIDEN_UINT16(elements, FOLD(Vector));
#else
    return __builtin_convertvector(elements, FOLD(Vector));
#endif
}

static ALWAYS_INLINE FOLD(Vector) FOLD(join_vectors)(FOLD(Vector) a, FOLD(Vector) b)
{
    return a + b;
}
#endif

#include "fold.inc"

#define MOST_LANES (TILE_BYTES / (sizeof(ELEMENT) < 4 ? 4 : sizeof(ELEMENT)))

#if IS_EXACT
#define SUM double

static void NAMED(sums)(double *sums, const char *src, const Reduction *reduction)
{
    const Loop along = reduction->tile.along;
    Tile part = reduction->tile;
    const ptrdiff_t count = part.groups.count * part.lanes.count;
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (ptrdiff_t done = 0; done < along.count; done += part.along.count) {
        const ptrdiff_t left = along.count - done;
        /* Two halves at the end, lest the last part be too short for vectors. */
        part.along.count = left <= LONGEST_EXACT_SUM ? left : smaller(LONGEST_EXACT_SUM, left / 2);
        TOTAL totals[MOST_LANES];
        NAMED(lanes_sum)(totals, src + done * along.src_stride, &part, reduction->progress);
        if (reduction->progress->stopped) {
            return;
        }
        for (ptrdiff_t i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): for some types */
            sums[i] += KIND == KIND_SIGNED ? (SIGNED_TOTAL)totals[i] : (int32_t)totals[i];
        }
    }
}
#else
#define SUM TOTAL
#include "pairwise.inc"

static void NAMED(sums)(TOTAL *sums, const char *src, const Reduction *reduction)
{
    const Tile *tile = &reduction->tile;
    if (reduction->order == SUM_SEQUENTIAL ||
        (tile->along.count < ACCUMULATORS && !is_worth_transposing(tile, ITEMSIZE))) {
        NAMED(lanes_sum)(sums, src, tile, reduction->progress);
        return;
    }
    for (ptrdiff_t group = 0; group < tile->groups.count; group++) {
        NAMED(pairwise_group)(sums + group * tile->lanes.count,
                              src + group * tile->groups.src_stride, reduction);
    }
}
#endif

static ALWAYS_INLINE PLATFORM_CAST ELEMENT NAMED(quotient)(SUM sum, ptrdiff_t length)
{
#if BITS == 0
    const long double divisor = (long double)length;
#else
    const double divisor = (double)length;
#endif
#if KIND == KIND_BOOL
    return sum / divisor != 0;
#elif IS_INTEGER
    const double whole = rint(sum / divisor);
    return WHOLE_TO_ELEMENT(whole);
#elif KIND == KIND_HALF
    return half_from_double((float)(sum / divisor));
#elif KIND == KIND_FLOAT
    return (ELEMENT)(sum / divisor);
#else
    if (length == 0) {
        return (ELEMENT){(REAL)(sum.re / divisor), (REAL)(sum.im / divisor)};
    }
    /* NumPy's complex division, for a real divisor. The zeros show in infinities. */
    return (ELEMENT){(REAL)((sum.re + sum.im * 0) * (1 / divisor)),
                     (REAL)((sum.im - sum.re * 0) * (1 / divisor))};
#endif
}

static PLATFORM_CAST void NAMED(mean)(char *restrict results, const char *src,
                                      const Reduction *reduction)
{
    const ptrdiff_t count = reduction->tile.groups.count * reduction->tile.lanes.count;
    const ptrdiff_t length = reduction->tile.along.count;
    SUM sums[MOST_LANES];
    NAMED(sums)(sums, src, reduction);
    if (reduction->progress->stopped) {
        return;
    }
#if KIND == KIND_FLOAT
    if (length == 1) {
        memcpy(results, sums, (size_t)(count * ITEMSIZE));
        return;
    }
#endif
#if KIND == KIND_FLOAT && BITS == 32
    /* A double has enough digits that rounding its quotient again gives the float quotient. */
    if (length <= 1 << 24) {
        for (ptrdiff_t i = 0; i < count; i++) {
            NAMED(store)(results + i * ITEMSIZE, sums[i] / (float)length);
        }
        return;
    }
#endif
    for (ptrdiff_t i = 0; i < count; i++) {
        NAMED(store)(results + i * ITEMSIZE, NAMED(quotient)(sums[i], length));
    }
}

#undef SUM
#undef TOTAL
#undef SIGNED_TOTAL
#undef LONGEST_EXACT_SUM
