#include "core/adjoint/axis_borders.h"

#include "core/settings.h"
#include "core/values/ramps.h"
#include "core/values/statistics.h"

static const AdjointKernels *kernels_for(const FaceTile *tile)
{
    return &active_kernels()->adjoint[precision_of(tile->pad->number)];
}

/* The sums for the data from `index` on, by `step`. */
static Lanes sums_at(const FaceTile *tile, ptrdiff_t index, ptrdiff_t step)
{
    Lanes sums = source_lanes(tile, index - ((const AxisBorders *)tile->pad)->summed.start);
    sums.step *= step;
    return sums;
}

/* Which of a run's elements, counted from its start, are among the indices. */
static Span part_within(SourceRun run, Span indices)
{
    const Span from_first = {indices.start - run.first, indices.stop - run.first};
    if (run.step == 0) {
        return (Span){0, from_first.start <= 0 && from_first.stop > 0 ? run.count : 0};
    }
    const Span part = run.step > 0 ? from_first : (Span){1 - from_first.stop, 1 - from_first.start};
    return (Span){clamp(part.start, 0, run.count), clamp(part.stop, 0, run.count)};
}

/* The elements that the first of some border positions come from, or for an odd reflection those
   that it reflects. */
static SourceRun first_run(const Axis *axis, int side, Span positions)
{
    const ModeInfo *mode = mode_of(axis, side);
    SourceRun run = axis->length > 1 && mode->run_at
                        ? mode->run_at(axis->length, positions.start)
                        : (SourceRun){side == BEFORE ? 0 : axis->length - 1, PTRDIFF_MAX, 0};
    run.count = smaller(run.count, span_length(positions));
    return run;
}

Span take_part_that_reaches(Span *rest, const Axis *axis, int side, Span summed)
{
    const Span border = *rest;
    const BorderKind kind = mode_of(axis, side)->kind;
    rest->start = rest->stop;
    if (kind == BORDER_STATISTIC) {
        const Span span = statistic_span(axis, side);
        return span.start < summed.stop && summed.start < span.stop ? border : *rest;
    }
    const int ends = (summed.start == 0) + (summed.stop == axis->length);
    if (ends == 2 || (ends == 1 && kind == BORDER_ODD)) {
        return border;
    }
    const SourceRun run = first_run(axis, side, border);
    const Span part = part_within(run, summed);
    rest->start = border.start + run.count;
    return (Span){border.start + part.start, border.start + part.stop};
}

/* dst += scale * src, at `count` positions. */
static void add(const FaceTile *tile, Lanes dst, Lanes src, ptrdiff_t count, long double scale)
{
    const Loop groups = {tile->groups.count, dst.group_stride, src.group_stride};
    const Loop lanes = {tile->lanes.count, dst.lane_stride, src.lane_stride};
    const bool is_innermost = magnitude(tile->axis->src_stride) < magnitude(tile->lanes.src_stride);
    Progress *progress = tile->worker->progress;
    for (ptrdiff_t done = 0; done < count && scale != 0 && !progress->stopped;) {
        const Loop along = {stretch_length(tile, count - done), dst.step, src.step};
        const Nest nest =
            is_innermost ? (Nest){groups, lanes, along} : (Nest){groups, along, lanes};
        kernels_for(tile)->accumulate(dst.data + done * dst.step, src.data + done * src.step, &nest,
                                      tile->pad->itemsize, scale);
        stop_after(progress, KERNEL_CALL_WORK + along.count * lane_count(tile) * ARITHMETIC_WORK);
        done += along.count;
    }
}

static void add_to_run(const FaceTile *tile, SourceRun run, Lanes src, long double scale)
{
    const Span part = part_within(run, ((const AxisBorders *)tile->pad)->summed);
    if (span_length(part) > 0) {
        src.data += part.start * src.step;
        add(tile, sums_at(tile, run.first + part.start * run.step, run.step), src,
            span_length(part), scale);
    }
}

void add_back_ramp(const FaceTile *tile, int side, const char *forward)
{
    (void)forward;
    const Axis *axis = tile->axis;
    const Span span = border_span(axis, side);
    const SourceRun edge = {side == BEFORE ? 0 : axis->length - 1, 1, 0};
    for (ptrdiff_t p = span.start; p < span.stop && !tile->worker->progress->stopped; p++) {
        add_to_run(tile, edge, result_lanes(tile, p), edge_weight(axis, side, p));
    }
}

static void add_back_copies(const FaceTile *tile, int side)
{
    Span rest = border_span(tile->axis, side);
    while (span_length(rest) > 0 && !tile->worker->progress->stopped) {
        const SourceRun run = first_run(tile->axis, side, rest);
        add_to_run(tile, run, result_lanes(tile, rest.start), 1);
        rest.start += run.count;
    }
}

/* Rounding aside, an odd reflection is the even one, negated about the last element where it runs
   backwards, plus twice (last - first) for each period that it lies from the data. */
