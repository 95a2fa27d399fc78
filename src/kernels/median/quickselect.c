#include "kernels/median/quickselect.h"

#include "kernels/median/gather.h"
#include "kernels/reduce/comparing.h"

#include <stdlib.h>

/* NumPy's sort order has the NaNs last, and those with a NaN for their real part last of all. */
static ALWAYS_INLINE int nan_rank(const char *x, Number number)
{
    return 2 * has_nan(x, part_of(number)) + has_nan(last_part(x, number), part_of(number));
}

static ALWAYS_INLINE bool precedes(const char *a, const char *b, Number number)
{
    const int difference = nan_rank(a, number) - nan_rank(b, number);
    return difference != 0 ? difference < 0 : is_less(a, b, number);
}

typedef int Compare(const void *a, const void *b);

/* Moves the element of the given rank into its sorted place, with none greater before it. */
static ALWAYS_INLINE void quickselect(char *lane, ptrdiff_t length, ptrdiff_t rank, Number number,
                                      Compare *compare, Progress *progress)
{
    const ptrdiff_t size = number_size(number);
    ptrdiff_t low = 0;
    ptrdiff_t high = length - 1;
    uint64_t random = (uint64_t)length;
    /* Pivots are scattered. Data crafted against them uses up the budget and is sorted. */
    for (ptrdiff_t budget = 16 * length; low < high; budget -= high - low) {
        if (budget < 0) {
            qsort(lane + low * size, (size_t)(high - low + 1), (size_t)size, compare);
            return;
        }
        random = random * 6364136223846793005U + 1442695040888963407U;
        const ptrdiff_t chosen = low + (ptrdiff_t)((random >> 16) % (uint64_t)(high - low + 1));
        char pivot[2 * sizeof(extended)];
        memcpy(pivot, lane + chosen * size, (size_t)size);
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (precedes(lane + i * size, pivot, number)) {
                i++;
            }
            while (precedes(pivot, lane + j * size, number)) {
                j--;
            }
            if (i <= j) {
                char held[sizeof pivot];
                memcpy(held, lane + i * size, (size_t)size);
                memmove(lane + i++ * size, lane + j * size, (size_t)size);
                memcpy(lane + j-- * size, held, (size_t)size);
            }
            if (stop_after(progress, KERNEL_CALL_WORK)) {
                return;
            }
        }
        low = rank > j ? larger(i, low) : low;
        high = rank < i ? smaller(j, high) : high;
    }
}

static ALWAYS_INLINE const char *greatest(const char *lane, ptrdiff_t length, Number number)
{
    const char *best = lane;
    for (ptrdiff_t i = 1; i < length; i++) {
        const char *x = lane + i * number_size(number);
        best = precedes(best, x, number) ? x : best;
    }
    return best;
}

static ALWAYS_INLINE void rank_lane(Ranked *ranked, const Reduction *reduction, ptrdiff_t index,
                                    Number number, Compare *compare)
{
    const ptrdiff_t size = number_size(number);
    const ptrdiff_t length = reduction->tile.along.count;
    const ptrdiff_t half = length / 2;
    const char *lane = reduction->scratch;
    const char *middle = lane + half * size;
    quickselect(reduction->scratch, length, half, number, compare, reduction->progress);
    memcpy(ranked->upper + index * size, middle, (size_t)size);
    memcpy(ranked->lower + index * size, length % 2 ? middle : greatest(lane, half, number),
           (size_t)size);
    memcpy(ranked->highest + index * size, greatest(middle, length - half, number), (size_t)size);
}

#define DEFINE_RANK(name, number)                                                                  \
    static int compare_##name(const void *a, const void *b)                                        \
    {                                                                                              \
        return precedes(b, a, number) - precedes(a, b, number);                                    \
    }                                                                                              \
    static void rank_##name(Ranked *ranked, const Reduction *reduction, ptrdiff_t index)           \
    {                                                                                              \
        rank_lane(ranked, reduction, index, number, compare_##name);                               \
    }

DEFINE_RANK(extended, NUMBER_LONGDOUBLE)
DEFINE_RANK(complex64, NUMBER_COMPLEX64)
DEFINE_RANK(complex128, NUMBER_COMPLEX128)
DEFINE_RANK(complex_extended, NUMBER_CLONGDOUBLE)

void rank_by_quickselect(Ranked *ranked, const char *src, Format format, const Reduction *reduction,
                         ptrdiff_t index)
{
    static void (*const rank[])(Ranked *, const Reduction *, ptrdiff_t) = {
        rank_extended, rank_complex64, rank_complex128, rank_complex_extended};
    if (gather_lane(src, format, reduction, index)) {
        rank[format.number - NUMBER_LONGDOUBLE](ranked, reduction, index);
    }
}
