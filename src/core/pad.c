/* The order of work. Each stage of a value mode is a pass over the result, so a large result is
   cut into bands that go through all the stages while they are in the cache. */
#include "core/pad.h"

#include "core/copy/copy_modes.h"
#include "core/parallel.h"
#include "core/settings.h"
#include "core/values/stages.h"
#include "core/values/value_modes.h"

/* Bands are the shares of threads too, so they are never larger than what repays one. */
static ptrdiff_t band_bytes(void)
{
    return smaller(BAND_BYTES, thread_threshold());
}

/* A band may run in a helper thread, which cannot allocate. A ramp would, to see its whole face. */
static bool needs_scratch(const Pad *pad)
{
    for (int i = 0; i < pad->ndim; i++) {
        const Axis *axis = &pad->axes[i];
        if (!shows_what_it_needs(axis)) {
            return true;
        }
        for (int side = BEFORE; side <= AFTER; side++) {
            if (axis->sides[side].mode == MODE_MEDIAN || has_ramp(axis, side) ||
                is_traced(axis, side)) {
                return true;
            }
        }
    }
    return false;
}

static bool computes_beside(const Pad *pad, int index)
{
    for (int i = 0; i < pad->ndim; i++) {
        if (i != index &&
            (computes_side(&pad->axes[i], BEFORE) || computes_side(&pad->axes[i], AFTER))) {
            return true;
        }
    }
    return false;
}

/* The axis that is outermost in memory, if it is worth cutting into bands. Else -1. */
static int axis_to_band(const Pad *pad)
{
    if (result_bytes(pad) / FEWEST_BANDS < band_bytes()) {
        return -1;
    }
    int order[MAX_AXES];
    order_axes(pad, order);
    int place = 0;
    while (place < pad->ndim - 1 && pad->axes[order[place]].extent == 1) {
        place++;
    }
    const int outer = order[place];
    const bool is_divisible = span_length(kept_span(&pad->axes[outer])) > 1;
    return is_divisible && computes_beside(pad, outer) ? outer : -1;
}

/* A statistic reads the data once more. */
static ptrdiff_t bytes_passed_over(const Pad *pad)
{
    ptrdiff_t passes = 1;
    for (int i = 0; i < pad->ndim; i++) {
        passes += has_statistic(&pad->axes[i], BEFORE) || has_statistic(&pad->axes[i], AFTER);
    }
    return saturating_product(result_bytes(pad), passes);
}

typedef struct {
    const Whole *whole;
    const Pad *pad;
    int axis;
    ptrdiff_t extent;
} Bands;

static Status pad_in_bands(Whole *whole, const Pad *pad, int outer);

/* Without scratch, it can fail only by being stopped, which the worker's Progress shows. */
static void pad_band(const void *context, ptrdiff_t index, Worker *worker)
{
    const Bands *bands = context;
    Whole whole = *bands->whole;
    whole.progress = worker->progress;
    Pad band;
    pad_assign(&band, bands->pad);
    const Span kept = kept_span(&band.axes[bands->axis]);
    const ptrdiff_t start = kept.start + index * bands->extent;
    narrow_window(&band, bands->axis, (Span){start, smaller(start + bands->extent, kept.stop)});
    const int next = bands->extent == 1 ? axis_to_band(&band) : -1;
    (void)(next < 0 ? pad_axes(&whole, &band, band.ndim) : pad_in_bands(&whole, &band, next));
}

/* Runs the stage of axis `index` within some positions of axis `outer`. */
static NEVER_INLINE Status add_borders_within(Whole *whole, const Pad *pad, int index, int outer,
                                              Span span)
{
    Pad part;
    pad_assign(&part, pad);
    narrow_window(&part, outer, span);
    for (int later = index + 1; later < pad->ndim; later++) {
        narrow_window(&part, later, kept_span(&pad->axes[later]));
    }
    return result_bytes(&part) > 0 ? add_borders(whole, &part, index) : STATUS_OK;
}

/* Writes the borders of axis `outer`, once all between them is written, and pads those in turn. */
static Status finish_ends(Whole *whole, const Pad *pad, int outer)
{
    const Axis *axis = &pad->axes[outer];
    TRY(add_borders_within(whole, pad, outer, outer, window_of(axis)));
    for (int index = outer + 1; index < pad->ndim; index++) {
        for (int side = BEFORE; side <= AFTER && has_border(&pad->axes[index]); side++) {
            TRY(add_borders_within(whole, pad, index, outer, border_span(axis, side)));
        }
    }
    return STATUS_OK;
}

static Status pad_in_bands(Whole *whole, const Pad *pad, int outer)
{
    const Axis *axis = &pad->axes[outer];
    ptrdiff_t extent = larger(1, band_bytes() / (result_bytes(pad) / axis->extent));
    if (extent > BAND_ROWS_MULTIPLE) {
        extent -= extent % BAND_ROWS_MULTIPLE;
    }
    const Bands bands = {whole, pad, outer, extent};
    const ptrdiff_t count = divide_up(span_length(kept_span(axis)), extent);
    TRY(parallel_for(&(Tasks){pad_band, &bands, count, workers_for(bytes_passed_over(pad)), 0},
                     whole->progress));
    return has_border(axis) ? finish_ends(whole, pad, outer) : STATUS_OK;
}

Status run_pad(Pad *pad, Progress *progress)
{
    if (!computes_any(pad, pad->ndim)) {
        return run_copy_modes(pad, progress);
    }
    if (result_bytes(pad) == 0) {
        return STATUS_OK;
    }
    Whole whole;
    start_whole(&whole, pad, progress);
    const int outer = axis_to_band(pad);
    if (outer < 0 || needs_scratch(pad)) {
        return pad_axes(&whole, pad, pad->ndim);
    }
    return pad_in_bands(&whole, pad, outer);
}
