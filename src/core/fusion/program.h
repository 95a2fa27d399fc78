/* What the planner makes of a graph, and the interpreter runs.

   A *program* computes elementwise operations over a box of positions. Indexing is pushed down to
   its reads, which are pointers and strides. What cannot be read that way is a *stage*: a padded
   array, an update, or an expression that is read at several offsets. Before a program runs on a
   box, each stage that it reads fills a *window* in scratch, by running programs of its own. */
#pragma once

#include "core/fusion/pass.h"

typedef struct {
    Span spans[MAX_FUSED_AXES];
} Box;

typedef struct FusedStage {
    Node *node;
    NodeKind kind;               /* the node's, when it was planned */
    struct Program *programs[2]; /* an operation has one; the other kinds, one for each input */
    struct FusedStage *next;
} FusedStage;

/* The part of a stage that some nearby reads need. */
typedef struct StageWindow {
    FusedStage *stage;
    IndexMap map;                      /* with the lowest start of the reads on each axis */
    ptrdiff_t margins[MAX_FUSED_AXES]; /* from there to the highest */
    int number;
    struct StageWindow *next;
} StageWindow;

typedef enum { TERM_CONSTANT, TERM_ARRAY, TERM_STAGED, TERM_COMPUTED } TermKind;

/* Where a computed term's elements are kept for its readers. A later home serves the readers of
   the earlier ones too. */
typedef enum {
    HOME_REGISTERS, /* only the next link reads it */
    HOME_STRIP,     /* only its own chain does, so a few vectors at a time are enough */
    HOME_BUFFER,
    HOME_TARGET, /* it is an output */
    HOME_COUNT,
} Home;

/* A term takes up to three links: a load, its operation and a store. */
enum { LINKS_PER_TERM = 3, MAX_CHAIN_TERMS = MOST_LINKS / LINKS_PER_TERM };

typedef struct {
    Link *links;
    int link_count, term_count, watched_flags;
    bool is_float;
    bool uses_operands; /* and not only buffers, which are dense */
} ChainPlan;

/* A node, as one program sees it through one map. */
typedef struct FusedTerm {
    TermKind kind;
    Node *node;
    struct Program *program;
    struct FusedTerm *next;         /* among the program's reads, or its computed terms */
    struct FusedTerm *next_of_node; /* while planning */
    int view;                       /* NO_VIEW for a constant */
    int uses;
    ptrdiff_t itemsize;
    IndexMap map;
    union {
        Strided array;
        StageWindow *window;
        struct {
            int input_count;
            struct FusedTerm *inputs[MAX_INPUTS];
        };
    };

    /* How a computed term runs. */
    Home home;
    int buffer;
    ChainPlan chain;                        /* of the chain that it starts; else it has no terms */
    const struct FusedTerm *first_of_chain; /* or NULL */
    const struct FusedTerm *loaded, *linked, *factor; /* the operands of its links, or NULL */
    Opcode opcode; /* LINK_NONE if the next term's link includes this one */
    atomic_int raised;
} FusedTerm;

typedef struct Program {
    Shape shape;
    FusedTerm *reads, *computed; /* the latter in the order in which they run */
    StageWindow *windows;
    int read_count, window_count, output_count, view_count;
    int buffer_count, busy_buffer_count; /* the others serve only chains that run term by term */
    FusedTerm *outputs[MAX_OUTPUTS];
    bool forwards; /* its output is a stage, which can fill the target itself */
    ptrdiff_t widest_item, narrowest_chained_item;

    /* For the planner's estimates. */
    FusedStage *stage; /* NULL for the root */
    double points;     /* that it computes in the whole pass */
    int calls, depth;  /* for each tile; and the stages round it */
    struct Program *next;
} Program;

/* A program numbers its views in this order: the reads, the targets, a strip at the start of each
   buffer, and the computed terms that are no outputs. The first two kinds are its operands. */
static inline int operand_count(const Program *program)
{
    return program->read_count + program->output_count;
}

static inline int strip_view(const Program *program, int buffer)
{
    return operand_count(program) + buffer;
}

/* Groups the computed terms into chains, and gives them buffers. */
Status schedule_program(Arena *arena, Program *program);

/* Sets the pass's tile and scratch_bytes. Returns false if no tile's scratch is small enough. */
bool choose_tile(Pass *pass);

/* The array that is all of a program, or NULL. */
static inline const Strided *plain_array(const Program *program)
{
    return program->outputs[0]->kind == TERM_ARRAY ? &program->outputs[0]->array : NULL;
}

static inline ptrdiff_t whole_lines(ptrdiff_t bytes)
{
    return (smaller(bytes, PTRDIFF_MAX / 1024) + CACHE_LINE - 1) & -(ptrdiff_t)CACHE_LINE;
}

/* ---- The interpreter ---- */

/* What the programs of one tile share. */
typedef struct {
    Pass *pass;
    const Kernels *kernels;
    Fold fold;
    const char *scratch;
    bool overflows_cache; /* the arrays of the pass do */
} TileRun;

/* The scratch that `interpret` needs for a box of this many points. */
ptrdiff_t interpreter_bytes(const Program *program, ptrdiff_t points);

/* `operands` are the reads and then the targets, each from the box's first point. `order` lists the
   axes from the innermost. */
void interpret(TileRun *run, const Program *program, const Box *box, const int *order,
               const Strided *operands, char *scratch);

/* Folds `count` dense elements into the result so far. */
void fold_elements(Fold *fold, char *elements, ptrdiff_t count, ptrdiff_t itemsize);
