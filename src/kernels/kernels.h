/* The inner loops, as one table of functions for each SIMD tier. No pointer need be aligned. A cell
   is the bytes that a copy moves together: an element, or several that are contiguous in both
   arrays. */
#pragma once

#include "base/layout.h"
#include "base/progress.h"
#include "base/tuning.h"
#include "kernels/elementwise/elementwise.h"

#include <stdalign.h>

enum {
    /* The size of a kernel's buffer on the stack, for numbers that it converts or rearranges. */
    BUFFER_BYTES = 16 << 10,
    /* This many independent sums hide the latency of an addition. */
    CHAINS = 4,
};

/* ---- Moving bytes ---- */

/* Copies `cell` bytes at each point of the nest, in any order. A source stride of 0 fills. */
typedef void Copy(char *dst, const char *src, const Nest *nest, ptrdiff_t cell);

enum { MOST_LISTED_CELLS = 48 };

typedef struct {
    ptrdiff_t cell, count;
    ptrdiff_t offsets[MOST_LISTED_CELLS];
} CellList;

/* Copies the listed cells to consecutive places. An offset from `src` may lead into another
   array. */
typedef void Gather(char *dst, const char *src, const CellList *list);

/* Copies as many leading cells of each inner loop as shuffles can, and fills the gap after each
   with `value`. Returns their number, which may be 0. */
typedef ptrdiff_t ShuffleCells(char *dst, const char *src, const Nest *nest, ptrdiff_t cell,
                               const char *value, ptrdiff_t itemsize);

enum {
    SHUFFLE_BYTES = 16,
    MASK_ZERO = 0x80,        /* in a shuffle mask, it gives a zero byte */
    MAX_MAPPED_BYTES = 1024, /* the most bytes that one program writes */
    MAX_LOADS = 256,
    MOST_HELD_SHUFFLES = 4, /* a program of this many shuffles stays in registers */
    /* A load may run on into the next row, if that is so near that no unmapped page lies between.
     */
    FARTHEST_PACKED_STRIDE = SMALLEST_PAGE / 4,
    /* Contiguous source lines of this many bytes are transposed in vectors, which load 16. */
    SHORTEST_TRANSPOSED_LINE = 5,
};

/* A load and its shuffle mask: byte i is src[from + mask[i]], or 0 for MASK_ZERO. */
typedef struct {
    uint8_t mask[SHUFFLE_BYTES];
    ptrdiff_t from;
} MaskedLoad;

/* A store of 16 bytes: `fill`, or-ed with the program's next `load_count` loads. */
typedef struct {
    uint8_t fill[SHUFFLE_BYTES];
    ptrdiff_t to;
    int load_count;
} Shuffle;

/* A program writes `packed` rows at once, by shuffles and by a plain copy of one contiguous
   body. */
typedef struct {
    int count, load_count;
    int most_loads;  /* of one shuffle */
    bool prefetches; /* the rows are unlikely to be in a near cache */
    ptrdiff_t packed;
    ptrdiff_t body_from, body_to;
    ptrdiff_t body_bytes; /* 0, or at least SHUFFLE_BYTES */
    Shuffle shuffles[MAX_MAPPED_BYTES / SHUFFLE_BYTES];
    MaskedLoad loads[MAX_LOADS];
} RowProgram;

#define NO_LAST_LOAD PTRDIFF_MAX

/* Adds the shuffles for a map of at least 16 bytes. Returns false if the program would then have
   more than `most_loads`. No load starts beyond `last_load`. If that is NO_LAST_LOAD, it is set,
   where possible, so that the loads stay among the map's own bytes. */
struct ByteMap;
typedef bool CompileShuffles(RowProgram *program, const struct ByteMap *map, ptrdiff_t *last_load,
                             ptrdiff_t most_loads);

/* Runs a program on each row of each plane. There must be at least as many rows as the program
   packs. */
typedef void RunProgram(char *dst, const char *src, const Loop *planes, const Loop *rows,
                        const RowProgram *program);

enum { WIDEST_LISTED_CELL = 8, MOST_LISTED = 256 };

/* A transposition by offsets: cell j of the line at from[i] in the source becomes cell i of the row
   at to[j] in the result. Rows have at least 16 bytes, and lines 8. */
typedef struct {
    ptrdiff_t cell; /* a power of two, up to WIDEST_LISTED_CELL */
    ptrdiff_t row_cells, line_cells;
    ptrdiff_t from[MOST_LISTED], to[MOST_LISTED];
} Listed;

