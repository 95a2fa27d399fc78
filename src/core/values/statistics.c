/* Maximum, minimum, mean and median. */
#include "core/values/face.h"
#include "core/settings.h"
#include "core/values/value_modes.h"

static bool sides_agree(const Axis *axis)
{
    const Side *sides = axis->sides;
    return has_statistic(axis, BEFORE) && sides[BEFORE].mode == sides[AFTER].mode &&
           smaller(sides[BEFORE].stat_length, sides[AFTER].stat_length) >= axis->length;
}

static void reduce(char *results, const Bundle *bundle, int side, SumOrder order)
{
    const Kernels *kernels = active_kernels();
    const Number number = bundle->pad->number;
    const Mode mode = bundle->axis->sides[side].mode;
    const Span span = statistic_span(bundle->axis, side);
    const char *src = source_at(bundle, span_length(span) > 0 ? span.start : 0);
    const Reduction reduction = {
        {bundle->groups, bundle->lanes, {span_length(span), 0, bundle->axis->src_stride}},
        order,
        bundle->worker->scratch,
        bundle->worker->progress,
    };
    Reduce *const *by_number = mode == MODE_MAXIMUM   ? kernels->maximum
                               : mode == MODE_MINIMUM ? kernels->minimum
                               : mode == MODE_MEAN    ? kernels->mean
                                                      : kernels->median;
    by_number[number](results, src, &reduction);
}

static void write_bundle(const void *context, const Bundle *bundle)
{
    const SumOrder *order = context;
    Progress *progress = bundle->worker->progress;
    char results[TILE_BYTES];
    for (int side = BEFORE; side <= AFTER; side++) {
        if (!has_statistic(bundle->axis, side)) {
            continue;
        }
        if (side == BEFORE || !sides_agree(bundle->axis)) {
            reduce(results, bundle, side, *order);
        }
        for (Span left = border_span(bundle->axis, side);
             left.start < left.stop && !progress->stopped;) {
            const ptrdiff_t stretch = stretch_length(bundle, span_length(left));
            scatter_rows(bundle, left.start, stretch, results, 0);
            stop_after(progress, stretch * lane_count(bundle) * bundle->pad->itemsize);
            left.start += stretch;
        }
    }
}

Status write_statistics(const Pad *pad, int axis_index, SumOrder order, Progress *progress)
{
    const Axis *axis = &pad->axes[axis_index];
    FaceJob job = {.run = write_bundle, .context = &order};
    ptrdiff_t items = 0;
    for (int side = BEFORE; side <= AFTER; side++) {
        if (!has_statistic(axis, side)) {
            continue;
        }
        ptrdiff_t length = span_length(statistic_span(axis, side));
        if (axis->sides[side].mode == MODE_MEDIAN) {
            job.scratch_bytes =
                larger(job.scratch_bytes, median_scratch_bytes(length, pad->itemsize));
            job.fewest_lanes = length <= LONGEST_LANE_IN_BUNDLE ? FEWEST_MEDIAN_LANES : 1;
            length = saturating_product(length, MEDIAN_PASSES);
        }
        items = larger(items, larger(length, span_length(border_span(axis, side))));
    }
    job.lane_work = saturating_product(items, pad->itemsize);
    return items > 0 ? for_each_bundle(pad, axis_index, &job, progress) : STATUS_OK;
}
