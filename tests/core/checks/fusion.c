/* Draws a graph, computes each node whole and element by element, and compares a pass with that. */
#include "checks.h"

#include "core/fusion/pass.h"

enum { MOST_NODES = 24, MOST_DRAWN_AXES = 4 };

typedef struct {
    Choices *choices;
    Number number;
    ptrdiff_t itemsize;
    int count;
    Node *nodes;
    Array expected[MOST_NODES]; /* of all but the extensions */
} Graph;

/* ---- Loops, which stand in for NumPy's ---- */

#define DEFINE_LOOP(name, Type)                                                                    \
    static void name(char **operands, const ptrdiff_t *count, const ptrdiff_t *strides,            \
                     void *opcode)                                                                 \
    {                                                                                              \
        for (ptrdiff_t i = 0; i < *count; i++) {                                                   \
            Type a;                                                                                \
            Type b;                                                                                \
            memcpy(&a, operands[0] + i * strides[0], sizeof a);                                    \
            memcpy(&b, operands[1] + i * strides[1], sizeof b);                                    \
            const Opcode own = *(const Opcode *)opcode;                                            \
            a = (Type)(own == LINK_ADD        ? a + b                                              \
                       : own == LINK_SUBTRACT ? a - b                                              \
                       : own == LINK_MULTIPLY ? a * b                                              \
                                              : (a > b ? a : b));                                  \
            memcpy(operands[2] + i * strides[2], &a, sizeof a);                                    \
        }                                                                                          \
    }

DEFINE_LOOP(loop_of_bytes, uint8_t)
DEFINE_LOOP(loop_of_words, uint32_t)
DEFINE_LOOP(loop_of_doubles, double)

/* The last is a maximum that is left to its loop. */
static Opcode OPCODES[] = {LINK_ADD, LINK_SUBTRACT, LINK_MULTIPLY, LINK_NONE};

static UfuncLoop *loop_for(Number number)
{
    return number == NUMBER_UINT8    ? loop_of_bytes
           : number == NUMBER_UINT32 ? loop_of_words
                                     : loop_of_doubles;
}

/* ---- The reference ---- */