void add_back_odd_reflection(const FaceTile *tile, int side, const char *forward)
{
    (void)forward;
    const Axis *axis = tile->axis;
    if (axis->length == 1) {
        add_back_copies(tile, side);
        return;
    }
    const ptrdiff_t period = (ptrdiff_t)mode_of(axis, side)->period(axis->length);
    Span rest = border_span(axis, side);
    while (span_length(rest) > 0 && !tile->worker->progress->stopped) {
        const ptrdiff_t p = rest.start;
        const SourceRun run = first_run(axis, side, rest);
        const ptrdiff_t periods = p < 0 ? -((-p - 1) / period) - 1 : p / period;
        const Lanes border = result_lanes(tile, p);
        add_to_run(tile, run, border, run.step);
        add_to_run(tile, (SourceRun){0, run.count, 0}, border, -2 * (long double)periods);
        add_to_run(tile, (SourceRun){axis->length - 1, run.count, 0}, border,
                   2 * (long double)(periods + (run.step < 0)));
        rest.start += run.count;
    }
}

/* ---- Statistics ---- */

/* Sums each lane's border, times `scale`, into a dense row. */
static void sum_border(char *amounts, const FaceTile *tile, int side, long double scale)
{
    const Span border = border_span(tile->axis, side);
    memset(amounts, 0, (size_t)(lane_count(tile) * tile->pad->itemsize));
    add(tile, dense_row(tile, amounts), result_lanes(tile, border.start), span_length(border),
        scale);
}

void add_back_mean(const FaceTile *tile, int side, const char *forward)
{
    (void)forward;
    const Span span = statistic_span(tile->axis, side);
    if (span_length(span) > 0) {
        char amounts[TILE_BYTES];
        sum_border(amounts, tile, side, 1);
        add_to_run(tile, (SourceRun){span.start, span_length(span), +1}, dense_row(tile, amounts),
                   1 / (long double)span_length(span));
    }
}

/* The elements that a side selects from, and the sums for them, which are laid out alike. */
typedef struct {
    const char *values;
    char *sums;
    Reduction reduction;
} Candidates;

static Candidates candidates_of(const FaceTile *tile, int side, const char *forward)
{
    const Span span = statistic_span(tile->axis, side);
    char *sums = sums_at(tile, span.start, 1).data;
    const Loop groups = {tile->groups.count, tile->groups.src_stride, tile->groups.src_stride};
    const Loop lanes = {tile->lanes.count, tile->lanes.src_stride, tile->lanes.src_stride};
    const Loop along = {span_length(span), tile->axis->src_stride, tile->axis->src_stride};
    const Worker *worker = tile->worker;
    return (Candidates){
        forward + (sums - tile->pad->src),
        sums,
        {{groups, lanes, along}, SUM_SEQUENTIAL, worker->scratch, worker->progress}};
}

static void share(const FaceTile *tile, const Candidates *among, const char *selected,
                  const char *amounts)
{
    kernels_for(tile)->share(among->sums, among->values, &among->reduction.tile, selected, amounts,
                             tile->worker->progress);
}

void add_back_extreme(const FaceTile *tile, int side, const char *forward)
{
    char amounts[TILE_BYTES];
    char extremes[TILE_BYTES];
    const Candidates among = candidates_of(tile, side, forward);
    sum_border(amounts, tile, side, 1);
    mode_of(tile->axis, side)
        ->reduction()(extremes, among.values, native(tile->pad->number), &among.reduction);
    share(tile, &among, extremes, amounts);
}

void add_back_median(const FaceTile *tile, int side, const char *forward)
{
    const Candidates among = candidates_of(tile, side, forward);
    const ptrdiff_t length = among.reduction.tile.along.count;
    if (length == 0) {
        return;
    }
    char amounts[TILE_BYTES];
    Ranked middles;
    sum_border(amounts, tile, side, length % 2 == 0 ? 0.5L : 1);
    active_kernels()->middles(&middles, among.values, native(tile->pad->number), &among.reduction);
    share(tile, &among, middles.lower, amounts);
    if (length % 2 == 0) {
        share(tile, &among, middles.upper, amounts);
    }
}

/* ---- Both sides of an axis ---- */

static void add_back_tile(const void *forward, const FaceTile *tile)
{
    for (int side = BEFORE; side <= AFTER; side++) {
        if (computes_side(tile->axis, side)) {
            mode_of(tile->axis, side)->add_back(tile, side, forward);
        } else if (shows_border(tile->axis, side, BORDER_COPIED)) {
            add_back_copies(tile, side);
        }
    }
}

Status add_back_borders(const AxisBorders *borders, int index, Progress *progress)
{
    const Pad *pad = &borders->pad;
    const Axis *axis = &pad->axes[index];
    FaceTask task = {
        .run = add_back_tile,
        .context = borders->forward,
        .lane_work =
            saturating_product(larger(axis->extent, span_length(borders->summed)), pad->itemsize),
    };
    for (int side = BEFORE; side <= AFTER; side++) {
        const ModeInfo *mode = mode_of(axis, side);
        if (mode->selects && mode->scratch_bytes) {
            task.scratch_bytes =
                larger(task.scratch_bytes, mode->scratch_bytes(axis, side, pad->number));
        }
    }
    return for_each_face_tile(pad, index, &task, progress);
}
