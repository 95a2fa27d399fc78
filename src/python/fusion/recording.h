/* What one call of a fused function has recorded.

   A Value is a node of the graph, and never changes its elements. A Buffer stands for the memory of
   an array that has not been computed: a write gives it another Value. A Deferred is what the
   function sees: a view of a Buffer, or a real array. Writes to real memory are never put off, and
   the Values that still read it get a copy first. */
#pragma once

#include "python/fusion/tools.h"
#include "core/fusion/pass.h"

/* A place in the program. */
typedef struct {
    PyObject *code, *globals; /* NULL if no Python code is running */
    int offset;
} Site;

/* A member of a circular list. */
typedef struct Ring {
    struct Ring *previous, *next;
} Ring;

#define MEMBER_OF(ring, Type) ((Type *)((char *)(ring) - offsetof(Type, siblings)))

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable */
/* Runs the next statement with `item` at each member of a list, from the oldest. */
#define FOR_EACH_MEMBER(Type, item, list)                                                          \
    for (Type *item = MEMBER_OF((list)->next, Type); &(item)->siblings != (list);                  \
         (item) = MEMBER_OF((item)->siblings.next, Type))

/* NOLINTEND(bugprone-macro-parentheses) */

/* The costs of an operation that is no link of a chain: a maximum, and an exponential. */
enum { QUICK_COST = 2, SLOW_COST = 16 };

typedef struct Value {
    Node node; /* first, so that a node leads to its Value. While it is pending, its array has the
                  strides that storing it will give. */
    Py_ssize_t references;
    int type;          /* NumPy's number for it */
    int nesting;       /* of pads of computed values, in its graph */
    int graph_size;    /* at least the number of pending nodes in its graph */
    int64_t oldest;    /* the lowest serial among those */
    int64_t last_walk; /* that reached it */
    Site site;
    const char *name; /* in warnings */
    int warned_flags;
    int own_cost;            /* without that of its inputs */
    int inner_references;    /* from within one graph, while those are being counted */
    struct Value *extension; /* borrowed: the latest that pads it, or NULL */
    struct Value *next;      /* in a list of work to do */

    /* Of an array: */
    Ring siblings;
    PyArrayObject *owner;
    bool is_spare;        /* it was stored, and no Buffer has taken the array yet */
    struct Value **cache; /* where a Deferred remembers it, or NULL */
} Value;

typedef struct Buffer {
    Ring siblings; /* while it is pending */
    Py_ssize_t references;
    Access value;         /* its node is NULL unless it is pending */
    PyArrayObject *array; /* once it is computed */
    int type;
    Shape shape;
    Strided layout;    /* the strides that NumPy would have given it; no data */
    int small_updates; /* in a row */
    bool is_written;
    /* A reshaped view has a Buffer of its own, for the memory of its `origin`. Neither can take a
           deferred write, and both become real together. */
    struct Buffer *origin;
    bool is_reshaped; /* it is, or was, an origin */
} Buffer;

/* Memory that code out of sight may write. */
typedef struct {
    PyArrayObject *array;
    bool is_lease; /* the array was made to be handed out, so the risk ends when it is dropped */
} Exposure;

enum { MOST_REUSED_SITES = 8 };

/* Atomic operations would be a tenth of the cost of recording, and the GIL makes them needless. */
#ifdef Py_GIL_DISABLED
#define ATOMIC_WITHOUT_GIL _Atomic
#else
#define ATOMIC_WITHOUT_GIL
#endif

typedef struct {
    ATOMIC_WITHOUT_GIL ptrdiff_t references;  /* the call's, and one for each Deferred */
    PyThreadState *ATOMIC_WITHOUT_GIL holder; /* the thread that has the lock, or NULL */
    int lock_depth;
    PyThreadState *thread; /* that made the call */
    atomic_bool is_open;

    Ring arrays, buffers;   /* the Values of arrays that can be written; the pending Buffers */
    ptrdiff_t buffer_count; /* of those */
    int64_t serial, walks;
    ptrdiff_t new_bytes; /* allocated since the graph was last trimmed */
    Exposure *exposures;
    ptrdiff_t exposure_count;

    /* Freed Values, by `next`. They are too large for Python's quick allocator. */
    Value *spare_values;
    int spare_count;

    /* A signal handler can run during a pass, so nothing is freed until that ends. */
    int running_passes;
    Value *dead;
    PyObject *replaced_owners;

    Site caller;                 /* borrowed: the user's line, while padext._fuse acts for it */
    bool is_handled_array_named; /* the handler's first argument is no temporary */
    Site reused_sites[MOST_REUSED_SITES]; /* borrowed, and only compared */
    int reused_site_count;
    PyObject *error_state, *warning_filters;
    bool warnings_may_raise;
    int watched_flags;
    PyObject *warnings;                      /* a dict of counts, or NULL */
    PyObject *ATOMIC_WITHOUT_GIL begun_swap; /* for assign_row, or NULL */
    PyObject *log;                           /* a list for explain, or NULL */
    PyObject *consumer; /* borrowed: the function that real arrays are being computed for */
} Recording;

