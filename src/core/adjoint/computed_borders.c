/* The gradients of the value modes, and those for constants and end values. */
#include "core/adjoint/adjoint.h"
#include "core/axis_map.h"
#include "core/values/face.h"
#include "core/settings.h"
#include "core/values/value_modes.h"

/* The sums for the data from `index` on, by `step`. */
static Lanes sums_at(const Bundle *bundle, ptrdiff_t index, ptrdiff_t step)
{
    Lanes sums = source_lanes(bundle, index);
    sums.step *= step;
    return sums;
}

/* dst += scale * src, at `count` positions. */
static void add(const Bundle *bundle, Lanes dst, Lanes src, ptrdiff_t count, long double scale)
{
    const Loop groups = {bundle->groups.count, dst.group_stride, src.group_stride};
    const Loop lanes = {bundle->lanes.count, dst.lane_stride, src.lane_stride};
    const bool is_innermost =
        magnitude(bundle->axis->src_stride) < magnitude(bundle->lanes.src_stride);
    Progress *progress = bundle->worker->progress;
    for (ptrdiff_t done = 0; done < count && scale != 0 && !progress->stopped;) {
        const Loop along = {stretch_length(bundle, count - done), dst.step, src.step};
        const Nest nest =
            is_innermost ? (Nest){groups, lanes, along} : (Nest){groups, along, lanes};
        adjoint_kernels(active_kernels(), bundle->pad)
            ->accumulate(dst.data + done * dst.step, src.data + done * src.step, &nest,
                         bundle->pad->itemsize, scale);
        stop_after(progress, KERNEL_CALL_WORK + along.count * lane_count(bundle) * ARITHMETIC_WORK);
        done += along.count;
    }
}

/* How much of the edge there is in a ramp at this position. The rest is its end value. */
static long double edge_weight(const Axis *axis, int side, ptrdiff_t position)
{
    const ptrdiff_t width = axis->sides[side].width;
    const ptrdiff_t distance = side == BEFORE ? -position : position - axis->length + 1;
    return (long double)(width - distance) / (long double)width;
}

static void fold_ramp(const Bundle *bundle, int side)
{
    const Axis *axis = bundle->axis;
    const Span span = border_span(axis, side);
    const Lanes edge = sums_at(bundle, side == BEFORE ? 0 : axis->length - 1, 0);
    for (ptrdiff_t p = span.start; p < span.stop && !bundle->worker->progress->stopped; p++) {
        add(bundle, edge, result_lanes(bundle, p), 1, edge_weight(axis, side, p));
    }
}

/* Rounding aside, an odd reflection is the even one, negated about the last element where it runs
   backwards, plus twice (last - first) for each period that it lies from the data. */
static void fold_odd_reflection(const Bundle *bundle, int side)
{
    const Axis *axis = bundle->axis;
    const Span span = border_span(axis, side);
    const Lanes first = sums_at(bundle, 0, 0);
    const Lanes last = sums_at(bundle, axis->length - 1, 0);
    if (axis->length == 1) {
        add(bundle, first, result_lanes(bundle, span.start), span_length(span), 1);
        return;
    }
    const Mode even = axis->sides[side].mode == MODE_ODD_REFLECT ? MODE_REFLECT : MODE_SYMMETRIC;
    const ptrdiff_t period = (ptrdiff_t)period_of(even, axis->length);
    for (ptrdiff_t p = span.start; p < span.stop && !bundle->worker->progress->stopped;) {
        const Run run = periodic_run(even, axis->length, p);
        const ptrdiff_t count = smaller(run.count, span.stop - p);
        const ptrdiff_t periods = p < 0 ? -((-p - 1) / period) - 1 : p / period;
        const Lanes border = result_lanes(bundle, p);
        add(bundle, sums_at(bundle, run.first, run.step), border, count, run.step);
        add(bundle, first, border, count, -2 * (long double)periods);
        add(bundle, last, border, count, 2 * (long double)(periods + (run.step < 0)));
        p += count;
    }
}

static void share_selected(const Bundle *bundle, int side, const char *forward, const char *amounts)
{
    const Kernels *kernels = active_kernels();
    const Number number = bundle->pad->number;
    const Mode mode = bundle->axis->sides[side].mode;
    const Span span = statistic_span(bundle->axis, side);
    char *sums = (char *)source_at(bundle, span.start);
    const char *values = forward + (sums - bundle->pad->src);
    const Loop groups = {bundle->groups.count, bundle->groups.src_stride,
                         bundle->groups.src_stride};
    const Loop lanes = {bundle->lanes.count, bundle->lanes.src_stride, bundle->lanes.src_stride};
    const Loop along = {span_length(span), bundle->axis->src_stride, bundle->axis->src_stride};
    Progress *progress = bundle->worker->progress;
    const Reduction reduction = {
        {groups, lanes, along}, SUM_SEQUENTIAL, bundle->worker->scratch, progress};

    Ranked selected;
    if (mode == MODE_MEDIAN) {
        kernels->middles[number](&selected, values, &reduction);
    } else {
        (mode == MODE_MAXIMUM ? kernels->maximum : kernels->minimum)[number](selected.lower, values,
                                                                             &reduction);
    }
    const AdjointKernels *adjoint = adjoint_kernels(kernels, bundle->pad);
    adjoint->share(sums, values, &reduction.tile, selected.lower, amounts, progress);
    if (mode == MODE_MEDIAN && along.count % 2 == 0) {
        adjoint->share(sums, values, &reduction.tile, selected.upper, amounts, progress);
    }
}

