/* A pass computes some nodes of one shape together, and stores or reduces them. Plan it, run it,
   and release it. The graph must stay alive meanwhile. */
#pragma once

#include "base/blocks.h"
#include "core/fusion/arena.h"
#include "core/fusion/graph.h"

#include <stdatomic.h>

enum { MAX_OUTPUTS = 8, MAX_OBSTACLES = 8 };

/* Why a node is better stored, by a pass of its own, than computed inside this one. */
typedef enum {
    OBSTACLE_RECOMPUTED,
    OBSTACLE_BROADCAST,
    OBSTACLE_REUSED,
    OBSTACLE_NESTED,
    OBSTACLE_COUNT,
} ObstacleKind;

typedef struct {
    Node *node;
    ObstacleKind kind;
} Obstacle;

/* A reduction whose result does not depend on the order of the elements. */
typedef struct {
    UfuncLoop *loop; /* a maximum or a minimum; or NULL, to count the true booleans */
    void *data;
    Element value;
    ptrdiff_t count; /* of the true booleans, or else of the times that `value` was updated */
} Fold;

typedef struct Pass {
    /* The caller sets these. */
    Shape shape;
    int output_count;
    Access outputs[MAX_OUTPUTS];
    Strided targets[MAX_OUTPUTS]; /* their `data` may be set after planning */
    Fold *fold;                   /* takes the first output, whose target has only strides */
    bool stores_nodes;            /* the outputs are being stored, so they are no obstacles */
    bool is_in_place;             /* the target is also read; see can_write_in_place */

    /* The planner sets these. If there is an obstacle, the pass cannot run. */
    Obstacle obstacles[MAX_OBSTACLES]; /* the latest node first */
    int obstacle_count;
    Node *repeated; /* a costly node that an earlier pass has computed too, or NULL */
    ptrdiff_t work;

    /* The rest is private. */
    struct Program *root, *programs;
    int watched_flags;
    atomic_bool is_folding;
    ptrdiff_t tile[MAX_FUSED_AXES], scratch_bytes;
    Arena arena;
} Pass;

/* Call release_pass afterwards, whatever this returns. */
Status plan_pass(Pass *pass);

/* Whether each element of the one target is read, if at all, only to compute that same element. */
bool can_write_in_place(const Pass *pass);

Status run_pass(Pass *pass, Progress *progress);

/* Calls `visit` for each pending node of the pass, perhaps several times, with the watched flags
   that it raised. */
void visit_pass(const Pass *pass, void (*visit)(void *context, Node *node, int raised),
                void *context);

void release_pass(Pass *pass);
