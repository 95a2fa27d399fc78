/* Runs a program's operations over a box, one cache-sized block at a time. */
#include "core/fusion/program.h"

#include "base/float_flags.h"
#include "core/settings.h"

/* One run of a program over a box. */
typedef struct {
    TileRun *run;
    const Program *program;
    const Strided *operands; /* the reads, and then the targets */
    BlockView *views;  /* numbered as in program.h; each is dense along its rows, or a scalar */
    bool *is_buffered; /* for each operand, whether its view is a buffer and not itself */
    ptrdiff_t lengths[NEST_DEPTH]; /* of the present block */
    bool is_flat;                  /* every view is dense, so a block can run as one row */
} Frame;

/* ---- Scratch ---- */

/* The gap after each buffer keeps NumPy from taking its neighbours for overlapping. */
static ptrdiff_t buffer_pitch(const Program *program, ptrdiff_t points)
{
    return whole_lines(saturating_product(points, program->widest_item)) + CACHE_LINE;
}

/* The room for all the buffers. It serves even if every read must be gathered into one. */
static ptrdiff_t buffer_room(const Program *program, ptrdiff_t points)
{
    const ptrdiff_t count = program->buffer_count + program->read_count;
    return clamp(L2_BLOCK_BYTES / 2, count * buffer_pitch(program, 1),
                 count * buffer_pitch(program, smaller(points, L2_BLOCK_BYTES)));
}

static ptrdiff_t table_bytes(const Program *program)
{
    const ptrdiff_t for_operand = MAX_FUSED_AXES * sizeof(ptrdiff_t) + sizeof(bool);
    return whole_lines(program->view_count * (ptrdiff_t)sizeof(BlockView) +
                       operand_count(program) * for_operand);
}

ptrdiff_t interpreter_bytes(const Program *program, ptrdiff_t points)
{
    return table_bytes(program) + buffer_room(program, points);
}

/* ---- Views ---- */

static ptrdiff_t block_points(const Frame *frame)
{
    return frame->lengths[0] * frame->lengths[1] * frame->lengths[2];
}

static ALWAYS_INLINE bool has_even_rows(const Frame *frame, const BlockView *view)
{
    const ptrdiff_t row = frame->lengths[0] * view->strides[0];
    return (frame->lengths[1] == 1 || view->strides[1] == row) &&
           (frame->lengths[2] == 1 || view->strides[2] == row * frame->lengths[1]);
}

static ALWAYS_INLINE BlockView dense_view(const Frame *frame, char *data, ptrdiff_t itemsize)
{
    const ptrdiff_t row = frame->lengths[0] * itemsize;
    return (BlockView){data, {itemsize, row, row * frame->lengths[1]}, false};
}

static ALWAYS_INLINE bool is_cold(const TileRun *run, const char *data)
{
    return run->overflows_cache &&
           (uintptr_t)data - (uintptr_t)run->scratch >= (size_t)run->pass->scratch_bytes;
}

/* Where an operand lies, from the box's first point. */
static ALWAYS_INLINE BlockView operand_view(const Frame *frame, const Blocks *blocks, int operand)
{
    return (BlockView){frame->operands[operand].data,
                       {operand_stride(blocks, 0, operand), operand_stride(blocks, 1, operand),
                        operand_stride(blocks, 2, operand)},
                       is_cold(frame->run, frame->operands[operand].data)};
}

static ALWAYS_INLINE BlockView view_in_block(const Frame *frame, const Block *block, int operand)
{
    BlockView view = operand_view(frame, block->blocks, operand);
    view.data += block_offset(block, operand);
    return view;
}

/* The first bytes of a buffer, as chains see them. */
static BlockView *strip_of_buffer(const Frame *frame, int buffer)
{
    return &frame->views[strip_view(frame->program, buffer)];
}

static Nest nest_between(const Frame *frame, const BlockView *dst, const BlockView *src)
{
    return (Nest){{frame->lengths[2], dst->strides[2], src->strides[2]},
                  {frame->lengths[1], dst->strides[1], src->strides[1]},
                  {frame->lengths[0], dst->strides[0], src->strides[0]}};
}

static void copy_view(const Frame *frame, const BlockView *dst, const BlockView *src,
                      ptrdiff_t itemsize)
{
    Nest nest = nest_between(frame, dst, src);
    ptrdiff_t cell = itemsize;
    while (nest.inner.dst_stride == cell && nest.inner.src_stride == cell) {
        cell *= nest.inner.count;
        nest = (Nest){ONCE, nest.outer, nest.middle};
    }
    frame->run->kernels->copy(dst->data, src->data, &nest, cell);
}

/* ---- One operation, or one chain ---- */

static ALWAYS_INLINE BlockView view_of_term(const Frame *frame, const FusedTerm *term)
{
    return term->kind == TERM_CONSTANT ? (BlockView){term->node->constant.bytes, {0}, false}
                                       : frame->views[term->view];
}

