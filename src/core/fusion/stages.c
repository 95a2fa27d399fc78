/* Runs a pass, tile by tile. For each tile it fills the windows of the stages, innermost first, and
   then interprets the program that reads them. A target here points at its box's first element. */
#include "core/fusion/program.h"

#include "base/float_flags.h"
#include "core/axis_map.h"
#include "core/copy/copy.h"
#include "core/scheduler.h"
#include "core/settings.h"

/* NOLINTBEGIN(misc-no-recursion): the planner bounds the depth of stages */

static void run_program(TileRun *run, const Program *program, const Box *box,
                        const Strided *targets, char *scratch);

static Strided moved(Strided array, int axis, ptrdiff_t positions)
{
    array.data += positions * array.strides[axis];
    return array;
}

/* Moves from an array's origin to a box's first element. */
static Strided at_box(Strided array, const Box *box, int ndim)
{
    for (int i = 0; i < ndim; i++) {
        array.data += box->spans[i].start * array.strides[i];
    }
    return array;
}

static ptrdiff_t first_index(Index index, const Box *box)
{
    return index.start + (index.step ? index.step * box->spans[index.axis].start : 0);
}

/* ---- Extensions ---- */

static Axis axis_of(const Node *node, int index, Span window)
{
    const ptrdiff_t length = node->shape.lengths[index];
    Axis axis = {length, window.start, span_length(window), .spacing = 1};
    for (int side = BEFORE; side <= AFTER; side++) {
        axis.sides[side].mode = node->borders.modes[index][side];
        axis.sides[side].width = larger(side == BEFORE ? -window.start : window.stop - length, 0);
        axis.sides[side].value = node->borders.constants[index][side].bytes;
    }
    return axis;
}

/* Has the engine write a box: of the extension of `source`, or with no `node`, a plain copy. */
static NEVER_INLINE void gather(const Node *node, const Shape *shape, Number number, const Box *box,
                                const Strided *target, const Strided *source)
{
    Pad pad;
    memset(&pad, 0, offsetof(Pad, axes));
    pad.dst = target->data;
    pad.src = source->data;
    pad.itemsize = number_size(number);
    pad.ndim = shape->ndim;
    for (int i = 0; i < pad.ndim; i++) {
        const ptrdiff_t extent = span_length(box->spans[i]);
        pad.axes[i] =
            node ? axis_of(node, i, box->spans[i]) : (Axis){extent, 0, extent, .spacing = 1};
        pad.axes[i].src_stride = source->strides[i];
        pad.axes[i].dst_stride = target->strides[i];
    }
    run_copy_modes(&pad, &(Progress){.starts_no_threads = true});
}

/* Writes `count` positions of one axis of a box from `source`. */
static void copy_along(const Node *node, Box box, int axis, ptrdiff_t count, Strided target,
                       Strided source)
{
    box.spans[axis] = (Span){0, count};
    gather(NULL, &node->shape, node->number, &box, &target, &source);
}

static Strided stepping(Strided array, int axis, int step)
{
    array.strides[axis] *= step;
    return array;
}

static bool repeats_data_run(const AxisMap *map, const Run *run)
{
    const ptrdiff_t last = run->first + run->step * (run->count - 1);
    return smaller(run->first, last) >= map->data->first &&
           larger(run->first, last) < map->data->first + map->data->count;
}

/* Extends a computed input. The box lies inside the input on the axes after `axis`. As in np.pad,
   an axis extends what the earlier ones have made. */
static void extend_axis(TileRun *tile, const FusedStage *stage, int axis, const Box *box,
                        const Strided *target, char *scratch)
{
    if (axis < 0) {
        run_program(tile, stage->programs[0], box, target, scratch);
        return;
    }
    const Node *node = stage->node;
    const Axis window = axis_of(node, axis, box->spans[axis]);
    AxisMap map;
    map_axis(&map, &window);
    Box part = *box;
    Strided data = *target;
    if (map.data) {
        part.spans[axis] = kept_span(&window);
        data = moved(data, axis, map.data->at);
        extend_axis(tile, stage, axis - 1, &part, &data, scratch);
    }
    for (const Run *run = map.runs; run < map.runs + map.count; run++) {
        const Strided to = moved(*target, axis, run->at);
        if (run == map.data) {
            continue;
        }
        if (run->kind == RUN_FILL) {
            copy_along(node, *box, axis, run->count, to, (Strided){(char *)run->value, {0}});
        } else if (run->kind == RUN_PERIODIC) {
            for (Span repeat = {0}; next_span(&repeat, run->count, run->period);) {
                copy_along(node, *box, axis, span_length(repeat), moved(to, axis, repeat.start),
                           moved(to, axis, -run->period));
            }
        } else if (map.data && repeats_data_run(&map, run)) {
            const Strided from = moved(data, axis, run->first - map.data->first);
            copy_along(node, *box, axis, run->count, to, stepping(from, axis, run->step));
        } else {
            const ptrdiff_t back = run->step < 0 ? run->count - 1 : 0;
            const Strided first = stepping(moved(to, axis, back), axis, back ? -1 : 1);
            part.spans[axis].start = run->first - back;
            part.spans[axis].stop = part.spans[axis].start + (run->step ? run->count : 1);
            extend_axis(tile, stage, axis - 1, &part, &first, scratch);
            if (run->step == 0 && run->count > 1) {
                copy_along(node, *box, axis, run->count - 1, moved(to, axis, 1),
                           stepping(to, axis, 0));
            }
        }
    }
}

