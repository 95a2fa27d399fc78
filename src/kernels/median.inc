#if IS_INEXACT
static bool NAMED(has_nan)(ELEMENT x)
{
#if KIND == KIND_HALF
    return (x & ~HALF_SIGN) > HALF_INFINITY;
#elif KIND == KIND_FLOAT
    return isnan(x);
#else
    return isnan(x.re) || isnan(x.im);
#endif
}
#endif

#if KIND == KIND_COMPLEX || BITS == 0
#include "quickselect.inc"
#else
static void NAMED(rank)(Ranked *ranked, const char *src, const Reduction *reduction)
{
    const uint64_t infinity = BITS == 16 ? HALF_INFINITY : BITS == 32 ? 0x7f800000 : 0x7ffULL << 52;
    const Encoding encoding = {KIND == KIND_UNSIGNED || KIND == KIND_BOOL,
                               IS_INEXACT ? infinity : 0};
    JOIN(rank_keys, BITS)(ranked, src, reduction, encoding);
}
#endif

/* A lane with a NaN has that for its middles. */
static void NAMED(pass_on_nans)(char *row, const Ranked *ranked, const Reduction *reduction)
{
#if IS_INEXACT
    const ptrdiff_t count = reduction->tile.groups.count * reduction->tile.lanes.count;
    for (ptrdiff_t i = 0; i < count && !reduction->progress->stopped; i++) {
        const ELEMENT highest = NAMED(load)(ranked->highest + i * ITEMSIZE);
        if (NAMED(has_nan)(highest)) {
            NAMED(store)(row + i * ITEMSIZE, highest);
        }
    }
#else
    (void)row, (void)ranked, (void)reduction;
#endif
}

static void NAMED(middles)(Ranked *ranked, const char *src, const Reduction *reduction)
{
    NAMED(rank)(ranked, src, reduction);
    NAMED(pass_on_nans)(ranked->lower, ranked, reduction);
    NAMED(pass_on_nans)(ranked->upper, ranked, reduction);
}

/* NumPy takes the mean before it looks for NaNs, so the mean's warnings show even then. */
static void NAMED(median)(char *results, const char *src, const Reduction *reduction)
{
    const ptrdiff_t length = reduction->tile.along.count;
    const ptrdiff_t count = reduction->tile.groups.count * reduction->tile.lanes.count;
    Reduce *const mean = TIERED(mean)[NUMBER];
    if (length == 0) {
        mean(results, src, reduction);
        return;
    }
    Ranked ranked;
    NAMED(rank)(&ranked, src, reduction);
    if (reduction->progress->stopped) {
        return;
    }
    const Tile middles = {ONCE, {count, 0, ITEMSIZE}, {2 - length % 2, 0, offsetof(Ranked, upper)}};
    mean(results, (const char *)&ranked,
         &(Reduction){middles, SUM_SEQUENTIAL, NULL, reduction->progress});
    NAMED(pass_on_nans)(results, &ranked, reduction);
}