static void call_loop(const Frame *frame, const FusedTerm *term)
{
    const Operation *operation = &term->node->operation;
    const int count = term->input_count + 1;
    BlockView views[MAX_INPUTS + 1];
    ptrdiff_t strides[MAX_INPUTS + 1];
    bool is_one_row = true;
    for (int i = 0; i < count; i++) {
        views[i] = view_of_term(frame, i < term->input_count ? term->inputs[i] : term);
        strides[i] = views[i].strides[0];
        is_one_row = is_one_row && has_even_rows(frame, &views[i]);
    }
    const ptrdiff_t length = is_one_row ? block_points(frame) : frame->lengths[0];
    for (ptrdiff_t plane = 0; plane < (is_one_row ? 1 : frame->lengths[2]); plane++) {
        for (ptrdiff_t row = 0; row < (is_one_row ? 1 : frame->lengths[1]); row++) {
            char *rows[MAX_INPUTS + 1];
            for (int i = 0; i < count; i++) {
                rows[i] = views[i].data + plane * views[i].strides[2] + row * views[i].strides[1];
            }
            operation->loop(rows, &length, strides, operation->data);
        }
    }
}

static void run_term(const Frame *frame, FusedTerm *term)
{
    const Node *node = term->node;
    if (node->operation.loop) {
        call_loop(frame, term);
    } else {
        const BlockView dst = view_of_term(frame, term);
        const BlockView src = view_of_term(frame, term->inputs[0]);
        const Nest nest = nest_between(frame, &dst, &src);
        frame->run->kernels->cast(dst.data, native(node->number), src.data,
                                  native(term->inputs[0]->node->number), &nest);
    }
    const int raised = take_flags(frame->run->pass->watched_flags) & node->operation.watched_flags;
    if (raised) {
        term->raised |= raised;
    }
}

/* Returns false if the terms must run one by one: because the rows are shorter than a vector, or
   to learn which of them raised a floating-point flag. */
static bool run_chain(const Frame *frame, const FusedTerm *first)
{
    const ChainPlan *plan = &first->chain;
    Chain chain = {plan->links,
                   plan->link_count,
                   frame->views,
                   frame->lengths[2],
                   frame->lengths[1],
                   frame->lengths[0] * first->itemsize,
                   frame->run->overflows_cache};
    if (frame->is_flat || (!plan->uses_operands && chain.rows > 1)) {
        chain.planes = chain.rows = 1;
        chain.row_bytes = block_points(frame) * first->itemsize;
    }
    if (chain.row_bytes < frame->run->kernels->vector_bytes) {
        return false;
    }
    const ChainKernels *kernels = frame->run->kernels->chains;
    if (!plan->is_float) {
        kernels->integers[size_class(first->itemsize)](&chain);
        return true;
    }
    kernels->floats[size_class(first->itemsize)](&chain);
    return !(take_flags(frame->run->pass->watched_flags) & plan->watched_flags);
}

/* ---- One block ---- */

void fold_elements(Fold *fold, char *elements, ptrdiff_t count, ptrdiff_t itemsize)
{
    if (!fold->loop) {
        fold->count += active_kernels()->elementwise->count_nonzero(elements, count);
        return;
    }
    if (fold->count++ == 0) {
        memcpy(fold->value.bytes, elements, (size_t)itemsize);
    }
    fold->loop((char *[]){fold->value.bytes, elements, fold->value.bytes}, &count,
               (ptrdiff_t[]){0, itemsize, 0}, fold->data);
}

static void fold_block(const Frame *frame, const FusedTerm *output)
{
    BlockView view = view_of_term(frame, output);
    if (view.strides[0] != output->itemsize || !has_even_rows(frame, &view)) {
        const BlockView dense =
            dense_view(frame, strip_of_buffer(frame, 0)->data, output->itemsize);
        copy_view(frame, &dense, &view, output->itemsize);
        view = dense;
    }
    fold_elements(&frame->run->fold, view.data, block_points(frame), output->itemsize);
    take_flags(frame->run->pass->watched_flags);
}

static bool is_folded(const Frame *frame, int output)
{
    const Pass *pass = frame->run->pass;
    return output == 0 && frame->program == pass->root && pass->fold;
}

static void run_block(Frame *frame, const Block *block)
{
    const Program *program = frame->program;
    for (int i = 0; i < NEST_DEPTH; i++) {
        frame->lengths[i] = block_length(block, i);
    }
    for (int i = 0; i < operand_count(program) && block->number > 0; i++) {
        if (!frame->is_buffered[i]) {
            frame->views[i].data = frame->operands[i].data + block_offset(block, i);
        }
    }
    for (const FusedTerm *read = program->reads; read; read = read->next) {
        if (frame->is_buffered[read->view]) {
            const BlockView view = view_in_block(frame, block, read->view);
            copy_view(frame, &frame->views[read->view], &view, read->itemsize);
        }
    }
    for (FusedTerm *term = program->computed; term;) {
        const bool is_done = term->chain.term_count > 0 && run_chain(frame, term);
        for (ptrdiff_t left = larger(term->chain.term_count, 1); left > 0;
             left--, term = term->next) {
            if (!is_done) {
                run_term(frame, term);
            }
        }
    }
    for (int i = 0; i < program->output_count; i++) {
        const FusedTerm *output = program->outputs[i];
        const int target = program->read_count + i;
        if (is_folded(frame, i)) {
            fold_block(frame, output);
        } else if (output->view != target || frame->is_buffered[target]) {
            const BlockView from = view_of_term(frame, output);
            const BlockView to = view_in_block(frame, block, target);
            copy_view(frame, &to, &from, output->itemsize);
        }
    }
}