static inline Value *value_of(Node *node)
{
    return (Value *)node;
}

static inline void start_ring(Ring *ring)
{
    *ring = (Ring){ring, ring};
}

static inline void join_ring(Ring *list, Ring *member)
{
    *member = (Ring){list->previous, list};
    list->previous = list->previous->next = member;
}

static inline void leave_ring(Ring *member)
{
    member->previous->next = member->next;
    member->next->previous = member->previous;
}

/* ---- The recording ---- */

/* How many recordings exist. While it is 0, so is the number of deferred arrays. */
extern HIDDEN atomic_ptrdiff_t recording_count;

Recording *open_recording(PyObject *log);
void release_recording(Recording *recording);

/* Whether operations on this thread are recorded in it. */
static inline bool is_recording(const Recording *recording)
{
    return atomic_load_explicit(&recording->is_open, memory_order_relaxed) &&
           recording->thread == PyThreadState_Get();
}

/* The function may hand a deferred array to another thread, so all that follows needs the lock. A
   thread may take it again. */
void lock_recording(Recording *recording);

static inline void unlock_recording(Recording *recording)
{
    if (--recording->lock_depth == 0) {
        recording->holder = NULL;
    }
}

/* The line that is running. Its references are borrowed. */
Site current_site(const Recording *recording);

/* As read_error_state, and RUNS_AT_ONCE too if a warning cannot wait for the end of the call: it
   may be an exception, or the function has filters of its own. */
int watched_flags(Recording *recording);

/* Tells explain of an event at the running line. Consumes `details`, which is NULL after an
   error. */
int log_event(Recording *recording, const char *kind, PyObject *details);

/* (code, offset), for the log. */
PyObject *describe_site(Site site);

/* ---- Values. Those that are returned are new references, or NULL after an error. ---- */

Value *new_constant(Recording *recording, int type, const Element *element);
Value *new_array_value(Recording *recording, PyArrayObject *array);

/* Takes references of its own to the inputs. `cost` is that of the node alone. */
Value *new_pending(Recording *recording, NodeKind kind, int type, const Shape *shape,
                   const Access *inputs, int input_count, int cost);

/* Makes a Value read `owner`, which holds its elements, and lets go of its inputs. */
void store_in(Recording *recording, Value *value, PyArrayObject *owner, const Strided *elements);

static inline Node *retain(Node *node)
{
    value_of(node)->references++;
    return node;
}

/* `node` may be NULL. */
void release(Recording *recording, Node *node);

/* Frees what was let go during a pass. */
void end_pass(Recording *recording);

/* Remembers that what this Value's line makes is needed by several passes. */
void note_reuse(Recording *recording, const Value *value);

typedef void ValueVisitor(void *context, Value *value);

/* Visits each Value in a graph that this walk has not reached yet, after one of its readers. */
void walk_graph(Node *root, int64_t walk, ValueVisitor *visit, void *context);

static inline Bounds value_bounds(const Value *value)
{
    const Layout layout =
        strided_layout(&value->node.array, &value->node.shape, value->node.number);
    return bounds_of(&layout);
}

/* Dense strides, with the axes in this order from the innermost; in C order if that is NULL. */
static inline void lay_out(Strided *layout, const Shape *shape, const int *order,
                           ptrdiff_t itemsize)
{
    layout->data = NULL;
    for (int i = 0; i < shape->ndim; i++) {
        const int axis = order ? order[i] : shape->ndim - 1 - i;
        layout->strides[axis] = itemsize;
        itemsize = saturating_product(itemsize, shape->lengths[axis]);
    }
}

/* ---- Buffers ---- */

/* Consumes the reference to the value's node. */
Buffer *new_buffer(Recording *recording, const Access *value, int type, const Shape *shape,
                   const Strided *layout);

/* Ends a Buffer's being pending, and consumes `array`. If that is NULL, its elements are lost. */
void settle_buffer(Recording *recording, Buffer *buffer, PyArrayObject *array);

void release_buffer(Recording *recording, Buffer *buffer);
