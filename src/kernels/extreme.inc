#define FOLD EXTREME
#define BEATS(a, b) (IS_MAXIMUM ? (a) > (b) : (a) < (b))
#define ANY_ORDER (KIND != KIND_COMPLEX)
#define IDEMPOTENT 1
#define VECTORISED (BITS != 0 && KIND != KIND_HALF && KIND != KIND_COMPLEX)

#if KIND == KIND_COMPLEX
#define TOTAL ELEMENT
#else
#define TOTAL REAL
#endif

static ALWAYS_INLINE TOTAL FOLD(identity)(void)
{
#if IS_INEXACT
    const REAL worst = IS_MAXIMUM ? -INFINITY : INFINITY;
#else
    const REAL lowest = (REAL)(KIND == KIND_SIGNED ? UINT64_MAX << (BITS - 1) : 0);
    const REAL worst = IS_MAXIMUM ? lowest : (REAL)~lowest;
#endif
#if KIND == KIND_COMPLEX
    return (TOTAL){worst, worst};
#else
    return worst;
#endif
}

static ALWAYS_INLINE TOTAL FOLD(read)(const char *src)
{
#if KIND == KIND_COMPLEX
    return NAMED(load)(src);
#else
    return NAMED(load_value)(src);
#endif
}

static ALWAYS_INLINE TOTAL FOLD(join)(TOTAL a, TOTAL b)
{
#if KIND == KIND_COMPLEX
    /* The first number with a NaN in it stays. */
    if (isunordered(a.re, a.im) || isunordered(b.re, b.im)) {
        return isunordered(a.re, a.im) ? a : b;
    }
    return BEATS(b.re, a.re) || (b.re == a.re && BEATS(b.im, a.im)) ? b : a;
#elif IS_INEXACT
    const TOTAL best = BEATS(a, b) ? a : b;
    return isnan(a) ? a : best;
#else
    return BEATS(a, b) ? a : b;
#endif
}

#if VECTORISED
typedef TOTAL FOLD(Vector) VECTOR_OF(VECTOR_BYTES);

static ALWAYS_INLINE FOLD(Vector) FOLD(read_vector)(const char *src)
{
    const FOLD(Vector) elements = (FOLD(Vector))load_bytes(src);
    return KIND == KIND_BOOL ? (FOLD(Vector))((elements != 0) & 1) : elements;
}

static ALWAYS_INLINE FOLD(Vector) FOLD(join_vectors)(FOLD(Vector) a, FOLD(Vector) b)
{
    const Bytes best = IS_MAXIMUM ? VECTOR_MAX(a, b) : VECTOR_MIN(a, b);
#if IS_INEXACT
    /* `best` has any NaN of b. All ones is a NaN too. */
    return (FOLD(Vector))(best | (Bytes)(a != a));
#else
    return (FOLD(Vector))best;
#endif
}
#endif

#include "fold.inc"

static void EXTREME(extreme)(char *results, const char *src, const Reduction *reduction)
{
    const Tile *tile = &reduction->tile;
    TOTAL totals[TILE_BYTES / sizeof(ELEMENT)];
    const bool was_valid = IS_INEXACT && begin_comparing();
    EXTREME(lanes)(totals, src, tile, reduction->progress);
    end_comparing(was_valid);
    const ptrdiff_t count =
        reduction->progress->stopped ? 0 : tile->groups.count * tile->lanes.count;
#if KIND == KIND_HALF
    for (ptrdiff_t i = 0; i < count; i++) {
        NAMED(store)(results + i * ITEMSIZE, half_from_double(totals[i]));
    }
#else
    memcpy(results, totals, (size_t)(count * ITEMSIZE));
#endif
}

#undef TOTAL
#undef BEATS
#undef EXTREME
#undef IS_MAXIMUM