typedef void TransposeListed(char *dst, const char *src, const Listed *listed);

/* Groups of `count` dense cells, each of `length` elements. When they are transposed, element i of
   every cell lies in row number rows[i]. In a row each group fills whole vectors, repeating some
   cells if need be. */
typedef struct {
    Loop groups;
    ptrdiff_t count, length;
    ptrdiff_t itemsize; /* a power of two, up to 16 */
    const uint16_t *rows;
    ptrdiff_t row_stride;
} Cells;

typedef void TransposeCells(char *dst, const char *src, const Cells *cells);

/* ---- Arithmetic ---- */

typedef enum {
    NUMBER_BOOL,
    NUMBER_INT8,
    NUMBER_UINT8,
    NUMBER_INT16,
    NUMBER_UINT16,
    NUMBER_INT32,
    NUMBER_UINT32,
    NUMBER_INT64,
    NUMBER_UINT64,
    NUMBER_FLOAT16,
    NUMBER_FLOAT32,
    NUMBER_FLOAT64,
    NUMBER_LONGDOUBLE,
    NUMBER_COMPLEX64,
    NUMBER_COMPLEX128,
    NUMBER_CLONGDOUBLE,
    NUMBER_COUNT,
    NOT_A_NUMBER = NUMBER_COUNT,
} Number;

static inline ptrdiff_t number_size(Number number)
{
    enum { LONG = sizeof(long double) };
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, LONG, 8, 16, 2 * LONG};
    return sizes[number];
}

/* How numbers are stored. */
typedef struct {
    Number number;
    bool is_swapped; /* not in native byte order */
} Format;

static inline Format native(Number number)
{
    return (Format){number, false};
}

/* Converts the number at each point of the nest, in one pass and with scratch only on the stack.
   Reals are rounded to nearest, or down to become integers. A complex number stays complex, and
   integers reach a float or a half by way of a double. `dst` may be `src`, for the same number. */
typedef void ConvertNumbers(char *dst, Format to, const char *src, Format from, const Nest *nest);

/* Adds or multiplies into `dst`, as NumPy does, for any number but a bool. `src` is in native byte
   order, and apart from `dst`. At most one loop may stay on one element of `dst`. */
typedef void Combine(char *dst, Format format, const char *src, const Nest *nest);

/* dst += terms * weights in one pass, rounded twice. All three are native floats or doubles. Both
   nests have the same loops over `dst`, and rows that are contiguous on both sides. */
typedef void AddProducts(char *dst, Number number, const char *terms, const Nest *term_loops,
                         const char *weights, const Nest *weight_loops);

/* A float for each row of a nest. */
typedef struct {
    const char *data;
    ptrdiff_t plane_stride, row_stride;
} RowValues;

/* dst = (float)src * scale + bias, from uint8 or uint16 into dense rows. Four source pixels must
   fit in one 16-byte load. A row must be longer than a vector of floats by twice
   pixels_overreached(). */
typedef void NormalisePixels(char *dst, const char *src, Format format, const Nest *nest,
                             const RowValues *scales, const RowValues *biases);

/* How many pixels beyond its own four a 16-byte load touches. */
static inline ptrdiff_t pixels_overreached(ptrdiff_t size, ptrdiff_t stride)
{
    return (SHUFFLE_BYTES - 1 - (int)size) / (int)magnitude(stride) - 2;
}

/* A lane is a 1-D slice along the axis being padded. A Tile is the loops over some groups of
   lanes. */
typedef struct {
    Loop groups, lanes, along;
} Tile;

/* A buffer of TILE_BYTES holds one element from each lane of a tile. */
enum { MAX_TILE_LANES = 2048, TILE_BYTES = 8192 };

typedef enum {
    STATISTIC_MAXIMUM,
    STATISTIC_MINIMUM,
    STATISTIC_MEAN,
    STATISTIC_MEDIAN,
    STATISTIC_COUNT
} Statistic;

typedef enum { SUM_SEQUENTIAL, SUM_PAIRWISE } SumOrder;

typedef struct {
    Tile tile; /* only the source strides count */
    SumOrder order;
    char *scratch; /* for the median: median_scratch_bytes() */
    Progress *progress;
} Reduction;

/* Writes one element for each lane, densely, group after group. `results` has TILE_BYTES. */
typedef void Reduce(char *results, const char *src, Format format, const Reduction *reduction);

/* The middle and highest elements of each lane, in three dense rows. NaNs rank above all else. */
typedef struct {
    alignas(CACHE_LINE) char lower[TILE_BYTES];
    char upper[TILE_BYTES]; /* of the two middles; only for lanes of even length */
    char highest[TILE_BYTES];
} Ranked;

