/* Linear ramps. */
#include "core/values/face.h"
#include "core/settings.h"
#include "core/values/value_modes.h"

#include <stdalign.h>

/* What the buffers on the stack hold. */
enum { MOST_FACTORS = 256, STAGING_BYTES = 2 * TILE_BYTES };

typedef struct {
    alignas(MAX_VECTOR_BYTES) char terms[TILE_BYTES];
} Terms;

static const RampKernels *kernels_for(const Pad *pad, const Side *side)
{
    return &active_kernels()->ramp[pad->number][side->precision];
}

/* Returns whether any slope is zero. */
static bool find_slopes(Terms *slopes, const Bundle *bundle, int side, const Ramp *ramp)
{
    char edges[TILE_BYTES];
    gather_row(edges, bundle, side == BEFORE ? 0 : bundle->axis->length - 1);
    const RampKernels *kernels = kernels_for(bundle->pad, &bundle->axis->sides[side]);
    return kernels->slopes(slopes, edges, lane_count(bundle), ramp);
}

typedef struct {
    int side;
    atomic_bool *is_found;
} Search;

static void search_bundle(const void *context, const Bundle *bundle)
{
    const Search *search = context;
    const Side *side = &bundle->axis->sides[search->side];
    Terms slopes;
    if (!*search->is_found &&
        find_slopes(&slopes, bundle, search->side, &(Ramp){side->value, side->width, false})) {
        *search->is_found = true;
    }
}

Status find_flat_lane(const Pad *pad, int axis, int side, bool *is_found, Progress *progress)
{
    atomic_bool found = false;
    const Search search = {side, &found};
    /* Too little work to claim for threads: the first tile often settles it. */
    const FaceJob job = {
        search_bundle, &search, 1, kernels_for(pad, &pad->axes[axis].sides[side])->term_size, 0, 0};
    const Status status = for_each_bundle(pad, axis, &job, progress);
    *is_found = found;
    return status;
}

/* Whether each position is a row in the result that is long enough for vectors. */
static bool lie_in_rows(const Bundle *bundle)
{
    return bundle->lanes.dst_stride == bundle->pad->itemsize &&
           bundle->lanes.count >= SHORTEST_RAMP_ROW;
}

/* Whether the lanes of a group take turns in one stretch of the result, as colours do. */
static bool are_interleaved(const Bundle *bundle, const RampKernels *kernels, ptrdiff_t count)
{
    const Loop lanes = bundle->lanes;
    return lanes.count <= kernels->longest_period && lanes.count > 1 &&
           lanes.dst_stride == bundle->pad->itemsize &&
           bundle->axis->dst_stride == lanes.count * lanes.dst_stride &&
           count * lanes.count >= FEWEST_PERIODIC_COLUMNS;
}

static NEVER_INLINE void write_interleaved(const Bundle *bundle, const RampKernels *kernels,
                                           const Ramp *ramp, const Terms *slopes,
                                           const Terms *factors, ptrdiff_t position,
                                           ptrdiff_t count)
{
    const ptrdiff_t period = bundle->lanes.count;
    const ptrdiff_t size = kernels->term_size;
    Terms repeated;
    active_kernels()->copy(repeated.terms, factors->terms,
                           &(Nest){ONCE, {count, period * size, size}, {period, size, 0}}, size);
    const Products products = {slopes,         &repeated, bundle->groups.count,
                               count * period, period,    bundle->groups.dst_stride};
    kernels->products(result_at(bundle, position), &products, ramp);
}