/* ---- Updates ---- */

/* The positions, below `length`, at which a moving index lies in `span`. */
static Span positions_within(Index index, ptrdiff_t length, Span span)
{
    const ptrdiff_t step = magnitude(index.step);
    const ptrdiff_t near = index.step > 0 ? span.start - index.start : index.start - span.stop + 1;
    return (Span){divide_up(larger(near, 0), step),
                  smaller(divide_up(larger(near + span_length(span), 0), step), length)};
}

static void run_on_part(TileRun *run, const Program *program, const Box *part, const Box *box,
                        const Strided *targets, char *scratch)
{
    Strided own[MAX_OUTPUTS];
    own[0] = targets[0];
    for (int output = 0; output < program->output_count; output++) {
        own[output] = targets[output];
        for (int i = 0; i < program->shape.ndim && own[output].data; i++) {
            own[output] = moved(own[output], i, part->spans[i].start - box->spans[i].start);
        }
    }
    run_program(run, program, part, own, scratch);
}

/* Runs a program on what is left of `box` without `hole`. */
static void run_around(TileRun *run, const Program *program, const Box *box, const Box *hole,
                       const Strided *targets, char *scratch)
{
    int order[MAX_FUSED_AXES];
    order_by_strides(order, targets[0].strides, program->shape.ndim);
    Box part = *box;
    for (int loop = program->shape.ndim - 1; loop >= 0; loop--) {
        const int i = order[loop];
        const Span sides[] = {{box->spans[i].start, hole->spans[i].start},
                              {hole->spans[i].stop, box->spans[i].stop}};
        for (int side = BEFORE; side <= AFTER; side++) {
            if (span_length(sides[side]) > 0) {
                part.spans[i] = sides[side];
                run_on_part(run, program, &part, box, targets, scratch);
            }
        }
        part.spans[i] = hole->spans[i];
    }
}

static ptrdiff_t box_points(const Box *box, int ndim)
{
    ptrdiff_t points = 1;
    for (int i = 0; i < ndim; i++) {
        points *= span_length(box->spans[i]);
    }
    return points;
}

static void fill_update(TileRun *run, const FusedStage *stage, const Box *box,
                        const Strided *target, char *scratch)
{
    const Region *region = &stage->node->region;
    Box inside; /* in the region's positions */
    Box hole;   /* the same, in the node's */
    for (int axis = 0; axis < MAX_FUSED_AXES; axis++) {
        inside.spans[axis] = (Span){0, 1};
    }
    Strided written = {target->data, {0}};
    bool is_solid = true;
    for (int i = 0; i < stage->node->shape.ndim; i++) {
        const Index index = region->map.at[i];
        const Span span = box->spans[i];
        Span positions = {0, index.start >= span.start && index.start < span.stop};
        if (index.step) {
            positions = positions_within(index, region->shape.lengths[index.axis], span);
            inside.spans[index.axis] = positions;
            written.strides[index.axis] = index.step * target->strides[i];
        }
        if (span_length(positions) <= 0) {
            run_program(run, stage->programs[0], box, target, scratch);
            return;
        }
        const ptrdiff_t first = index.start + index.step * positions.start;
        const ptrdiff_t last = index.start + index.step * (positions.stop - 1);
        written.data += (first - span.start) * target->strides[i];
        hole.spans[i] = (Span){smaller(first, last), larger(first, last) + 1};
        is_solid = is_solid && magnitude(index.step) <= 1;
    }
    const int ndim = stage->node->shape.ndim;
    if (is_solid && box_points(&hole, ndim) > box_points(box, ndim) / 16) {
        run_around(run, stage->programs[0], box, &hole, target, scratch);
    } else {
        run_program(run, stage->programs[0], box, target, scratch);
    }
    run_program(run, stage->programs[1], &inside, &written, scratch);
}

/* ---- Windows ---- */

