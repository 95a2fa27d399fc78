/* A chain keeps a running value in vector registers, and each of its links updates that. There are
   links only where IEEE 754 or integer arithmetic fixes every bit of the result. */
#pragma once

#include "base/compiler.h"

typedef enum {
    LINK_NONE,
    /* These take an operand, which is an array. Add LINK_SCALAR if it is one number. */
    LINK_LOAD,
    LINK_ADD,
    LINK_SUBTRACT,
    LINK_SUBTRACT_FROM,
    LINK_MULTIPLY,
    LINK_DIVIDE, /* floats only, as is the next */
    LINK_DIVIDE_INTO,
    LINK_AND, /* integers only, as are the next two */
    LINK_OR,
    LINK_XOR,
    LINK_MAXIMUM, /* unsigned integers only, as is the next */
    LINK_MINIMUM,
    LINK_EQUAL, /* these give booleans, so they are for bytes only, which they take as unsigned */
    LINK_NOT_EQUAL,
    LINK_LESS,
    LINK_LESS_EQUAL,
    LINK_GREATER,
    LINK_GREATER_EQUAL,
    LINK_BOTH,
    LINK_EITHER,
    LINK_SCALAR = LINK_EITHER,
    /* These take an array. Its product with the link's scalar is rounded before it is added. */
    LINK_STORE = 2 * LINK_SCALAR + 1,
    LINK_ADD_SCALED,
    LINK_SUBTRACT_SCALED,
    /* These take nothing. */
    LINK_SQUARE,
    LINK_NEGATE,
    LINK_ABSOLUTE, /* floats only, as is the next */
    LINK_SQUARE_ROOT,
    LINK_TRUTH, /* bytes only */
} Opcode;

/* Where a value lies during one block. The strides go along a row, to the next row, and to the next
   plane. */
typedef struct {
    char *data;
    ptrdiff_t strides[3];
    bool is_cold; /* it is probably not in the nearer caches */
} BlockView;

typedef struct {
    int opcode;
    int view; /* its array's number in the chain's views, or NO_VIEW */
    const char *scalar;
} Link;

enum { NO_VIEW = -1, MOST_LINKS = 144 };

/* A view is dense along its rows. Or its strides are all 0, and it is room for one strip of
   vectors, which a later link loads while it is still in the cache.

   The first link is a load and the last a store. A row holds at least one vector. Some elements are
   computed twice, so a link must not store to rows that an earlier link reads. */
typedef struct {
    const Link *links;
    int count;
    const BlockView *views;
    ptrdiff_t planes, rows, row_bytes;
    bool prefetches; /* some view may be cold */
} Chain;

typedef void RunChain(const Chain *chain);

/* The arrays are indexed by the base-2 logarithm of the element's size. */
typedef struct {
    RunChain *integers[4];
    RunChain *floats[4]; /* for 4 and 8 bytes */
} ChainKernels;