typedef void Rank(Ranked *ranked, const char *src, Format format, const Reduction *reduction);

enum { MAX_VECTOR_BYTES = 64 };

/* A longer lane is not copied for ranking, since its copy would overflow the second-level cache. */
static inline ptrdiff_t most_ranked_bytes(void)
{
    return 1024 * (ptrdiff_t)MEDIAN_SAMPLES;
}

/* The scratch for a median. Short lanes are ranked side by side in vectors, and long ones one at a
   time. */
static inline ptrdiff_t median_scratch_bytes(ptrdiff_t length, Number number)
{
    const ptrdiff_t side_by_side = smaller(length, LONGEST_MEDIAN_SIDE_BY_SIDE) * MAX_VECTOR_BYTES;
    const ptrdiff_t lane =
        saturating_product(length / MAX_VECTOR_BYTES + 2, number_size(number) * MAX_VECTOR_BYTES);
    const ptrdiff_t sifted = most_ranked_bytes() + SMALLEST_PAGE + MAX_VECTOR_BYTES;
    return larger(side_by_side, smaller(lane, sifted));
}

/* The element that each lane of a tile is reflected about. */
typedef struct {
    const char *data;
    ptrdiff_t group_stride, lane_stride;
} Edges;

/* dst = 2 * edge - src. `dst` may be `src`. */
typedef void OddReflect(char *dst, const char *src, Format format, const Edges *edges,
                        const Tile *tile);

typedef enum {
    PRECISION_HALF,
    PRECISION_SINGLE,
    PRECISION_DOUBLE,
    PRECISION_EXTENDED,
    PRECISION_COUNT,
} Precision;

static inline bool is_complex(Number number)
{
    return number >= NUMBER_COMPLEX64 && number <= NUMBER_CLONGDOUBLE;
}

static inline bool is_integer_number(Number number)
{
    return number > NUMBER_BOOL && number < NUMBER_FLOAT16;
}

static inline bool is_signed_integer(Number number)
{
    return number == NUMBER_INT8 || number == NUMBER_INT16 || number == NUMBER_INT32 ||
           number == NUMBER_INT64;
}

/* The type of each part of a complex number, or else the number itself. */
static inline Number part_of(Number number)
{
    return is_complex(number) ? (Number)(number - NUMBER_COMPLEX64 + NUMBER_FLOAT32) : number;
}

static inline Number complex_of(Number real)
{
    return (Number)(real - NUMBER_FLOAT32 + NUMBER_COMPLEX64);
}

/* The precision that a number is computed in. For booleans and integers that is double. */
static inline Precision precision_of(Number number)
{
    if (number < NUMBER_FLOAT16) {
        return PRECISION_DOUBLE;
    }
    return (Precision)(is_complex(number) ? PRECISION_SINGLE + number - NUMBER_COMPLEX64
                                          : number - NUMBER_FLOAT16);
}

/* Element i of a ramp, from the outside, is factor(i) * slope + end. */
typedef struct {
    Format format; /* of the elements */
    Precision precision;
    const char *end; /* in the ramp's precision; complex if the elements are */
    ptrdiff_t width;
    bool divide_factors;    /* whether the width divides the factors, or else the slopes */
    bool skips_equal_edges; /* an edge that equals the infinite end has a slope of 0, not NaN */
} Ramp;

/* The type of a ramp's terms, which are its slopes and factors. */
static inline Number term_type(const Ramp *ramp)
{
    const Number real = (Number)(NUMBER_FLOAT16 + larger(ramp->precision, PRECISION_SINGLE));
    return is_complex(ramp->format.number) ? complex_of(real) : real;
}

/* Whether RampKernels.outermost serves this ramp. */
static inline bool has_outermost(const Ramp *ramp)
{
    const Number number = ramp->format.number;
    return ramp->precision == PRECISION_DOUBLE && !ramp->skips_equal_edges &&
           (is_integer_number(number) || (ramp->divide_factors && !ramp->format.is_swapped &&
                                          (number == NUMBER_FLOAT32 || number == NUMBER_FLOAT64)));
}

/* The longest period that Products may have. A period above 1 also needs at least
   FEWEST_PERIODIC_COLUMNS columns. */
static inline ptrdiff_t longest_period(Number number, Precision precision)
{
    const bool is_narrow = is_integer_number(number) && number_size(number) <= 2;
    return is_narrow && precision == PRECISION_DOUBLE ? 4 : 1;
}

