/* Ranks elements that have no integer key: complex numbers and long doubles. */

/* NumPy's sort order: NaNs last, and complex numbers by real part, then imaginary. */
static ALWAYS_INLINE bool NAMED(precedes)(ELEMENT a, ELEMENT b)
{
#if KIND == KIND_COMPLEX
    const int a_nans = (isnan(a.re) ? 2 : 0) + (isnan(a.im) ? 1 : 0);
    const int b_nans = (isnan(b.re) ? 2 : 0) + (isnan(b.im) ? 1 : 0);
    if (a_nans != b_nans) {
        return a_nans < b_nans;
    }
    return islessgreater(a.re, b.re) ? isless(a.re, b.re) : isless(a.im, b.im);
#else
    return isless(a, b) || (isnan(b) && !isnan(a));
#endif
}

static int NAMED(compare)(const void *a, const void *b)
{
    const ELEMENT x = *(const ELEMENT *)a;
    const ELEMENT y = *(const ELEMENT *)b;
    return NAMED(precedes)(y, x) - NAMED(precedes)(x, y);
}

/* Moves the element of the given rank into its sorted place, with none greater before it. */
static void NAMED(quickselect)(ELEMENT *lane, ptrdiff_t length, ptrdiff_t rank, Progress *progress)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = length - 1;
    uint64_t random = (uint64_t)length;
    /* Pivots are scattered. Data crafted against them uses up the budget and is sorted. */
    for (ptrdiff_t budget = 16 * length; low < high; budget -= high - low) {
        if (budget < 0) {
            qsort(lane + low, (size_t)(high - low + 1), sizeof *lane, NAMED(compare));
            return;
        }
        random = random * 6364136223846793005U + 1442695040888963407U;
        const ELEMENT pivot = lane[low + (ptrdiff_t)((random >> 16) % (uint64_t)(high - low + 1))];
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (NAMED(precedes)(lane[i], pivot)) {
                i++;
            }
            while (NAMED(precedes)(pivot, lane[j])) {
                j--;
            }
            if (i <= j) {
                const ELEMENT held = lane[i];
                lane[i++] = lane[j];
                lane[j--] = held;
            }
            if (stop_after(progress, 256)) {
                return;
            }
        }
        low = rank > j ? larger(i, low) : low;
        high = rank < i ? smaller(j, high) : high;
    }
}

static ELEMENT NAMED(greatest)(const ELEMENT *lane, ptrdiff_t length)
{
    ELEMENT greatest = lane[0];
    for (ptrdiff_t i = 1; i < length; i++) {
        greatest = NAMED(precedes)(greatest, lane[i]) ? lane[i] : greatest;
    }
    return greatest;
}

static NEVER_INLINE void NAMED(rank_lanes)(Ranked *ranked, const char *src,
                                           const Reduction *reduction)
{
    const Tile *tile = &reduction->tile;
    const ptrdiff_t length = tile->along.count;
    const ptrdiff_t middle = length / 2;
    ELEMENT *lane = (ELEMENT *)reduction->scratch;
    for (ptrdiff_t i = 0; i < tile->groups.count * tile->lanes.count; i++) {
        if (!gather_lane(reduction->scratch, src, reduction, i, ITEMSIZE)) {
            return;
        }
        NAMED(quickselect)(lane, length, middle, reduction->progress);
        NAMED(store)(ranked->upper + i * ITEMSIZE, lane[middle]);
        NAMED(store)(ranked->lower + i * ITEMSIZE,
                     length % 2 ? lane[middle] : NAMED(greatest)(lane, middle));
        NAMED(store)(ranked->highest + i * ITEMSIZE,
                     NAMED(greatest)(lane + middle, length - middle));
    }
}

static void NAMED(rank)(Ranked *ranked, const char *src, const Reduction *reduction)
{
    const bool was_valid = begin_comparing();
    NAMED(rank_lanes)(ranked, src, reduction);
    end_comparing(was_valid);
}