/* ---- The box ---- */

/* Uses an operand where it lies, if the loops can. Returns whether it needs a buffer. */
static bool place_operand(const Frame *frame, const Blocks *blocks, int operand, ptrdiff_t itemsize)
{
    const BlockView view = frame->views[operand] = operand_view(frame, blocks, operand);
    return frame->is_buffered[operand] =
               frame->program->computed &&
               (view.strides[0] != itemsize || (frame->is_flat && !has_even_rows(frame, &view)));
}

/* Decides which operands need buffers, and returns how many points a block should have. */
static ptrdiff_t place_operands(Frame *frame, const Blocks *blocks)
{
    const Program *program = frame->program;
    const Pass *pass = frame->run->pass;
    frame->is_flat =
        frame->lengths[0] < SHORT_LOOP ||
        frame->lengths[0] * program->narrowest_chained_item < frame->run->kernels->vector_bytes;
    ptrdiff_t gathered = 0;
    for (const FusedTerm *read = program->reads; read; read = read->next) {
        gathered += place_operand(frame, blocks, read->view, read->itemsize);
    }
    ptrdiff_t busy = program->busy_buffer_count + gathered;
    for (int i = 0; i < program->output_count; i++) {
        const int target = program->read_count + i;
        place_operand(frame, blocks, target, program->outputs[i]->itemsize);
        frame->is_buffered[target] |=
            is_folded(frame, i) || (program == pass->root && pass->is_in_place);
        busy += frame->is_buffered[target];
    }
    const ptrdiff_t count = program->buffer_count + gathered;
    const ptrdiff_t bytes = saturating_product(blocks->points, program->widest_item);
    if (bytes <= L1_BLOCK_BYTES / 6 &&
        count * buffer_pitch(program, blocks->points) <= buffer_room(program, blocks->points)) {
        return blocks->points; /* which spares a small box the divisions */
    }
    /* The busy buffers should fit the first-level cache. The rest need only fit the scratch. */
    const ptrdiff_t lines = buffer_room(program, blocks->points) / CACHE_LINE / count - 1;
    const ptrdiff_t cached = busy ? L1_BLOCK_BYTES / smaller(busy, 6) : PTRDIFF_MAX;
    return larger(smaller(lines * CACHE_LINE, cached) / program->widest_item, 1);
}

/* The views of buffers suit a whole block. They suit a last, shorter one too, since that is short
   on its outermost axis. */
static void place_buffers(const Frame *frame, char *buffers)
{
    const Program *program = frame->program;
    const ptrdiff_t pitch = buffer_pitch(program, block_points(frame));
    for (int i = 0; i < program->buffer_count; i++) {
        *strip_of_buffer(frame, i) = (BlockView){buffers + i * pitch, {0}, false};
    }
    for (const FusedTerm *term = program->computed; term; term = term->next) {
        if (term->view >= operand_count(program) || frame->is_buffered[term->view]) {
            frame->views[term->view] =
                dense_view(frame, buffers + term->buffer * pitch, term->itemsize);
        }
    }
    char *spare = buffers + program->buffer_count * pitch;
    for (const FusedTerm *read = program->reads; read; read = read->next) {
        if (frame->is_buffered[read->view]) {
            frame->views[read->view] = dense_view(frame, spare, read->itemsize);
            spare += pitch;
        }
    }
}

static void take_steps(Frame *frame, const Blocks *blocks)
{
    for (int i = 0; i < NEST_DEPTH; i++) {
        frame->lengths[i] = i < blocks->ndim ? blocks->axes[i].step : 1;
    }
}

void interpret(TileRun *run, const Program *program, const Box *box, const int *order,
               const Strided *operands, char *scratch)
{
    const int count = operand_count(program);
    Frame frame = {run, program, operands, .views = (BlockView *)scratch};
    ptrdiff_t *table = (ptrdiff_t *)(frame.views + program->view_count);
    ptrdiff_t *strides = (ptrdiff_t *)frame.views; /* which is free until the operands are placed */
    frame.is_buffered = (bool *)(table + (ptrdiff_t)count * MAX_FUSED_AXES);
    Blocks blocks;
    start_blocks(&blocks, count, table);
    for (int i = 0; i < program->shape.ndim; i++) {
        for (int operand = 0; operand < count; operand++) {
            strides[operand] = operands[operand].strides[order[i]];
        }
        add_block_axis(&blocks, span_length(box->spans[order[i]]), strides);
    }
    take_steps(&frame, &blocks);
    cut_blocks(&blocks, place_operands(&frame, &blocks), NEST_DEPTH);
    take_steps(&frame, &blocks);
    place_buffers(&frame, scratch + table_bytes(program));
    FOR_EACH_BLOCK (block, &blocks) {
        run_block(&frame, block);
    }
}