/* dst[r][c] = rows[r][c % period] * columns[c] + end */
typedef struct {
    const void *rows, *columns;
    ptrdiff_t row_count, column_count;
    ptrdiff_t period; /* divides column_count */
    ptrdiff_t dst_stride;
} Products;

enum { FEWEST_PERIODIC_COLUMNS = 16 };

/* The steps of np.linspace. The source strides of `lanes` lead to the edge elements, whose terms
   must fit in TILE_BYTES. */
typedef struct {
    /* Whether any slope, divided by the width, is zero. */
    bool (*has_flat_lane)(const char *edges, const Nest *lanes, const Ramp *ramp);
    void (*slopes)(void *slopes, const char *edges, const Nest *lanes, const Ramp *ramp);
    void (*factors)(void *factors, ptrdiff_t first, ptrdiff_t step, ptrdiff_t count,
                    const Ramp *ramp);
    void (*products)(char *dst, const Products *products, const Ramp *ramp);
    /* The outermost element of each lane, straight from its edge. */
    void (*outermost)(char *dst, const char *edges, const Nest *lanes, const Ramp *ramp);
} RampKernels;

/* ---- Gradients and filters, on reals of single precision or more ---- */

/* One term of a row's sum: the SHUFFLE_BYTES at `from` in a row of the gradient, shuffled by
   `mask`. */
typedef struct {
    uint8_t mask[SHUFFLE_BYTES];
    ptrdiff_t from;
} Term;

enum { MOST_ROW_TERMS = 4 };

/* A row whose narrow borders all go to the first and the last SHUFFLE_BYTES of its data. */
typedef struct {
    ptrdiff_t data_from, data_bytes;
    int count;
    Term terms[2][MOST_ROW_TERMS]; /* for each of those ends */
} RowSums;

typedef struct {
    /* Adds each row's borders to its data, and stores that or `adds` it. NULL for long double. */
    void (*sum_rows)(char *dst, const char *src, const Loop *planes, const Loop *rows,
                     const RowSums *sums, bool adds);
    /* dst += scale * src, for each real of each cell. A destination stride of 0 sums. */
    void (*accumulate)(char *dst, const char *src, const Nest *nest, ptrdiff_t cell,
                       long double scale);
    long double (*total)(const char *src, const Nest *nest);
    /* In the next two, the tile's source strides are those of `values` and `sums`. Its destination
       strides are those of the rows that hold one number for each lane, except `counts`, which is
       dense. count_ties adds `weight` to a lane's count for each value that equals the selected
       one. */
    void (*count_ties)(int64_t *counts, int weight, const char *values, const Tile *tile,
                       const char *selected);
    /* Adds amount / divisor to the sum of each value that equals the selected one. */
    void (*share)(char *sums, const char *values, const Tile *tile, const char *selected,
                  const char *amounts, const char *divisors);
} AdjointKernels;

/* An element of the result is the sum of weights[i] * src[offsets[i]], with offsets in bytes. */
typedef struct {
    ptrdiff_t count;
    const ptrdiff_t *offsets;
    const void *weights;
} Stencil;

typedef void StencilRows(char *dst, const char *src, const Stencil *stencil, const Loop *rows,
                         ptrdiff_t row_bytes);

typedef struct {
    StencilRows *rows;
    StencilRows *complex_rows; /* for complex weights */
} StencilKernels;

/* ---- The table ---- */

typedef struct {
    const char *tier;
    ptrdiff_t vector_bytes;
    Copy *copy;
    Copy *copy_streaming; /* bypasses the cache; call finish_streaming afterwards */
    void (*finish_streaming)(void);
    TransposeListed *transpose_listed;
    Gather *gather;
    ShuffleCells *shuffle_cells;
    CompileShuffles *compile_program;
    RunProgram *run_program; /* NULL in a tier that cannot shuffle bytes */
    ConvertNumbers *convert;
    ConvertNumbers *cast; /* as astype; a complex number becomes complex or a bool */
    Combine *add, *multiply;
    AddProducts *add_products;
    NormalisePixels *normalise; /* NULL in a tier that cannot shuffle bytes */
    TransposeCells *to_rows, *to_cells;
    Reduce *reduce[STATISTIC_COUNT];
    Rank *middles;
    OddReflect *odd;
    const RampKernels *ramp;
    const ChainKernels *chains;
    const ElementwiseKernels *elementwise;
    /* These two are indexed by Precision. */
    const AdjointKernels *adjoint;
    const StencilKernels *stencil;
} Kernels;
