#include "core/adjoint/computed_borders.h"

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
    Lanes sums = source_lanes(tile, index);
    sums.step *= step;
    return sums;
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

void add_back_ramp(const FaceTile *tile, int side, const char *forward)
{
    (void)forward;
    const Axis *axis = tile->axis;
    const Span span = border_span(axis, side);
    const Lanes edge = sums_at(tile, side == BEFORE ? 0 : axis->length - 1, 0);
    for (ptrdiff_t p = span.start; p < span.stop && !tile->worker->progress->stopped; p++) {
        add(tile, edge, result_lanes(tile, p), 1, edge_weight(axis, side, p));
    }
}

/* Rounding aside, an odd reflection is the even one, negated about the last element where it runs
   backwards, plus twice (last - first) for each period that it lies from the data. */
void add_back_odd_reflection(const FaceTile *tile, int side, const char *forward)
{
    (void)forward;
    const Axis *axis = tile->axis;
    const Span span = border_span(axis, side);
    const Lanes first = sums_at(tile, 0, 0);
    const Lanes last = sums_at(tile, axis->length - 1, 0);
    if (axis->length == 1) {
        add(tile, first, result_lanes(tile, span.start), span_length(span), 1);
        return;
    }
    const ModeInfo *mode = mode_of(axis, side);
    const ptrdiff_t period = (ptrdiff_t)mode->period(axis->length);
    for (ptrdiff_t p = span.start; p < span.stop && !tile->worker->progress->stopped;) {
        const SourceRun run = mode->run_at(axis->length, p);
        const ptrdiff_t count = smaller(run.count, span.stop - p);
        const ptrdiff_t periods = p < 0 ? -((-p - 1) / period) - 1 : p / period;
        const Lanes border = result_lanes(tile, p);
        add(tile, sums_at(tile, run.first, run.step), border, count, run.step);
        add(tile, first, border, count, -2 * (long double)periods);
        add(tile, last, border, count, 2 * (long double)(periods + (run.step < 0)));
        p += count;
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
        add(tile, sums_at(tile, span.start, 1), dense_row(tile, amounts), span_length(span),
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
    char *sums = (char *)source_at(tile, span.start);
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
        }
    }
}

Status add_back_computed_borders(const Pad *pad, int index, const char *forward, Progress *progress)
{
    const Axis *axis = &pad->axes[index];
    if (!shows_either_border(axis, BORDER_COMPUTED)) {
        return STATUS_OK;
    }
    FaceTask task = {
        .run = add_back_tile,
        .context = forward,
        .lane_work = saturating_product(larger(axis->extent, axis->length), pad->itemsize),
    };
    for (int side = BEFORE; side <= AFTER; side++) {
        const ModeInfo *mode = mode_of(axis, side);
        if (mode->selects && mode->scratch_bytes) {
            task.scratch_bytes =
                larger(task.scratch_bytes, mode->scratch_bytes(axis, side, pad->itemsize));
        }
    }
    return for_each_face_tile(pad, index, &task, progress);
}
