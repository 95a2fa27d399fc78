#include "python/fusion/sharing.h"

static void count_inner_references(void *Py_UNUSED(context), Value *value)
{
    for (int i = 0; i < value->node.input_count; i++) {
        value_of(value->node.inputs[i].node)->inner_references++;
    }
}

static void forget_inner_references(void *Py_UNUSED(context), Value *value)
{
    value->inner_references = 0;
}

/* Whether computing an array again would cost more than a pass that stores it. */
static bool outweighs_a_pass(int cost, const Shape *shape)
{
    enum { COST_OF_STARTING_A_PASS = 1 << 14 };
    return cost >= SLOW_COST &&
           saturating_product(cost, shape_size(shape)) >= COST_OF_STARTING_A_PASS;
}

/* Returns the cost of what this walk finds anew, down to the values that it marks. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static int mark_if_slow(Value *value, int64_t walk, int depth, int spared)
{
    Node *node = &value->node;
    if (!is_pending(node) || value->last_walk == walk) {
        return 0;
    }
    value->last_walk = walk;
    const bool is_shared = value->references > value->inner_references;
    int cost = depth == 0 ? node->cost : value->own_cost;
    for (int i = 0; i < node->input_count && depth > 0; i++) {
        cost += mark_if_slow(value_of(node->inputs[i].node), walk, depth - 1, spared - is_shared);
    }
    const bool is_worth_storing = is_shared && spared <= 0 && node->kind != NODE_EXTENSION &&
                                  outweighs_a_pass(cost, &node->shape);
    node->is_reused |= is_worth_storing;
    return is_worth_storing ? 0 : cost;
}

static void walk_pass(Recording *recording, const Pass *pass, ValueVisitor *visit)
{
    const int64_t walk = ++recording->walks;
    for (int i = 0; i < pass->output_count; i++) {
        walk_graph(pass->outputs[i].node, walk, visit, NULL);
    }
}

void mark_shared_values(Recording *recording, const Pass *pass, int spared)
{
    enum { DEEPEST = 64 };
    int cost = 0;
    for (int i = 0; i < pass->output_count; i++) {
        cost += pass->outputs[i].node->cost;
    }
    /* When the call has ended, the results are computed together and nothing else is needed. */
    if (!outweighs_a_pass(cost, &pass->shape) || !recording->is_open) {
        return;
    }
    walk_pass(recording, pass, count_inner_references);
    const int64_t walk = ++recording->walks;
    for (int i = 0; i < pass->output_count; i++) {
        mark_if_slow(value_of(pass->outputs[i].node), walk, DEEPEST, spared);
    }
    walk_pass(recording, pass, forget_inner_references);
}