static void fill_stage(TileRun *run, const FusedStage *stage, const Box *box, const Strided *target,
                       char *scratch)
{
    const Node *node = stage->node;
    if (stage->kind == NODE_OPERATION) {
        run_program(run, stage->programs[0], box, target, scratch);
    } else if (stage->kind == NODE_UPDATE) {
        fill_update(run, stage, box, target, scratch);
    } else if (plain_array(stage->programs[0])) {
        gather(node, &node->shape, node->number, box, target, plain_array(stage->programs[0]));
    } else {
        extend_axis(run, stage, node->shape.ndim - 1, box, target, scratch);
    }
}

/* The part of its stage that a window holds, for this box of the program. */
static Box window_box(const StageWindow *window, const Box *box)
{
    Box part = {0};
    for (int i = 0; i < window->stage->node->shape.ndim; i++) {
        const Index index = window->map.at[i];
        const ptrdiff_t first = first_index(index, box);
        const ptrdiff_t last =
            first + (index.step ? index.step * (span_length(box->spans[index.axis]) - 1) : 0);
        part.spans[i] = (Span){smaller(first, last), larger(first, last) + window->margins[i] + 1};
    }
    return part;
}

/* The padded array that a window can read in place, since it touches no border; or NULL. */
static const Strided *array_in_place(const FusedStage *stage, const Box *part)
{
    bool is_inside = stage->kind == NODE_EXTENSION;
    for (int i = 0; i < stage->node->shape.ndim && is_inside; i++) {
        is_inside =
            part->spans[i].start >= 0 && part->spans[i].stop <= stage->node->shape.lengths[i];
    }
    return is_inside ? plain_array(stage->programs[0]) : NULL;
}

/* Gives a window dense strides in the order of its reader's loops. Returns its bytes. */
static ptrdiff_t lay_out_window(Strided *array, const StageWindow *window, const Box *part,
                                const int *order, int ndim)
{
    const Node *node = window->stage->node;
    ptrdiff_t bytes = number_size(node->number);
    for (int loop = 0; loop < ndim; loop++) {
        for (int i = 0; i < node->shape.ndim; i++) {
            if (window->map.at[i].step && window->map.at[i].axis == order[loop]) {
                array->strides[i] = bytes;
                bytes *= span_length(part->spans[i]);
            }
        }
    }
    return bytes;
}

/* Has the program's one stage write the target itself. */
static void forward(TileRun *run, const StageWindow *window, const Box *box, const Strided *target,
                    char *scratch)
{
    const Box part = window_box(window, box);
    Strided written = {target->data, {0}};
    for (int i = 0; i < window->stage->node->shape.ndim; i++) {
        const Index index = window->map.at[i];
        written.strides[i] = index.step ? index.step * target->strides[index.axis] : 0;
        written = moved(written, i, part.spans[i].start - first_index(index, box));
    }
    fill_stage(run, window->stage, &part, &written, scratch);
}

/* A staged term's elements, from the first that the box reads. `held` is its window's. */
static Strided read_window(const FusedTerm *term, const Box *box, const Strided *held)
{
    const StageWindow *window = term->window;
    Strided read = {held->data, {0}};
    for (int i = 0; i < term->node->shape.ndim; i++) {
        const Index index = term->map.at[i];
        ptrdiff_t offset = index.start - window->map.at[i].start;
        if (index.step < 0) {
            offset -= index.step * (span_length(box->spans[index.axis]) - 1);
        }
        read.data += offset * held->strides[i];
        read.strides[index.axis] += index.step * held->strides[i];
    }
    return read;
}

/* Finds the part of a box in which no padded array reaches its border, so that all can be read in
   place. Returns whether that is worth running apart from the rim. It is only if its rows are long:
   each costs the rim about as much as gathering a short one. */
static bool find_interior(const Program *program, const Box *box, const int *order, Box *interior)
{
    *interior = *box;
    for (const StageWindow *window = program->windows; window; window = window->next) {
        const FusedStage *stage = window->stage;
        const bool is_gathered = stage->kind == NODE_EXTENSION && plain_array(stage->programs[0]);
        for (int i = 0; is_gathered && i < stage->node->shape.ndim; i++) {
            const Index index = window->map.at[i];
            const Span data = {0, larger(stage->node->shape.lengths[i] - window->margins[i], 0)};
            if (index.step) {
                Span *own = &interior->spans[index.axis];
                const Span within = positions_within(index, own->stop, data);
                *own = (Span){larger(own->start, within.start), within.stop};
            }
        }
    }
    ptrdiff_t bytes = program->widest_item;
    ptrdiff_t row_bytes = 0; /* up to the innermost rim */
    for (int loop = 0; loop < program->shape.ndim; loop++) {
        const ptrdiff_t inside = larger(span_length(interior->spans[order[loop]]), 0);
        bytes *= inside;
        row_bytes =
            row_bytes == 0 && inside < span_length(box->spans[order[loop]]) ? bytes : row_bytes;
    }
    return row_bytes >= 4 * (ptrdiff_t)LONG_ROW_BYTES && bytes > L1_BLOCK_BYTES;
}

