#include "kernels/tiered.h"

#include "base/tuning.h"

#include <string.h>

/* Eight vectors amortise the dispatch of a link, and leave registers for its operand. */
enum { STRIP_VECTORS = 8, STRIP_BYTES = STRIP_VECTORS * VECTOR_BYTES };

/* A link, for one plane. Each instruction spent on finding an operand shows in the time. */
typedef struct {
    int opcode;
    const char *scalar;
    char *data;
    ptrdiff_t row_stride;
    ptrdiff_t offset_mask; /* no bits for the room of one strip, and else all */
} Step;

static ALWAYS_INLINE void list_steps(Step *steps, const Chain *chain, ptrdiff_t plane)
{
    for (int i = 0; i < chain->count; i++) {
        const Link *link = &chain->links[i];
        steps[i].opcode = link->opcode;
        steps[i].scalar = link->scalar;
        if (link->view != NO_VIEW) {
            const BlockView *view = &chain->views[link->view];
            steps[i].data = view->data + plane * view->strides[2];
            steps[i].row_stride = view->strides[1];
            steps[i].offset_mask = view->strides[0] ? -1 : 0;
        }
    }
}

/* A piece of a row. Its first half of vectors starts with it, and the second half ends with it, so
   the halves overlap where the piece is short. */
typedef struct {
    ptrdiff_t row, offset, bytes;
} Strip;

static ALWAYS_INLINE char *start_of(Strip strip, const Step *step)
{
    return step->data + strip.row * step->row_stride + (strip.offset & step->offset_mask);
}

/* The steps whose arrays are prefetched. A strip has too many instructions for the processor to
   look far enough ahead by itself. */
enum { MOST_STREAMS = 8 };
typedef struct {
    int count;
    const Step *steps[MOST_STREAMS];
} Streams;

/* Of several shifts of one array, only the foremost is prefetched. */
static void add_stream(Streams *streams, const Step *step)
{
    for (int i = 0; i < streams->count; i++) {
        const ptrdiff_t lead =
            (ptrdiff_t)((uintptr_t)step->data - (uintptr_t)streams->steps[i]->data);
        if (magnitude(lead) < L2_BLOCK_BYTES / 2) {
            streams->steps[i] = lead > 0 ? step : streams->steps[i];
            return;
        }
    }
    if (streams->count < MOST_STREAMS) {
        streams->steps[streams->count++] = step;
    }
}

static void list_streams(Streams *streams, const Step *steps, const Chain *chain)
{
    streams->count = 0;
    for (int i = 0; i < chain->count && chain->prefetches; i++) {
        if (chain->links[i].view != NO_VIEW && chain->views[chain->links[i].view].is_cold) {
            add_stream(streams, &steps[i]);
        }
    }
}

static ALWAYS_INLINE void prefetch_streams(const Streams *streams, Strip strip)
{
    for (int i = 0; i < streams->count; i++) {
        const char *data = start_of(strip, streams->steps[i]);
        for (int line = 0; line < STRIP_BYTES; line += CACHE_LINE) {
            PREFETCH_NEARBY(data, SMALLEST_PAGE + line);
        }
    }
}

static ALWAYS_INLINE ptrdiff_t vector_offset(Strip strip, int index, int count)
{
    return index < count / 2 ? (ptrdiff_t)index * VECTOR_BYTES
                             : strip.bytes - (ptrdiff_t)(count - index) * VECTOR_BYTES;
}

/* These serve run_strip, and use its variables. In an expression, `value[i]` is the running value
   and `other` is the operand. */
#define EACH_VECTOR(statement)                                                                     \
    UNROLLED                                                                                       \
    for (int i = 0; i < count; i++) {                                                              \
        statement;                                                                                 \
    }
#define OPERAND (*(Vector *)(data + vector_offset(strip, i, count)))
#define ARRAY_CASE(opcode, statement)                                                              \
    case opcode: {                                                                                 \
        char *data = start_of(strip, step);                                                        \
        EACH_VECTOR(statement);                                                                    \
        break;                                                                                     \
    }
#define BINARY_CASES(opcode, expression)                                                           \
    ARRAY_CASE(opcode, const Vector other = OPERAND; value[i] = (expression))                      \
    case (opcode) + LINK_SCALAR: {                                                                 \
        const Vector other = repeated(step->scalar);                                               \
        EACH_VECTOR(value[i] = (expression));                                                      \
        break;                                                                                     \
    }
#define SCALED_CASE(opcode, expression)                                                            \
    case opcode: {                                                                                 \
        const Vector factor = repeated(step->scalar);                                              \
        char *data = start_of(strip, step);                                                        \
        EACH_VECTOR(const Vector product = factor * OPERAND; value[i] = (expression));             \
        break;                                                                                     \
    }
#define UNARY_CASE(opcode, expression)                                                             \
    case opcode:                                                                                   \
        EACH_VECTOR(value[i] = (expression));                                                      \
        break;
/* A comparison of vectors sets all the bits of a lane. */
#define BOOLEANS(mask) ((Vector)(mask) & 1)
/* Inverting the top bit turns unsigned order into signed, and back. */
#define TOP_INVERTED(vector) ((Vector)(vector) ^ (BITS) ~((BITS) - 1 >> 1))
#define AS_UNSIGNED(extreme, a, b)                                                                 \
    TOP_INVERTED(extreme((Bytes)TOP_INVERTED(a), (Bytes)TOP_INVERTED(b), sizeof(ELEMENT)))

#define ELEMENT uint8_t
#define BITS uint8_t
#define HAS_BOOLEANS
#include "kernels/elementwise/chain.inc"
#define ELEMENT uint16_t
#define BITS uint16_t
#include "kernels/elementwise/chain.inc"
#define ELEMENT uint32_t
#define BITS uint32_t
#include "kernels/elementwise/chain.inc"
#define ELEMENT uint64_t
#define BITS uint64_t
#include "kernels/elementwise/chain.inc"
#define ELEMENT float
#define BITS uint32_t
#define IS_FLOAT
#include "kernels/elementwise/chain.inc"
#define ELEMENT double
#define BITS uint64_t
#define IS_FLOAT
#include "kernels/elementwise/chain.inc"

const ChainKernels chain_kernels = {
    .integers = {run_chain_uint8_t, run_chain_uint16_t, run_chain_uint32_t, run_chain_uint64_t},
    .floats = {NULL, NULL, run_chain_float, run_chain_double},
};