static void fold_statistic(const Bundle *bundle, int side, const char *forward)
{
    const Mode mode = bundle->axis->sides[side].mode;
    const Span border = border_span(bundle->axis, side);
    const Span span = statistic_span(bundle->axis, side);
    const ptrdiff_t length = span_length(span);
    if (length == 0) {
        return;
    }
    char amounts[TILE_BYTES];
    memset(amounts, 0, (size_t)(lane_count(bundle) * bundle->pad->itemsize));
    const bool has_two_middles = mode == MODE_MEDIAN && length % 2 == 0;
    add(bundle, dense_row(bundle, amounts), result_lanes(bundle, border.start), span_length(border),
        has_two_middles ? 0.5L : 1);
    if (mode == MODE_MEAN) {
        add(bundle, sums_at(bundle, span.start, 1), dense_row(bundle, amounts), length,
            1 / (long double)length);
    } else {
        share_selected(bundle, side, forward, amounts);
    }
}

static void fold_bundle(const void *forward, const Bundle *bundle)
{
    for (int side = BEFORE; side <= AFTER; side++) {
        const Mode mode = bundle->axis->sides[side].mode;
        if (!computes_side(bundle->axis, side)) {
            continue;
        }
        if (is_statistic(mode)) {
            fold_statistic(bundle, side, forward);
        } else if (mode == MODE_LINEAR_RAMP) {
            fold_ramp(bundle, side);
        } else {
            fold_odd_reflection(bundle, side);
        }
    }
}

Status fold_computed_borders(const Pad *pad, int index, const char *forward, Progress *progress)
{
    const Axis *axis = &pad->axes[index];
    if (!computes_side(axis, BEFORE) && !computes_side(axis, AFTER)) {
        return STATUS_OK;
    }
    const bool has_median =
        axis->sides[BEFORE].mode == MODE_MEDIAN || axis->sides[AFTER].mode == MODE_MEDIAN;
    const FaceJob job = {
        .run = fold_bundle,
        .context = forward,
        .lane_work = saturating_product(larger(axis->extent, axis->length), pad->itemsize),
        .scratch_bytes = has_median ? median_scratch_bytes(axis->length, pad->itemsize) : 0,
    };
    return for_each_bundle(pad, index, &job, progress);
}

/* ---- Constants and end values ---- */

/* The loop with its roles exchanged, as the gradient flows against the data. */
static Loop backwards(Loop loop)
{
    return (Loop){loop.count, loop.src_stride, loop.dst_stride};
}

static void add_total(const Bundle *bundle, const char *gradient, Loop along, long double scale,
                      long double value[2])
{
    const Pad *pad = bundle->pad;
    const Loop groups = backwards(bundle->groups);
    const Loop lanes = backwards(bundle->lanes);
    const ptrdiff_t parts = is_complex(pad->number) ? 2 : 1;
    for (ptrdiff_t done = 0; done < along.count && !bundle->worker->progress->stopped;) {
        const Loop stretch = {stretch_length(bundle, along.count - done), 0, along.src_stride};
        const Nest nest = magnitude(along.src_stride) < magnitude(lanes.src_stride)
                              ? (Nest){groups, lanes, stretch}
                              : (Nest){groups, stretch, lanes};
        for (ptrdiff_t part = 0; part < parts; part++) {
            const char *start = gradient + done * along.src_stride + part * pad->itemsize / 2;
            value[part] += scale * adjoint_kernels(active_kernels(), pad)->total(start, &nest);
        }
        stop_after(bundle->worker->progress,
                   KERNEL_CALL_WORK + stretch.count * lane_count(bundle) * ARITHMETIC_WORK);
        done += stretch.count;
    }
}

static void add_gaps(const Bundle *bundle, const Run *data, long double value[2])
{
    const ptrdiff_t stride = bundle->axis->dst_stride;
    Loop gaps = {data->count - 1, 0, bundle->axis->spacing * stride};
    Loop within = {bundle->axis->spacing - 1, 0, stride};
    const Loop fewer = gaps.count < within.count ? gaps : within;
    for (ptrdiff_t i = 0; i < fewer.count; i++) {
        add_total(bundle, bundle->dst + (data->at + 1) * stride + i * fewer.src_stride,
                  gaps.count < within.count ? within : gaps, 1, value);
    }
}

static void sum_bundle(const void *context, const Bundle *bundle)
{
    long double (*values)[2] = *(long double (*const *)[2])context;
    const Axis *axis = bundle->axis;
    AxisMap map;
    map_axis(&map, axis);
    for (const Run *run = map.runs; run < map.runs + map.count; run++) {
        if (run->kind == RUN_FILL) {
            add_total(bundle, bundle->dst + run->at * axis->dst_stride,
                      (Loop){run->count, 0, axis->dst_stride}, 1,
                      values[axis->first + run->at < 0 ? BEFORE : AFTER]);
        } else if (axis->spacing > 1 && run->count > 1) {
            add_gaps(bundle, run, values[BEFORE]);
        }
    }
    for (int side = BEFORE; side <= AFTER; side++) {
        const Span span =
            axis->sides[side].mode == MODE_LINEAR_RAMP ? border_span(axis, side) : (Span){0, 0};
        for (ptrdiff_t p = span.start; p < span.stop && !bundle->worker->progress->stopped; p++) {
            add_total(bundle, result_at(bundle, p), ONCE, 1 - edge_weight(axis, side, p),
                      values[side]);
        }
    }
}

Status sum_value_gradients(const Pad *pad, int axis, long double values[2][2], Progress *progress)
{
    /* One thread takes all the tiles, so that the order of the sum is fixed. */
    const bool started_no_threads = progress->starts_no_threads;
    progress->starts_no_threads = true;
    const Status status = for_each_bundle(
        pad, axis, &(FaceJob){.run = sum_bundle, .context = (const void *)&values}, progress);
    progress->starts_no_threads = started_no_threads;
    return status;
}
