/* Runs chains on elements of type ELEMENT. BITS is the unsigned type of that size. IS_FLOAT and
   HAS_BOOLEANS are defined for the types that have those links. */

#define Vector JOIN(Vector, ELEMENT)
#define Bits JOIN(Bits, ELEMENT)
#define repeated JOIN(repeated, ELEMENT)
#define run_strip JOIN(run_strip, ELEMENT)

typedef ELEMENT Vector VECTOR_OF(VECTOR_BYTES) ANY_ALIGNMENT;
typedef BITS Bits VECTOR_OF(VECTOR_BYTES);

/* As an integer, since adding a float to zeros would lose the sign of a zero. */
static ALWAYS_INLINE Vector repeated(const char *scalar)
{
    BITS bits;
    memcpy(&bits, scalar, sizeof bits);
    return (Vector)((Bits){0} + bits);
}

/* Takes `count` vectors through the whole chain. */
static ALWAYS_INLINE void run_strip(const Step *steps, const Step *last, Strip strip, int count)
{
    Vector value[STRIP_VECTORS];
    if (steps->opcode == LINK_LOAD) {
        char *data = start_of(strip, steps);
        EACH_VECTOR(value[i] = OPERAND);
    } else {
        EACH_VECTOR(value[i] = repeated(steps->scalar));
    }
    for (const Step *step = steps + 1; step < last; step++) {
        switch (step->opcode) {
            ARRAY_CASE(LINK_STORE, OPERAND = value[i])
            BINARY_CASES(LINK_LOAD, other)
            BINARY_CASES(LINK_ADD, value[i] + other)
            BINARY_CASES(LINK_SUBTRACT, value[i] - other)
            BINARY_CASES(LINK_SUBTRACT_FROM, other - value[i])
            BINARY_CASES(LINK_MULTIPLY, value[i] * other)
            SCALED_CASE(LINK_ADD_SCALED, value[i] + product)
            SCALED_CASE(LINK_SUBTRACT_SCALED, value[i] - product)
            UNARY_CASE(LINK_SQUARE, value[i] * value[i])
            UNARY_CASE(LINK_NEGATE, -value[i])
#ifdef IS_FLOAT
            BINARY_CASES(LINK_DIVIDE, value[i] / other)
            BINARY_CASES(LINK_DIVIDE_INTO, other / value[i])
            UNARY_CASE(LINK_ABSOLUTE, (Vector)((Bits)value[i] & (BITS)-1 >> 1))
            UNARY_CASE(LINK_SQUARE_ROOT, (Vector)square_roots((Bytes)value[i], sizeof(ELEMENT)))
#else
            BINARY_CASES(LINK_AND, value[i] & other)
            BINARY_CASES(LINK_OR, value[i] | other)
            BINARY_CASES(LINK_XOR, value[i] ^ other)
            BINARY_CASES(LINK_MAXIMUM, AS_UNSIGNED(max_integers, value[i], other))
            BINARY_CASES(LINK_MINIMUM, AS_UNSIGNED(min_integers, value[i], other))
#endif
#ifdef HAS_BOOLEANS
            BINARY_CASES(LINK_EQUAL, BOOLEANS(value[i] == other))
            BINARY_CASES(LINK_NOT_EQUAL, BOOLEANS(value[i] != other))
            BINARY_CASES(LINK_LESS, BOOLEANS(value[i] < other))
            BINARY_CASES(LINK_LESS_EQUAL, BOOLEANS(value[i] <= other))
            BINARY_CASES(LINK_GREATER, BOOLEANS(value[i] > other))
            BINARY_CASES(LINK_GREATER_EQUAL, BOOLEANS(value[i] >= other))
            BINARY_CASES(LINK_BOTH, BOOLEANS((value[i] != 0) & (other != 0)))
            BINARY_CASES(LINK_EITHER, BOOLEANS((value[i] | other) != 0))
            UNARY_CASE(LINK_TRUTH, BOOLEANS(value[i] != 0))
#endif
        default:
            __builtin_unreachable();
        }
    }
    char *data = start_of(strip, last);
    EACH_VECTOR(OPERAND = value[i]);
}

static void JOIN(run_chain, ELEMENT)(const Chain *chain)
{
    Step steps[MOST_LINKS];
    Streams streams;
    const Step *last = &steps[chain->count - 1];
    const ptrdiff_t rows = chain->rows;
    const ptrdiff_t rest = chain->row_bytes % STRIP_BYTES;
    const ptrdiff_t whole_bytes = chain->row_bytes - rest;
    const ptrdiff_t part_bytes = larger(rest, VECTOR_BYTES);
    const ptrdiff_t part_offset = chain->row_bytes - part_bytes;
    for (ptrdiff_t plane = 0; plane < chain->planes; plane++) {
        list_steps(steps, chain, plane);
        list_streams(&streams, steps, chain);
        for (ptrdiff_t row = 0; row < rows; row++) {
            for (ptrdiff_t offset = 0; offset < whole_bytes; offset += STRIP_BYTES) {
                const Strip whole = {row, offset, STRIP_BYTES};
                prefetch_streams(&streams, whole);
                run_strip(steps, last, whole, STRIP_VECTORS);
            }
            const Strip part = {row, part_offset, part_bytes};
            if (rest > STRIP_BYTES / 2) {
                run_strip(steps, last, part, STRIP_VECTORS);
            } else if (rest > STRIP_BYTES / 4) {
                run_strip(steps, last, part, STRIP_VECTORS / 2);
            } else if (rest > 0) {
                run_strip(steps, last, part, STRIP_VECTORS / 4);
            }
        }
    }
}

#undef Vector
#undef Bits
#undef repeated
#undef run_strip
#undef ELEMENT
#undef BITS
#undef IS_FLOAT
#undef HAS_BOOLEANS