/* Writes `count` positions, with the vectors along whichever way the result is contiguous. */
static void write_products(const Bundle *bundle, const RampKernels *kernels, const Ramp *ramp,
                           const Terms *slopes, const Terms *factors, ptrdiff_t position,
                           ptrdiff_t count)
{
    const ptrdiff_t itemsize = bundle->pad->itemsize;
    const ptrdiff_t stride = bundle->axis->dst_stride;
    const Loop groups = bundle->groups;
    const Loop lanes = bundle->lanes;
    const bool runs_across =
        lie_in_rows(bundle) || (lanes.dst_stride == itemsize && groups.count == 1);
    const bool runs_along =
        stride == itemsize && (count >= SHORTEST_RAMP_ROW / 2 || lane_count(bundle) == 1);
    if (runs_across || runs_along) {
        for (ptrdiff_t group = 0; group < groups.count; group++) {
            char *dst = result_at(bundle, position) + group * groups.dst_stride;
            const char *own = slopes->terms + group * lanes.count * kernels->term_size;
            if (runs_across) {
                kernels->products(dst, &(Products){factors, own, count, lanes.count, 1, stride},
                                  ramp);
            } else {
                kernels->products(
                    dst, &(Products){own, factors, lanes.count, count, 1, lanes.dst_stride}, ramp);
            }
        }
        return;
    }
    char staging[STAGING_BYTES];
    const ptrdiff_t row_bytes = lane_count(bundle) * itemsize;
    for (ptrdiff_t done = 0; done < count;) {
        const ptrdiff_t rows = smaller(STAGING_BYTES / row_bytes, count - done);
        const char *some = factors->terms + done * kernels->term_size;
        kernels->products(staging,
                          &(Products){some, slopes, rows, lane_count(bundle), 1, row_bytes}, ramp);
        scatter_rows(bundle, position + done, rows, staging, row_bytes);
        done += rows;
    }
}

static void write_side(const Bundle *bundle, int side_index, bool has_flat_lane)
{
    const Axis *axis = bundle->axis;
    const Side *side = &axis->sides[side_index];
    const RampKernels *kernels = kernels_for(bundle->pad, side);
    const Ramp ramp = {side->value, side->width, has_flat_lane};
    if (side->width == 1 && has_flat_lane && !lie_in_rows(bundle)) {
        /* Gathering and scattering the lanes would cost more than vectors save. */
        const ptrdiff_t edge = side_index == BEFORE ? 0 : axis->length - 1;
        kernels->outermost(result_at(bundle, border_span(axis, side_index).start),
                           source_at(bundle, edge), &(Nest){ONCE, bundle->groups, bundle->lanes},
                           &ramp);
        return;
    }
    Terms slopes;
    Terms factors;
    find_slopes(&slopes, bundle, side_index, &ramp);
    for (Span left = border_span(axis, side_index); left.start < left.stop;) {
        const ptrdiff_t count = smaller(MOST_FACTORS, span_length(left));
        if (side_index == BEFORE) {
            kernels->factors(&factors, side->width + left.start, +1, count, &ramp);
        } else {
            kernels->factors(&factors, side->width - 1 - (left.start - axis->length), -1, count,
                             &ramp);
        }
        if (are_interleaved(bundle, kernels, count)) {
            write_interleaved(bundle, kernels, &ramp, &slopes, &factors, left.start, count);
        } else {
            write_products(bundle, kernels, &ramp, &slopes, &factors, left.start, count);
        }
        left.start += count;
        if (stop_after(bundle->worker->progress, count * lane_count(bundle) * ARITHMETIC_WORK)) {
            return;
        }
    }
}

static void write_bundle(const void *context, const Bundle *bundle)
{
    const bool *has_flat_lane = context;
    for (int side = BEFORE; side <= AFTER; side++) {
        if (has_ramp(bundle->axis, side)) {
            write_side(bundle, side, has_flat_lane[side]);
        }
    }
}

Status write_ramps(const Pad *pad, int axis_index, const bool has_flat_lane[2], Progress *progress)
{
    const Axis *axis = &pad->axes[axis_index];
    FaceJob job = {.run = write_bundle, .context = has_flat_lane};
    ptrdiff_t positions = 0;
    for (int side = BEFORE; side <= AFTER; side++) {
        if (has_ramp(axis, side)) {
            positions += span_length(border_span(axis, side));
            job.widest_item =
                larger(job.widest_item, kernels_for(pad, &axis->sides[side])->term_size);
        }
    }
    job.lane_work = saturating_product(positions, ARITHMETIC_WORK);
    return positions > 0 ? for_each_bundle(pad, axis_index, &job, progress) : STATUS_OK;
}
