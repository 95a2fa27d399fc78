/* A deferred computation is a graph of nodes. A node is a value, so it never changes, and an edge
   carries the indexing: a slice, a flip, a transpose or a broadcast is no node of its own. */
#pragma once

#include "core/plan.h"

enum { MAX_FUSED_AXES = 6, MAX_INPUTS = 3, MAX_FUSED_ITEMSIZE = 16 };

/* No length is 0, and each fits an int32_t. */
typedef struct {
    int ndim;
    ptrdiff_t lengths[MAX_FUSED_AXES];
} Shape;

/* The index `start + step * position[axis]`. If it is fixed, `step` and `axis` are both 0. */
typedef struct {
    ptrdiff_t start;
    int32_t step, axis;
} Index;

/* For each axis of what is read, its index in terms of the reader's position. No two follow the
   same axis, and none follows an axis of length 1. */
typedef struct {
    Index at[MAX_FUSED_AXES];
} IndexMap;

typedef struct {
    struct Node *node;
    IndexMap map;
} Access;

/* Elements in memory. */
typedef struct {
    char *data;
    ptrdiff_t strides[MAX_FUSED_AXES];
} Strided;

typedef struct {
    alignas(MAX_FUSED_ITEMSIZE) char bytes[MAX_FUSED_ITEMSIZE];
} Element;

typedef enum {
    NODE_ARRAY,     /* aligned, and in native byte order */
    NODE_CONSTANT,  /* has no axes */
    NODE_OPERATION, /* elementwise */
    /* Its input, of the node's shape, padded without end. A pad or a roll is a window of it, so
       here alone an index may lie outside the shape. */
    NODE_EXTENSION,
    NODE_UPDATE, /* its first input, with a region replaced by its second */
} NodeKind;

typedef struct {
    UfuncLoop *loop; /* NULL for a cast */
    void *data;
    Opcode opcode;     /* a link that gives the same bits as the loop, or LINK_NONE */
    int watched_flags; /* the floating-point flags that somebody wants to hear of */
} Operation;

typedef struct {
    Mode modes[MAX_FUSED_AXES][2];
    Element constants[MAX_FUSED_AXES][2];
} Borders;

/* A view of a node. The update's second input is indexed by the view's positions. */
typedef struct {
    Shape shape;
    IndexMap map;
} Region;

typedef struct Node {
    union {
        Element constant;
        Operation operation;
        Borders borders;
        Region region;
    };
    NodeKind kind;
    Number number;
    Shape shape;
    int64_t serial; /* above those of its inputs */
    int cost;       /* of computing an element from arrays, in additions */
    int times_computed;
    bool is_reused; /* later passes are expected to need it too */
    int input_count;
    Access inputs[MAX_INPUTS];
    Strided array; /* outside the union, since any node becomes an array once it is stored */
    struct FusedTerm *terms; /* the planner's; otherwise NULL */
} Node;

static inline bool is_pending(const Node *node)
{
    return node->kind >= NODE_OPERATION;
}

static inline ptrdiff_t shape_size(const Shape *shape)
{
    ptrdiff_t size = 1;
    for (int i = 0; i < shape->ndim; i++) {
        size = saturating_product(size, shape->lengths[i]);
    }
    return size;
}

static inline ptrdiff_t node_bytes(const Node *node)
{
    return saturating_product(shape_size(&node->shape), number_size(node->number));
}

static inline bool shapes_are_equal(const Shape *a, const Shape *b)
{
    bool are_equal = a->ndim == b->ndim;
    for (int i = 0; i < a->ndim && are_equal; i++) {
        are_equal = a->lengths[i] == b->lengths[i];
    }
    return are_equal;
}

/* The index that runs along `axis`, which has this length. */
static inline Index index_along(int axis, ptrdiff_t length, ptrdiff_t start, ptrdiff_t step)
{
    return length > 1 ? (Index){start, (int32_t)step, axis} : (Index){start, 0, 0};
}

static inline void set_identity(IndexMap *map, const Shape *shape)
{
    for (int i = 0; i < shape->ndim; i++) {
        map->at[i] = index_along(i, shape->lengths[i], 0, 1);
    }
}

static inline bool indices_are_equal(Index a, Index b)
{
    return a.start == b.start && a.step == b.step && a.axis == b.axis;
}

static inline bool maps_are_equal(const IndexMap *a, const IndexMap *b, int ndim)
{
    for (int i = 0; i < ndim; i++) {
        if (!indices_are_equal(a->at[i], b->at[i])) {
            return false;
        }
    }
    return true;
}

/* Whether a reader of this shape sees the node just as it is. */
static inline bool reads_whole(const Access *access, const Shape *shape)
{
    bool is_whole = access->node->shape.ndim == shape->ndim;
    for (int i = 0; i < shape->ndim && is_whole; i++) {
        is_whole = access->node->shape.lengths[i] == shape->lengths[i] &&
                   indices_are_equal(access->map.at[i], index_along(i, shape->lengths[i], 0, 1));
    }
    return is_whole;
}

/* `inner` has `ndim` indices, in terms of the positions that `outer` gives. `result` may be
   `inner`. */
static inline void compose_maps(IndexMap *result, const IndexMap *inner, int ndim,
                                const IndexMap *outer)
{
    for (int i = 0; i < ndim; i++) {
        const Index index = inner->at[i];
        const Index via = index.step ? outer->at[index.axis] : (Index){0, 0, 0};
        result->at[i] =
            (Index){index.start + index.step * via.start, index.step * via.step, via.axis};
    }
}

/* The same memory, as a reader sees it through a map of `ndim` indices. */
static inline Strided strided_through(const Strided *array, const IndexMap *map, int ndim)
{
    Strided seen = {array->data, {0}};
    for (int i = 0; i < ndim; i++) {
        seen.data += map->at[i].start * array->strides[i];
        seen.strides[map->at[i].axis] += map->at[i].step * array->strides[i];
    }
    return seen;
}

static inline Layout strided_layout(const Strided *array, const Shape *shape, Number number)
{
    return (Layout){array->data, shape->lengths, array->strides, shape->ndim, number_size(number)};
}

/* Lists the axes from the smallest stride to the largest. Of equals, the later axis comes first. */
static inline void order_by_strides(int *order, const ptrdiff_t *strides, int ndim)
{
    for (int i = 0; i < ndim; i++) {
        const int axis = ndim - 1 - i;
        int place = i;
        for (; place > 0 && magnitude(strides[order[place - 1]]) > magnitude(strides[axis]);
             place--) {
            order[place] = order[place - 1];
        }
        order[place] = axis;
    }
}