/* Lists the axes from the innermost, as the target has them. But a narrow part of the rows, such as
   a rim, runs along its length. */
static void order_loops(int *order, const Program *program, const Box *box, const Strided *target)
{
    const int ndim = program->shape.ndim;
    order_by_strides(order, target->strides, ndim);
    ptrdiff_t width = 1;
    bool is_cut = false;
    for (int loop = 0; loop < ndim && width < SHORT_LOOP; loop++) {
        const int axis = order[loop];
        const ptrdiff_t length = span_length(box->spans[axis]);
        if (is_cut && length >= SHORT_LOOP) {
            memmove(&order[1], &order[0], (size_t)loop * sizeof *order);
            order[0] = axis;
        }
        width *= length;
        is_cut = is_cut || length < program->shape.lengths[axis];
    }
}

/* tiles.c adds up the scratch that this takes. */
static void run_program(TileRun *run, const Program *program, const Box *box,
                        const Strided *targets, char *scratch)
{
    if (program->forwards) {
        forward(run, program->windows, box, targets, scratch);
        return;
    }
    const int ndim = program->shape.ndim;
    int order[MAX_FUSED_AXES];
    order_loops(order, program, box, &targets[0]);
    Box interior;
    if (program->windows && ndim > 0 && find_interior(program, box, order, &interior)) {
        run_on_part(run, program, &interior, box, targets, scratch);
        run_around(run, program, box, &interior, targets, scratch);
        return;
    }
    Strided *held = (Strided *)scratch;
    Strided *operands = held + program->window_count;
    scratch +=
        whole_lines((char *)(operands + program->read_count + program->output_count) - scratch);
    for (const StageWindow *window = program->windows; window; window = window->next) {
        const Box part = window_box(window, box);
        const Strided *array = array_in_place(window->stage, &part);
        Strided *own = &held[window->number];
        if (array) {
            *own = at_box(*array, &part, window->stage->node->shape.ndim);
        } else {
            *own = (Strided){scratch, {0}};
            scratch += whole_lines(lay_out_window(own, window, &part, order, ndim));
            fill_stage(run, window->stage, &part, own, scratch);
        }
    }
    for (const FusedTerm *read = program->reads; read; read = read->next) {
        operands[read->view] = read->kind == TERM_ARRAY
                                   ? at_box(read->array, box, ndim)
                                   : read_window(read, box, &held[read->window->number]);
    }
    for (int i = 0; i < program->output_count; i++) {
        operands[program->read_count + i] = targets[i];
    }
    interpret(run, program, box, order, operands, scratch);
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Tiles ---- */

static void merge_fold(Pass *pass, Fold *part)
{
    while (atomic_exchange(&pass->is_folding, true)) {
        /* Another thread is merging one number. */
    }
    if (part->loop) {
        fold_elements(pass->fold, part->value.bytes, 1, pass->root->outputs[0]->itemsize);
    } else {
        pass->fold->count += part->count;
    }
    pass->is_folding = false;
}

static void run_tile(const void *context, const Block *block, Worker *worker)
{
    Pass *pass = (Pass *)context;
    TileRun run = {pass, active_kernels(), .scratch = worker->scratch};
    run.overflows_cache = saturating_product(shape_size(&pass->shape), pass->root->widest_item) >=
                          stream_threshold() / 2;
    Box box = {0};
    list_block_spans(block, box.spans);
    Strided targets[MAX_OUTPUTS];
    targets[0] = pass->targets[0];
    targets[0].data = NULL; /* a fold has strides alone */
    for (int i = pass->fold != NULL; i < pass->output_count; i++) {
        targets[i] = at_box(pass->targets[i], &box, pass->shape.ndim);
    }
    if (pass->fold) {
        run.fold = (Fold){pass->fold->loop, .data = pass->fold->data};
    }
    take_flags(pass->watched_flags);
    run_program(&run, pass->root, &box, targets, worker->scratch);
    if (pass->fold) {
        merge_fold(pass, &run.fold);
    }
}

Status run_pass(Pass *pass, Progress *progress)
{
    int order[MAX_FUSED_AXES];
    order_by_strides(order, pass->targets[0].strides, pass->shape.ndim);
    Blocks blocks;
    start_blocks(&blocks, 0, NULL);
    for (int i = 0; i < pass->shape.ndim; i++) {
        const int axis = order[i];
        keep_block_axis(&blocks, axis, (Span){0, pass->shape.lengths[axis]}, NULL);
        cut_axis(&blocks, i, pass->tile[axis], 1);
    }
    const Task task = {run_tile, pass, pass->work, .scratch_bytes = pass->scratch_bytes};
    return run_blocks(&blocks, &task, progress);
}
