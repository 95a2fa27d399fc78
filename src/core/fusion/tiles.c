/* Chooses the tile of a pass: the box that one thread takes through all the stages at a time. */
#include "core/fusion/program.h"

/* With the plan and the graph, this stays under the 1 MiB that fuse promises. */
enum { MOST_SCRATCH_BYTES = 640 << 10 };

static ptrdiff_t program_bytes(const Program *program, const ptrdiff_t *extents);

/* NOLINTNEXTLINE(misc-no-recursion): the planner bounds the depth of stages */
static ptrdiff_t stage_bytes(const FusedStage *stage, const ptrdiff_t *extents)
{
    const Node *node = stage->node;
    if (stage->kind == NODE_EXTENSION && plain_array(stage->programs[0])) {
        return 0;
    }
    ptrdiff_t bytes = program_bytes(stage->programs[0], extents);
    if (stage->kind == NODE_UPDATE) {
        ptrdiff_t inside[MAX_FUSED_AXES] = {1, 1, 1, 1, 1, 1};
        for (int i = 0; i < node->shape.ndim; i++) {
            if (node->region.map.at[i].step) {
                inside[node->region.map.at[i].axis] = extents[i];
            }
        }
        bytes = larger(bytes, program_bytes(stage->programs[1], inside));
    }
    return bytes;
}

/* The most scratch that run_program needs for a box no larger than `extents`. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static ptrdiff_t program_bytes(const Program *program, const ptrdiff_t *extents)
{
    Shape box = {.ndim = program->shape.ndim};
    for (int i = 0; i < box.ndim; i++) {
        box.lengths[i] = smaller(extents[i], program->shape.lengths[i]);
    }
    const int places = program->window_count + program->read_count + program->output_count;
    ptrdiff_t lasting = whole_lines(places * (ptrdiff_t)sizeof(Strided));
    ptrdiff_t passing = interpreter_bytes(program, shape_size(&box));
    for (const StageWindow *window = program->windows; window; window = window->next) {
        const Node *node = window->stage->node;
        Shape part = {.ndim = node->shape.ndim};
        for (int i = 0; i < part.ndim; i++) {
            const Index index = window->map.at[i];
            const ptrdiff_t steps = index.step ? box.lengths[index.axis] - 1 : 0;
            part.lengths[i] = steps * magnitude(index.step) + window->margins[i] + 1;
        }
        if (!program->forwards) {
            lasting +=
                whole_lines(saturating_product(shape_size(&part), number_size(node->number)));
        }
        passing = larger(passing, stage_bytes(window->stage, part.lengths));
    }
    return whole_lines(lasting + passing);
}

/* How long the tile should be on each axis, in proportion. A margin is computed twice, so its axis
   should be long. So should the innermost axes, until they make a row that streams well. */
static void weigh_axes(const Pass *pass, double *weights)
{
    const Program *program = pass->root;
    bool has_stages = program->windows;
    for (int axis = 0; axis < pass->shape.ndim; axis++) {
        weights[axis] = has_stages ? 1 : 1.0 / 1024;
    }
    for (const StageWindow *window = program->windows; window; window = window->next) {
        for (int i = 0; i < window->stage->node->shape.ndim; i++) {
            double *weight = &weights[window->map.at[i].axis];
            const double margin = (double)window->margins[i];
            *weight = margin > *weight ? margin : *weight;
        }
    }
    int order[MAX_FUSED_AXES];
    order_by_strides(order, pass->targets[0].strides, pass->shape.ndim);
    double row = (double)L2_BLOCK_BYTES / 4 / (double)program->widest_item;
    ptrdiff_t bytes = program->widest_item;
    for (int i = 0; i < pass->shape.ndim && bytes < SMALLEST_PAGE; i++) {
        weights[order[i]] = row > weights[order[i]] ? row : weights[order[i]];
        row /= (double)pass->shape.lengths[order[i]];
        bytes *= pass->shape.lengths[order[i]];
    }
}

bool choose_tile(Pass *pass)
{
    Shape tile = pass->shape;
    double weights[MAX_FUSED_AXES];
    for (bool is_whole = true;; is_whole = false) {
        const ptrdiff_t bytes = saturating_product(shape_size(&tile), pass->root->widest_item);
        pass->scratch_bytes = program_bytes(pass->root, tile.lengths);
        if (bytes <= L2_BLOCK_BYTES && pass->scratch_bytes <= MOST_SCRATCH_BYTES) {
            break;
        }
        if (is_whole) {
            weigh_axes(pass, weights);
        }
        int longest = -1;
        double most = 0;
        for (int axis = 0; axis < tile.ndim; axis++) {
            const double length = (double)tile.lengths[axis] / weights[axis];
            if (tile.lengths[axis] > 1 && length > most) {
                longest = axis;
                most = length;
            }
        }
        if (longest < 0) {
            break;
        }
        tile.lengths[longest] = divide_up(tile.lengths[longest], 2);
    }
    memcpy(pass->tile, tile.lengths, sizeof pass->tile);
    return pass->scratch_bytes <= MOST_SCRATCH_BYTES;
}
