/* Inverting some bits turns a minimum into a maximum, and unsigned order into signed. So most
   types share the loops for the maximum of signed integers. */
#include "kernels/tiered.h"

#include "kernels/reduce/comparing.h"
#include "kernels/reduce/loops.h"

#define SIGNS_OF(size) (UINT64_MAX / (UINT64_MAX >> (64 - 8 * (size))) << (8 * (size) - 1))
#define INFINITIES_OF(size) ((size) == 4 ? 0x7f8000007f800000U : 0x7ff0000000000000U)
#define MINUS_INFINITIES_OF(size) (SIGNS_OF(size) | INFINITIES_OF(size))

/* ---- Integers, and halves as integers ---- */

#define DEFINE_INTEGER_MAXIMUM(size)                                                               \
    static inline Bytes max_of_##size(Bytes a, Bytes b)                                            \
    {                                                                                              \
        return max_integers(a, b, size);                                                           \
    }                                                                                              \
    DEFINE_REDUCER(maximum_##size, size, size, SIGNS_OF(size), true, flipped, max_of_##size)

DEFINE_INTEGER_MAXIMUM(1)
DEFINE_INTEGER_MAXIMUM(2)
DEFINE_INTEGER_MAXIMUM(4)
DEFINE_INTEGER_MAXIMUM(8)

enum { HALF_NANS = HALF_SIGN - 1 - HALF_INFINITY }; /* of each sign */

static inline Uint16s invert_negatives(Uint16s halves)
{
    return halves ^ (Uint16s)((Int16s)halves >> 15) >> 1;
}

/* Maps halves to integers in the same order. The negative NaNs wrap round to join the others on
   top. */
static inline Bytes half_keys(Bytes halves, Bytes flip)
{
    return (Bytes)(invert_negatives((Uint16s)(halves ^ flip)) - HALF_NANS);
}

DEFINE_REDUCER(maximum_half, 2, 2, SIGNS_OF(2), true, half_keys, max_of_2)

/* ---- Reals and complex numbers ---- */

/* Gives all ones, which is a NaN too, in each element that is a NaN. */
static ALWAYS_INLINE Bytes nans_of(Bytes a, ptrdiff_t size)
{
    /* NOLINTNEXTLINE(misc-redundant-expression) */
    return size == 4 ? (Bytes)((Floats)a != (Floats)a) : (Bytes)((Doubles)a != (Doubles)a);
}

/* The greater complex number. A part that has met a NaN stays a NaN, and the other part is then
   arbitrary. */
static ALWAYS_INLINE Bytes max_complex(Bytes a, Bytes b, ptrdiff_t part)
{
    const Uint64s real_parts =
        part == 4 ? (Uint64s)broadcast(load_uint64((uint32_t[]){UINT32_MAX, 0}), 8)
                  : (Uint64s)load_segments((const char *)(uint64_t[]){UINT64_MAX, 0}, 0);
    const Bytes above = greater_reals(b, a, part);
    const Bytes below = greater_reals(a, b, part);
    const Bytes wins = (above | (~below & swap_pairs(above, part))) & (Bytes)real_parts;
    const Bytes differs = above | below | swap_pairs(above | below, part);
    /* Equal numbers can differ in the signs of zeros, and then the positive ones win. */
    const Bytes greater = select_bytes(wins | swap_pairs(wins, part), b, a) & (b | differs);
    return greater | nans_of(a, part) | nans_of(b, part);
}

/* Of two zeros, the maximum is the positive one. Otherwise the width of a vector would decide. */
static ALWAYS_INLINE Bytes max_with_sign(Bytes a, Bytes b, ptrdiff_t size)
{
    return max_reals(a, b, size) & (a | ~broadcast(SIGNS_OF(size), 8));
}

static ALWAYS_INLINE Bytes min_with_sign(Bytes a, Bytes b, ptrdiff_t size)
{
    return min_reals(a, b, size) | (a & broadcast(SIGNS_OF(size), 8));
}

#define DEFINE_REAL_EXTREME(name, extreme, size, identity)                                         \
    static inline Bytes join_##name(Bytes a, Bytes b)                                              \
    {                                                                                              \
        return extreme(a, b, size) | nans_of(a, size); /* it keeps a NaN of b itself */            \
    }                                                                                              \
    DEFINE_REDUCER(name, size, size, identity, true, unchanged, join_##name)

#define DEFINE_COMPLEX_MAXIMUM(name, part)                                                         \
    static inline Bytes join_##name(Bytes a, Bytes b)                                              \
    {                                                                                              \
        return max_complex(a, b, part);                                                            \
    }                                                                                              \
    DEFINE_REDUCER(name, (ptrdiff_t)2 * (part), (ptrdiff_t)2 * (part), MINUS_INFINITIES_OF(part),  \
                   true, flipped, join_##name)

DEFINE_REAL_EXTREME(maximum_float, max_with_sign, 4, MINUS_INFINITIES_OF(4))
DEFINE_REAL_EXTREME(minimum_float, min_with_sign, 4, INFINITIES_OF(4))
DEFINE_REAL_EXTREME(maximum_double, max_with_sign, 8, MINUS_INFINITIES_OF(8))
DEFINE_REAL_EXTREME(minimum_double, min_with_sign, 8, INFINITIES_OF(8))
DEFINE_COMPLEX_MAXIMUM(maximum_complex64, 4)
DEFINE_COMPLEX_MAXIMUM(maximum_complex128, 8)

/* NumPy's own rule, by which the first number with a NaN in it wins. It serves long doubles, and
   complex numbers that turn out to have NaNs. Any flip means the minimum. */
static void extremes_in_order(char *totals, const char *src, const Tile *tile, const Totalling *job)
{
    const Number number = job->number;
    const Loop along = tile->along;
    for (ptrdiff_t group = 0; group < tile->groups.count; group++) {
        for (ptrdiff_t lane = 0; lane < tile->lanes.count; lane++, totals += number_size(number)) {
            const char *start =
                src + group * tile->groups.src_stride + lane * tile->lanes.src_stride;
            const char *best = job->resumes ? totals : start;
            bool is_nan = has_nan(best, number);
            for (ptrdiff_t i = 0; i < along.count && !is_nan; i++) {
                const char *x = start + i * along.src_stride;
                is_nan = has_nan(x, number);
                if (is_nan || (job->flip ? is_less(x, best, number) : is_less(best, x, number))) {
                    best = x;
                }
                if (i % ITEMS_PER_CALL == 0 &&
                    stop_after(job->progress, ITEMS_PER_CALL * (ptrdiff_t)ARITHMETIC_WORK)) {
                    return;
                }
            }
            memmove(totals, best, (size_t)number_size(number));
        }
    }
}

/* ---- From totals to results ---- */

static const Reducer *reducer_for(Number number, bool is_minimum)
{
    switch (number) {
    case NUMBER_FLOAT16:
        return &maximum_half;
    case NUMBER_FLOAT32:
        return is_minimum ? &minimum_float : &maximum_float;
    case NUMBER_FLOAT64:
        return is_minimum ? &minimum_double : &maximum_double;
    case NUMBER_COMPLEX64:
        return &maximum_complex64;
    case NUMBER_COMPLEX128:
        return &maximum_complex128;
    default:
        return number_size(number) == 1   ? &maximum_1
               : number_size(number) == 2 ? &maximum_2
               : number_size(number) == 4 ? &maximum_4
                                          : &maximum_8;
    }
}

static uint64_t flip_for(Number number, bool is_minimum)
{
    const ptrdiff_t size = number_size(part_of(number));
    const uint64_t signs = size == 1   ? SIGNS_OF(1)
                           : size == 2 ? SIGNS_OF(2)
                           : size == 4 ? SIGNS_OF(4)
                                       : SIGNS_OF(8);
    if (number < NUMBER_FLOAT16) {
        return (is_signed_integer(number) ? 0 : signs) ^ (is_minimum ? UINT64_MAX : 0);
    }
    return is_minimum && (number == NUMBER_FLOAT16 || is_complex(number)) ? signs : 0;
}

/* Undoes the bit flips of the loops, in whole vectors. Returns whether a complex total has a
   NaN. */
static bool restore(char *totals, ptrdiff_t bytes, Number number, Bytes flip)
{
    Bytes nans = {0};
    for (ptrdiff_t i = 0; i < bytes; i += VECTOR_BYTES) {
        Bytes total = load_bytes(totals + i);
        if (number == NUMBER_FLOAT16) {
            total = (Bytes)invert_negatives((Uint16s)total + HALF_NANS);
        } else if (is_complex(number)) {
            nans |= nans_of(total, number_size(part_of(number)));
        }
        total ^= flip;
        store_bytes(totals + i, number == NUMBER_BOOL ? (Bytes)(total != 0) & 1 : total);
    }
    return any_bit_set(nans);
}

static void reduce_to_extreme(char *results, const char *src, Format format,
                              const Reduction *reduction, bool is_minimum)
{
    const Number number = format.number;
    const Tile *tile = &reduction->tile;
    const ptrdiff_t count = tile->groups.count * tile->lanes.count;
    const ptrdiff_t bytes = count * number_size(number);
    const bool was_valid = number > NUMBER_FLOAT16 && begin_comparing();
    Totalling job = {NULL, format, number, 0, false, reduction->progress};
    bool needs_order = part_of(number) == NUMBER_LONGDOUBLE;
    if (!needs_order) {
        job.reducer = reducer_for(number, is_minimum);
        job.flip = flip_for(number, is_minimum);
        if (bytes < TILE_BYTES) {
            store_bytes(results + (bytes & -VECTOR_BYTES), (Bytes){0});
        }
        reduce_lanes(results, src, tile, &job);
        if ((job.flip || number == NUMBER_BOOL || number == NUMBER_FLOAT16 || is_complex(number)) &&
            !job.progress->stopped) {
            needs_order = restore(results, bytes, number, broadcast(job.flip, 8));
        }
    }
    if (needs_order) {
        job.reducer = &(Reducer){.total_size = number_size(number), .scattered = extremes_in_order};
        job.flip = is_minimum;
        reduce_lanes(results, src, tile, &job);
    }
    end_comparing(was_valid);
    if (format.is_swapped) {
        convert_row(results, format, results, native(number), count);
    }
}

void reduce_to_maximum(char *results, const char *src, Format format, const Reduction *reduction)
{
    reduce_to_extreme(results, src, format, reduction, false);
}

void reduce_to_minimum(char *results, const char *src, Format format, const Reduction *reduction)
{
    reduce_to_extreme(results, src, format, reduction, true);
}