static ptrdiff_t folded(Mode mode, ptrdiff_t position, ptrdiff_t length)
{
    if (mode == MODE_EDGE || length == 1) {
        return clamp(position, 0, length - 1);
    }
    const ptrdiff_t period =
        mode == MODE_WRAP ? length : 2 * length - (mode == MODE_REFLECT ? 2 : 0);
    const ptrdiff_t phase = (position % period + period) % period;
    return phase < length ? phase : period - phase - (mode == MODE_SYMMETRIC);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call goes to an earlier node */
static char *read_access(const Graph *graph, const Access *access, const ptrdiff_t *position)
{
    Node *node = access->node;
    ptrdiff_t index[MAX_AXES] = {0};
    for (int i = 0; i < node->shape.ndim; i++) {
        index[i] =
            access->map.at[i].start + access->map.at[i].step * position[access->map.at[i].axis];
    }
    if (node->kind != NODE_EXTENSION) {
        return element_at(&graph->expected[node->serial], index);
    }
    for (int i = node->shape.ndim - 1; i >= 0; i--) {
        const int side = index[i] < 0 ? BEFORE : AFTER;
        if (index[i] < 0 || index[i] >= node->shape.lengths[i]) {
            if (node->borders.modes[i][side] == MODE_CONSTANT) {
                return node->borders.constants[i][side].bytes;
            }
            index[i] = folded(node->borders.modes[i][side], index[i], node->shape.lengths[i]);
        }
    }
    return read_access(graph, &node->inputs[0], index);
}

static Array shaped(const Shape *shape)
{
    Array array = {.ndim = shape->ndim};
    memcpy(array.shape, shape->lengths, (size_t)shape->ndim * sizeof(ptrdiff_t));
    return array;
}

static Array compute_access(const Graph *graph, const Access *access, const Shape *shape)
{
    const Array array = dense_array(shaped(shape), graph->itemsize);
    FOR_EACH_INDEX (index, &array) {
        memcpy(element_at(&array, index), read_access(graph, access, index),
               (size_t)graph->itemsize);
    }
    return array;
}

static void compute_node(Graph *graph, Node *node)
{
    const Array array = graph->expected[node->serial] =
        compute_access(graph, &node->inputs[0], &node->shape);
    if (node->kind == NODE_OPERATION) {
        FOR_EACH_INDEX (index, &array) {
            char *own = element_at(&array, index);
            node->operation.loop((char *[]){own, read_access(graph, &node->inputs[1], index), own},
                                 &(ptrdiff_t){1}, (ptrdiff_t[]){0, 0, 0}, node->operation.data);
        }
        return;
    }
    const Array region = shaped(&node->region.shape);
    FOR_EACH_INDEX (index, &region) {
        memcpy(read_access(graph, &(Access){node, node->region.map}, index),
               read_access(graph, &node->inputs[1], index), (size_t)graph->itemsize);
    }
}

/* ---- Drawing ---- */

/* Doubles are small and whole, so that no NaN comes about, whose sign would be open. */
static void draw_element(const Graph *graph, char *element)
{
    const uint64_t bits = next_noise(&graph->choices->noise);
    const double real = (double)(bits % 2);
    memcpy(element, graph->number == NUMBER_FLOAT64 ? (const void *)&real : &bits,
           (size_t)graph->itemsize);
}

static Strided strided_of(const Array *array)
{
    Strided strided = {array->data, {0}};
    memcpy(strided.strides, array->strides, (size_t)array->ndim * sizeof(ptrdiff_t));
    return strided;
}

/* An index that runs over `count` positions, or is fixed, and stays within `length`. */
static Index draw_index(Choices *choices, int axis, ptrdiff_t count, ptrdiff_t length)
{
    static const ptrdiff_t STEPS[] = {1, 1, 1, 1, 1, -1, 2, -3, 0};
    ptrdiff_t step = DRAW_FROM(choices, STEPS);
    step = (count - 1) * magnitude(step) < length ? step : count <= length;
    const ptrdiff_t reach = (count - 1) * magnitude(step);
    const ptrdiff_t start = draw_below(choices, length - reach) + (step < 0 ? reach : 0);
    return index_along(axis, step ? count : 1, start, step);
}

static Access draw_access(const Graph *graph, const Shape *shape)
{
    Choices *choices = graph->choices;
    const ptrdiff_t back =
        draw_below(choices, one_in(choices, 3) ? graph->count : smaller(graph->count, 2));
    Access access = {.node = &graph->nodes[graph->count - 1 - back]};
    const int turn = one_in(choices, 8);
    const ptrdiff_t border = access.node->kind != NODE_EXTENSION ? 0 : one_in(choices, 8) ? 40 : 2;
    for (int i = 0; i < access.node->shape.ndim; i++) {
        const int axis = (i + turn) % shape->ndim;
        access.map.at[i] = draw_index(choices, axis, shape->lengths[axis],
                                      access.node->shape.lengths[i] + 2 * border);
        access.map.at[i].start -= border;
    }
    return access;
}

static void draw_leaf(Graph *graph, Node *node, bool is_constant)
{
    node->kind = is_constant ? NODE_CONSTANT : NODE_ARRAY;
    node->shape.ndim = is_constant ? 0 : node->shape.ndim;
    const Array array = graph->expected[node->serial] =
        drawn_array(graph->choices, shaped(&node->shape), graph->itemsize, LAYOUT_ANY);
    FOR_EACH_INDEX (index, &array) {
        draw_element(graph, element_at(&array, index));
    }
    node->array = strided_of(&array);
    memcpy(&node->constant, array.data, (size_t)graph->itemsize);
}

static void draw_extension(const Graph *graph, Node *node)
{
    node->kind = NODE_EXTENSION;
    for (int i = 0; i < 2 * node->shape.ndim; i++) {
        node->borders.modes[i / 2][i % 2] = (Mode)draw_below(graph->choices, MODE_WRAP + 1);
        draw_element(graph, node->borders.constants[i / 2][i % 2].bytes);
    }
}

static void draw_region(Choices *choices, Node *node)
{
    node->kind = NODE_UPDATE;
    node->region.shape = node->shape;
    for (int i = 0; i < node->shape.ndim; i++) {
        ptrdiff_t *count = &node->region.shape.lengths[i];
        *count -= draw_below(choices, one_in(choices, 2) ? *count : smaller(*count, 3));
        node->region.map.at[i] = draw_index(choices, i, *count, node->shape.lengths[i]);
        *count = node->region.map.at[i].step ? *count : 1;
    }
}

static void draw_node(Graph *graph, const Shape *shape)
{
    Choices *choices = graph->choices;
    Node *node = &graph->nodes[graph->count];
    *node = (Node){.number = graph->number, .shape = *shape, .serial = graph->count};
    const ptrdiff_t kind = graph->count == 0 ? 0 : 9 - draw_below(choices, 10);
    if (kind < 2) {
        draw_leaf(graph, node, kind == 1);
        graph->count++;
        return;
    }
    node->cost = 1 + (int)draw_below(choices, 8);
    node->inputs[node->input_count++] = draw_access(graph, shape);
    if (kind < 4) {
        draw_extension(graph, node);
    } else if (kind == 4) {
        draw_region(choices, node);
    } else {
        Opcode *opcode = &DRAW_FROM(choices, OPCODES);
        opcode -= *opcode == LINK_MULTIPLY && graph->number == NUMBER_FLOAT64 && graph->count > 8;
        node->kind = NODE_OPERATION;
        node->operation = (Operation){loop_for(graph->number), opcode, *opcode, 0};
    }
    if (node->kind != NODE_EXTENSION) {
        node->inputs[node->input_count++] =
            draw_access(graph, node->kind == NODE_UPDATE ? &node->region.shape : shape);
        compute_node(graph, node);
    }
    graph->count++;
}

/* ---- The check ---- */

/* An obstacle is replaced by the reference's array for it. */
static Status plan_and_run(const Graph *graph, Pass *pass, Progress *progress)
{
    Status status = plan_pass(pass);
    for (; status == STATUS_OK && pass->obstacle_count > 0; status = plan_pass(pass)) {
        for (int i = 0; i < pass->obstacle_count; i++) {
            Node *node = pass->obstacles[i].node;
            node->kind = NODE_ARRAY;
            node->array = strided_of(&graph->expected[node->serial]);
        }
        release_pass(pass);
    }
    status = status == STATUS_OK ? run_pass(pass, progress) : status;
    release_pass(pass);
    return status;
}

static void require_maximum(const Trial *trial, const Graph *graph, const Fold *fold,
                            const Array *expected)
{
    Element most = fold->value;
    bool is_met = false;
    FOR_EACH_INDEX (index, expected) {
        char *own = element_at(expected, index);
        is_met = is_met || memcmp(own, &fold->value, (size_t)graph->itemsize) == 0;
        fold->loop((char *[]){own, most.bytes, most.bytes}, &(ptrdiff_t){1}, (ptrdiff_t[]){0, 0, 0},
                   fold->data);
    }
    require(trial, is_met && memcmp(&most, &fold->value, (size_t)graph->itemsize) == 0,
            "the fold is the greatest element");
}

void check_fusion(Trial *trial, Choices *choices, Pad *pad, Limits limits)
{
    static const Number NUMBERS[] = {NUMBER_UINT8, NUMBER_UINT32, NUMBER_FLOAT64};
    static Node nodes[MOST_NODES];
    static Pass pass;
    Graph graph = {choices, .number = DRAW_FROM(choices, NUMBERS), .nodes = nodes};
    graph.itemsize = number_size(graph.number);
    Shape shape = {.ndim = 1 + (int)draw_below(choices, MOST_DRAWN_AXES)};
    ptrdiff_t room = clamp(limits.most_items, 1, 2000);
    for (int i = shape.ndim - 1; i >= 0; i--) {
        shape.lengths[i] = 1 + draw_below(choices, smaller(room, one_in(choices, 2) ? 9 : 300));
        room /= shape.lengths[i];
    }
    for (ptrdiff_t left = 1 + draw_below(choices, MOST_NODES); left > 0; left--) {
        Shape own = shape;
        for (int i = 0; i < own.ndim; i++) {
            own.lengths[i] += draw_below(choices, 3);
        }
        draw_node(&graph, &own);
    }

    Fold fold = {loop_for(graph.number), .data = &OPCODES[COUNT_OF(OPCODES) - 1]};
    pass.shape = shape;
    pass.fold = one_in(choices, 5) ? &fold : NULL;
    pass.output_count = 1 + (int)draw_below(choices, 2);
    pass.is_in_place = !pass.fold && one_in(choices, 4); /* which only buffers the outputs */
    Array results[2];
    Array expected[2];
    Snapshot written[2];
    for (int i = 0; i < pass.output_count; i++) {
        pass.outputs[i] = draw_access(&graph, &shape);
        expected[i] = compute_access(&graph, &pass.outputs[i], &shape);
        results[i] = drawn_array(choices, shaped(&shape), graph.itemsize, LAYOUT_WRITABLE);
        pass.targets[i] = strided_of(&results[i]);
        written[i] = take_snapshot(&results[i]);
    }
    const bool has_result =
        end_trial(trial, plan_and_run(&graph, &pass, begin_trial(trial, choices, pad)));
    if (has_result && pass.fold) {
        require_maximum(trial, &graph, &fold, &expected[0]);
    }
    for (int i = pass.fold != NULL; i < pass.output_count; i++) {
        require(trial, gaps_are_unchanged(&written[i]), "only the result's elements are written");
        FOR_EACH_INDEX (index, &results[i]) {
            require(trial,
                    !has_result ||
                        memcmp(element_at(&results[i], index), element_at(&expected[i], index),
                               (size_t)graph.itemsize) == 0,
                    "each element is the reference's");
        }
    }
}
