/* The planner. It visits the nodes from the outputs down, each after all its readers, and decides
   whether the node is computed inside the programs that read it, as a stage, or not in this pass.
 */
#include "core/fusion/program.h"

#include "base/tuning.h"

enum {
    /* In additions for each element: */
    TRIVIAL_COST = 2, /* computing this twice is quicker than a window */
    NOTABLE_COST = 5, /* about what it costs to store an element and read it back */
    MOST_WASTED_COST = 32,
    MOST_STAGE_CALLS = 12,
    MOST_NESTED_STAGES = 16,
    MOST_MARGIN_POINTS = 2048,
};

typedef struct Visit {
    Node *node;
    struct Visit *next;
} Visit;

typedef struct {
    Pass *pass;
    Visit *queue;       /* the latest node first */
    FusedStage *stages; /* the innermost first */
} Planner;

/* Zeroed memory that lasts as long as the pass, or NULL. */
static ALWAYS_INLINE void *take(Pass *pass, size_t size)
{
    void *memory = take_memory(&pass->arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void release_pass(Pass *pass)
{
    close_arena(&pass->arena);
}

/* ---- Terms ---- */

static bool enqueue(Planner *planner, Node *node)
{
    Visit *visit = take(planner->pass, sizeof(Visit));
    if (visit) {
        Visit **place = &planner->queue;
        while (*place && (*place)->node->serial > node->serial) {
            place = &(*place)->next;
        }
        *visit = (Visit){node, *place};
        *place = visit;
    }
    return visit;
}

static void add_read(FusedTerm *term, TermKind kind)
{
    term->kind = kind;
    term->view = term->program->read_count++;
    term->next = term->program->reads;
    term->program->reads = term;
}

static FusedTerm *find_term(const Program *program, const Node *node, const IndexMap *map)
{
    const bool is_array = node->kind == NODE_ARRAY;
    FusedTerm *term = is_array ? program->reads : node->terms;
    while (term && (term->node != node || term->program != program ||
                    !maps_are_equal(&term->map, map, node->shape.ndim))) {
        term = is_array ? term->next : term->next_of_node;
    }
    return term;
}

/* Notes one more use of a node. What kind of term a pending node is, its visit will decide. */
static FusedTerm *use_node(Planner *planner, Program *program, Node *node, const IndexMap *map)
{
    FusedTerm *term = find_term(program, node, map);
    if (!term) {
        term = take(planner->pass, sizeof(FusedTerm));
        if (!term || (is_pending(node) && !node->terms && !enqueue(planner, node))) {
            return NULL;
        }
        term->node = node;
        term->program = program;
        term->view = NO_VIEW;
        term->itemsize = number_size(node->number);
        term->map = *map;
        if (node->kind == NODE_ARRAY) {
            term->array = strided_through(&node->array, map, node->shape.ndim);
            add_read(term, TERM_ARRAY);
        } else if (is_pending(node)) {
            term->next_of_node = node->terms;
            node->terms = term;
        }
    }
    term->uses++;
    return term;
}

static Status compute_term(Planner *planner, FusedTerm *term)
{
    const Node *node = term->node;
    term->kind = TERM_COMPUTED;
    term->next = term->program->computed;
    term->program->computed = term;
    term->input_count = node->input_count;
    planner->pass->watched_flags |= node->operation.watched_flags;
    for (int i = 0; i < node->input_count; i++) {
        const Access *input = &node->inputs[i];
        IndexMap map;
        compose_maps(&map, &input->map, input->node->shape.ndim, &term->map);
        term->inputs[i] = use_node(planner, term->program, input->node, &map);
        if (!term->inputs[i]) {
            return STATUS_NO_MEMORY;
        }
    }
    return STATUS_OK;
}

/* ---- Windows ---- */

/* Widens the window to serve one more read, if that is near enough. */
static bool widen_window(StageWindow *window, const IndexMap *map)
{
    const int ndim = window->stage->node->shape.ndim;
    Span starts[MAX_FUSED_AXES];
    ptrdiff_t points = 1;
    for (int i = 0; i < ndim; i++) {
        const Index own = window->map.at[i];
        const Index other = map->at[i];
        starts[i] = (Span){smaller(own.start, other.start),
                           larger(own.start + window->margins[i], other.start)};
        const ptrdiff_t margin = span_length(starts[i]);
        points = saturating_product(points, margin + 1);
        if (own.step != other.step || own.axis != other.axis || (margin > 0 && own.step == 0) ||
            points > MOST_MARGIN_POINTS) {
            return false;
        }
    }
    for (int i = 0; i < ndim; i++) {
        window->map.at[i].start = starts[i].start;
        window->margins[i] = span_length(starts[i]);
    }
    return true;
}

static bool join_window(FusedTerm *term, const FusedStage *stage)
{
    for (StageWindow *window = term->program->windows; window; window = window->next) {
        if (window->stage == stage && widen_window(window, &term->map)) {
            term->window = window;
            add_read(term, TERM_STAGED);
            return true;
        }
    }
    return false;
}

/* How many of its program's positions read each element that a term reads. */
static double repeats_of(const FusedTerm *term)
{
    unsigned followed = 0;
    for (int i = 0; i < term->node->shape.ndim; i++) {
        followed |= term->map.at[i].step ? 1U << term->map.at[i].axis : 0;
    }
    double repeats = 1;
    for (int axis = 0; axis < term->program->shape.ndim; axis++) {
        repeats *= followed >> axis & 1 ? 1 : (double)term->program->shape.lengths[axis];
    }
    return repeats;
}

/* ---- Stages ---- */

/* How much of a node a pass asks for. */
typedef struct {
    double points;
    int calls, depth;
} Demand;

static void add_demand(Demand *demand, const FusedTerm *term)
{
    demand->points += term->program->points / repeats_of(term);
    demand->calls += term->program->calls;
    demand->depth = (int)larger(demand->depth, term->program->depth);
}

static Program *new_program(Pass *pass, const Shape *shape, FusedStage *stage, Demand demand)
{
    Program *program = take(pass, sizeof(Program));
    if (program) {
        program->shape = *shape;
        program->stage = stage;
        program->points = demand.points;
        program->calls = demand.calls;
        program->depth = demand.depth + 1;
        program->next = pass->programs;
        pass->programs = program;
    }
    return program;
}

static Status add_output(Planner *planner, Program *program, const Access *access)
{
    FusedTerm *term = program ? use_node(planner, program, access->node, &access->map) : NULL;
    if (!term) {
        return STATUS_NO_MEMORY;
    }
    program->outputs[program->output_count++] = term;
    return STATUS_OK;
}

static Status plan_stage(Planner *planner, FusedStage *stage, Demand demand)
{
    Node *node = stage->node;
    if (node->kind == NODE_UPDATE) {
        const double share =
            (double)shape_size(&node->region.shape) / (double)shape_size(&node->shape);
        const Demand inside = {demand.points * share, demand.calls, demand.depth};
        demand.points -= share > 0.5 ? inside.points : 0;
        stage->programs[1] = new_program(planner->pass, &node->region.shape, stage, inside);
        TRY(add_output(planner, stage->programs[1], &node->inputs[1]));
    }
    if (node->kind == NODE_EXTENSION) { /* a wide border is mostly filled or copied */
        const double whole = (double)demand.calls * (double)shape_size(&node->shape);
        demand.points = demand.points < whole ? demand.points : whole;
    }
    Program *program = stage->programs[0] = new_program(planner->pass, &node->shape, stage, demand);
    if (node->kind != NODE_OPERATION) {
        return add_output(planner, program, &node->inputs[0]);
    }
    Access whole = {.node = node};
    set_identity(&whole.map, &node->shape);
    TRY(add_output(planner, program, &whole));
    return compute_term(planner, program->outputs[0]);
}

/* ---- Visiting a node ---- */

static bool is_being_stored(const Pass *pass, const Node *node)
{
    for (int i = pass->fold != NULL; i < pass->output_count && pass->stores_nodes; i++) {
        if (pass->outputs[i].node == node) {
            return true;
        }
    }
    return false;
}

/* An extension has no end, so it cannot be stored. Its input meets the same demand, and can be. */
static bool can_be_obstacle(const Pass *pass, const Node *node)
{
    return node->kind != NODE_EXTENSION && (pass->output_count > 1 || !is_being_stored(pass, node));
}

static bool is_obstacle(Pass *pass, Node *node, Demand demand, double repeats)
{
    if (!can_be_obstacle(pass, node)) {
        return false;
    }
    const double times = demand.points / (double)shape_size(&node->shape);
    const bool is_notable = node->cost >= NOTABLE_COST && times > 0.5;
    /* Storing the output also ends the repeats of what was computed only as a part of it. */
    const int repeats_of_output =
        pass->stores_nodes ? pass->outputs[pass->fold != NULL].node->times_computed : 0;
    const int earlier = node->times_computed - repeats_of_output;
    if (is_notable && earlier > 0 && !pass->repeated) {
        pass->repeated = node;
    }
    ObstacleKind kind;
    if (demand.depth > MOST_NESTED_STAGES || demand.calls > MOST_STAGE_CALLS) {
        kind = OBSTACLE_NESTED;
    } else if ((times - 1) * node->cost > MOST_WASTED_COST ||
               (demand.calls > 1 && node_bytes(node) <= L1_BLOCK_BYTES && is_notable)) {
        kind = OBSTACLE_RECOMPUTED;
    } else if (repeats >= SHORT_LOOP && times > 0.5 && node->cost > TRIVIAL_COST) {
        kind = OBSTACLE_BROADCAST;
    } else if (is_notable && (node->is_reused || earlier > 1) && !is_being_stored(pass, node)) {
        kind = OBSTACLE_REUSED;
    } else {
        return false;
    }
    pass->obstacles[pass->obstacle_count++] = (Obstacle){node, kind};
    return true;
}

/* A window of a padded node holds the node itself too, so it need not be computed again. Returns
   the terms that no such window serves. */
static FusedTerm *read_from_padded(Node *node)
{
    const FusedStage *padded = NULL;
    for (const FusedTerm *term = node->terms; term; term = term->next_of_node) {
        const FusedStage *stage = term->program->stage;
        if (stage && stage->kind == NODE_EXTENSION && stage->node->inputs[0].node == node &&
            node->kind != NODE_EXTENSION &&
            reads_whole(&stage->node->inputs[0], &stage->node->shape)) {
            padded = stage;
        }
    }
    for (FusedTerm **place = &node->terms; padded && *place;) {
        if (join_window(*place, padded)) {
            *place = (*place)->next_of_node;
        } else {
            place = &(*place)->next_of_node;
        }
    }
    return node->terms;
}

static Status stage_terms(Planner *planner, Node *node, FusedTerm *terms, double repeats)
{
    FusedStage *stage = take(planner->pass, sizeof(FusedStage));
    if (!stage) {
        return STATUS_NO_MEMORY;
    }
    *stage = (FusedStage){node, node->kind, .next = planner->stages};
    planner->stages = stage;
    Demand demand = {0};
    for (FusedTerm *term = terms; term; term = term->next_of_node) {
        if (!join_window(term, stage)) {
            Program *program = term->program;
            term->window = take(planner->pass, sizeof(StageWindow));
            if (!term->window) {
                return STATUS_NO_MEMORY;
            }
            *term->window =
                (StageWindow){stage, term->map, {0}, program->window_count++, program->windows};
            program->windows = term->window;
            add_read(term, TERM_STAGED);
            add_demand(&demand, term);
        }
    }
    return is_obstacle(planner->pass, node, demand, repeats) ? STATUS_OK
                                                             : plan_stage(planner, stage, demand);
}

static Status visit_node(Planner *planner, Node *node)
{
    FusedTerm *terms = read_from_padded(node);
    Demand demand = {0};
    double repeats = 1;
    int count = 0;
    for (const FusedTerm *term = terms; term; term = term->next_of_node, count++) {
        const double own = repeats_of(term);
        repeats = own > repeats ? own : repeats;
        add_demand(&demand, term);
    }
    if (node->kind != NODE_OPERATION || repeats > 1 ||
        count > (node->cost <= TRIVIAL_COST ? 2 : 1)) {
        return stage_terms(planner, node, terms, repeats);
    }
    if (!is_obstacle(planner->pass, node, demand, repeats)) {
        for (FusedTerm *term = terms; term; term = term->next_of_node) {
            TRY(compute_term(planner, term));
        }
    }
    return STATUS_OK;
}

/* ---- The whole pass ---- */

static bool can_forward(const Program *program)
{
    const FusedTerm *output = program->outputs[0];
    bool can = program->output_count == 1 && output->kind == TERM_STAGED && repeats_of(output) == 1;
    for (int i = 0; can && i < output->node->shape.ndim; i++) {
        can = magnitude(output->map.at[i].step) <= 1;
    }
    return can;
}

static Status finish_plan(const Planner *planner)
{
    Pass *pass = planner->pass;
    double work = 0;
    for (Program *program = pass->programs; program; program = program->next) {
        program->forwards = can_forward(program) && !(program == pass->root && pass->fold);
        TRY(schedule_program(&pass->arena, program));
    }
    for (int i = 0; i < pass->output_count; i++) {
        const double cost = (double)pass->outputs[i].node->cost;
        work += pass->root->points * (double)pass->root->widest_item * (1 + cost / 4);
    }
    pass->work = work < (double)(PTRDIFF_MAX / 2) ? (ptrdiff_t)work : PTRDIFF_MAX / 2;
    if (!choose_tile(pass)) {
        for (FusedStage *stage = planner->stages; stage && pass->obstacle_count == 0;
             stage = stage->next) {
            pass->obstacles[0] = (Obstacle){stage->node, OBSTACLE_NESTED};
            pass->obstacle_count = can_be_obstacle(pass, stage->node);
        }
    }
    return STATUS_OK;
}

Status plan_pass(Pass *pass)
{
    pass->obstacle_count = 0;
    pass->repeated = NULL;
    pass->programs = NULL;
    pass->watched_flags = 0;
    atomic_init(&pass->is_folding, false);
    open_arena(&pass->arena);

    Planner planner = {.pass = pass};
    pass->root =
        new_program(pass, &pass->shape, NULL, (Demand){(double)shape_size(&pass->shape), 1, 0});
    Status status = STATUS_OK;
    for (int i = 0; i < pass->output_count && status == STATUS_OK; i++) {
        status = add_output(&planner, pass->root, &pass->outputs[i]);
    }
    while (planner.queue) {
        Node *node = planner.queue->node;
        planner.queue = planner.queue->next;
        if (status == STATUS_OK && pass->obstacle_count < MAX_OBSTACLES) {
            status = visit_node(&planner, node);
        }
        node->terms = NULL;
    }
    return status == STATUS_OK && pass->obstacle_count == 0 ? finish_plan(&planner) : status;
}

bool can_write_in_place(const Pass *pass)
{
    const Strided *target = &pass->targets[0];
    const Layout written = strided_layout(target, &pass->shape, pass->outputs[0].node->number);
    for (const Program *program = pass->programs; program; program = program->next) {
        for (const FusedTerm *term = program->reads; term; term = term->next) {
            if (term->kind != TERM_ARRAY) {
                continue;
            }
            const Layout read = strided_layout(&term->array, &program->shape, term->node->number);
            bool is_same = program == pass->root && read.data == written.data &&
                           read.itemsize == written.itemsize;
            for (int i = 0; is_same && i < read.ndim; i++) {
                is_same = read.shape[i] == 1 || read.strides[i] == written.strides[i];
            }
            if (!is_same && bounds_overlap(bounds_of(&read), bounds_of(&written))) {
                return false;
            }
        }
    }
    return true;
}

void visit_pass(const Pass *pass, void (*visit)(void *context, Node *node, int raised),
                void *context)
{
    for (const Program *program = pass->programs; program; program = program->next) {
        if (program->stage && program->stage->kind != NODE_OPERATION) {
            visit(context, program->stage->node, 0);
        }
        for (FusedTerm *term = program->computed; term; term = term->next) {
            visit(context, term->node, atomic_load_explicit(&term->raised, memory_order_relaxed));
        }
    }
}
