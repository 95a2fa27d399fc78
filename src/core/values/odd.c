/* Odd reflection. A border wider than the axis is built in rounds, each mirrored about the
   outermost element so far, because that schedule shows in NumPy's floating-point bits. */
#include "core/values/face.h"
#include "core/settings.h"
#include "core/values/value_modes.h"

enum { MAX_ROUNDS = 64 };

typedef struct {
    int count;
    Span filled[MAX_ROUNDS + 1]; /* after each round; entry 0 is the data */
} Rounds;

/* The rounds of one side's mode, as if the other side had it too. The length must exceed 1. */
static void plan_rounds(Rounds *rounds, const Axis *axis, int side)
{
    const ptrdiff_t skipped = axis->sides[side].mode == MODE_ODD_REFLECT;
    const ptrdiff_t period = axis->length - skipped;
    const Span whole = {-axis->sides[BEFORE].width, axis->length + axis->sides[AFTER].width};
    Span filled = {0, axis->length};
    rounds->filled[0] = filled;
    for (rounds->count = 0; span_length(filled) < span_length(whole);) {
        const ptrdiff_t reach =
            rounds->count == 0 ? period : (span_length(filled) - skipped) / period * period;
        filled.start -= smaller(reach, filled.start - whole.start);
        filled.stop += smaller(reach, whole.stop - filled.stop);
        rounds->filled[++rounds->count] = filled;
    }
}

static bool is_odd_side(const Axis *axis, int side)
{
    return is_odd_reflection(axis->sides[side].mode) && reaches(axis, side);
}

static ptrdiff_t edge_of(Span filled, int side)
{
    return side == BEFORE ? filled.start : filled.stop - 1;
}

static ptrdiff_t mirror_image(Mode mode, Span filled, int side, ptrdiff_t position)
{
    const ptrdiff_t edge = edge_of(filled, side);
    const ptrdiff_t nearer = mode == MODE_ODD_REFLECT ? 0 : side == BEFORE ? -1 : +1;
    return edge + (edge - position + nearer);
}

/* The positions that a round adds on one side. */
static Span added_by(const Rounds *rounds, int round, int side)
{
    const Span old = rounds->filled[round - 1];
    const Span new = rounds->filled[round];
    return side == BEFORE ? (Span){new.start, old.start} : (Span){old.stop, new.stop};
}

static Span overlap(Span a, Span b)
{
    const ptrdiff_t start = larger(a.start, b.start);
    return (Span){start, larger(start, smaller(a.stop, b.stop))};
}

static Lanes moved(Lanes lanes, ptrdiff_t positions)
{
    lanes.data += positions * lanes.step;
    return lanes;
}

static Lanes reversed(Lanes lanes)
{
    lanes.step = -lanes.step;
    return lanes;
}

/* dst = 2 * edges - src, or a plain copy if there are no edges. */
static void transfer(const Bundle *bundle, Lanes dst, Lanes src, const Lanes *edges,
                     ptrdiff_t count)
{
    const Kernels *kernels = active_kernels();
    const Loop groups = {bundle->groups.count, dst.group_stride, src.group_stride};
    const Loop lanes = {bundle->lanes.count, dst.lane_stride, src.lane_stride};
    for (ptrdiff_t done = 0; done < count;) {
        const Loop along = {stretch_length(bundle, count - done), dst.step, src.step};
        char *to = moved(dst, done).data;
        const char *from = moved(src, done).data;
        if (edges) {
            const Edges about = {edges->data, edges->group_stride, edges->lane_stride};
            kernels->odd[bundle->pad->number](to, from, &about, &(Tile){groups, lanes, along});
        } else {
            kernels->copy(to, from, &(Nest){groups, lanes, along}, bundle->pad->itemsize);
        }
        done += along.count;
        if (stop_after(bundle->worker->progress,
                       along.count * lane_count(bundle) * ARITHMETIC_WORK)) {
            return;
        }
    }
}

/* ---- Every round's sources are at hand: in the data, or in the result ---- */

static bool needs_one_round(const Axis *axis, int side)
{
    const Span span = border_span(axis, side);
    const ptrdiff_t depth = side == BEFORE ? -span.start : span.stop - axis->length;
    return depth <= axis->length - (axis->sides[side].mode == MODE_ODD_REFLECT);
}

static bool holds_every_round(const Axis *axis)
{
    const Side *sides = axis->sides;
    return axis->first == -sides[BEFORE].width &&
           axis->first + axis->extent == axis->length + sides[AFTER].width &&
           (sides[BEFORE].mode == sides[AFTER].mode || sides[BEFORE].width == 0 ||
            sides[AFTER].width == 0);
}

static void write_first_round(const Bundle *bundle, int side)
{
    const Span data = {0, bundle->axis->length};
    const Span span = border_span(bundle->axis, side);
    const ptrdiff_t image = mirror_image(bundle->axis->sides[side].mode, data, side, span.start);
    const Lanes edges = source_lanes(bundle, edge_of(data, side));
    transfer(bundle, result_lanes(bundle, span.start), reversed(source_lanes(bundle, image)),
             &edges, span_length(span));
}

static void write_every_round(const Bundle *bundle, int odd_side)
{
    const Mode mode = bundle->axis->sides[odd_side].mode;
    Rounds rounds;
    plan_rounds(&rounds, bundle->axis, odd_side);
    for (int round = 1; round <= rounds.count; round++) {
        const Span filled = rounds.filled[round - 1];
        for (int side = BEFORE; side <= AFTER; side++) {
            const Span span = added_by(&rounds, round, side);
            if (span_length(span) > 0) {
                const ptrdiff_t image = mirror_image(mode, filled, side, span.start);
                const Lanes edges = result_lanes(bundle, edge_of(filled, side));
                transfer(bundle, result_lanes(bundle, span.start),
                         reversed(result_lanes(bundle, image)), &edges, span_length(span));
            }
        }
    }
}

/* ---- The window misses what earlier rounds wrote, so each stretch is traced back to the data ----
 */

typedef struct {
    const Bundle *bundle;
    Mode mode;
    Rounds rounds;
} Trace;

/* Where the edge that a round mirrors about is kept. */
static Lanes saved_edge(const Bundle *bundle, int round, int side)
{
    const ptrdiff_t itemsize = bundle->pad->itemsize;
    char *row = bundle->worker->scratch + (2 * (round - 1) + side) * lane_count(bundle) * itemsize;
    return dense_row(bundle, row);
}

/* Writes the positions in `span`, which are all filled once `round` is over. */
static void trace_span(const Trace *trace, Lanes dst, Span span, int round)
{
    const Bundle *bundle = trace->bundle;
    if (span_length(span) == 0) {
        return;
    }
    if (round == 0) {
        transfer(bundle, dst, source_lanes(bundle, span.start), NULL, span_length(span));
        return;
    }
    const Span filled = trace->rounds.filled[round - 1];
    const Span older = overlap(span, filled);
    if (span_length(older) > 0) {
        trace_span(trace, moved(dst, older.start - span.start), older, round - 1);
    }
    for (int side = BEFORE; side <= AFTER; side++) {
        const Span part = overlap(span, added_by(&trace->rounds, round, side));
        const ptrdiff_t count = span_length(part);
        if (count > 0 && !bundle->worker->progress->stopped) {
            const Lanes to = moved(dst, part.start - span.start);
            const ptrdiff_t image = mirror_image(trace->mode, filled, side, part.stop - 1);
            trace_span(trace, reversed(moved(to, count - 1)), (Span){image, image + count},
                       round - 1);
            const Lanes edges = saved_edge(bundle, round, side);
            transfer(bundle, to, to, &edges, count);
        }
    }
}

static void write_by_tracing(const Bundle *bundle, int odd_side)
{
    Trace trace = {.bundle = bundle, .mode = bundle->axis->sides[odd_side].mode};
    plan_rounds(&trace.rounds, bundle->axis, odd_side);
    for (int round = 1; round <= trace.rounds.count; round++) {
        for (int side = BEFORE; side <= AFTER; side++) {
            const ptrdiff_t edge = edge_of(trace.rounds.filled[round - 1], side);
            trace_span(&trace, saved_edge(bundle, round, side), (Span){edge, edge + 1}, round - 1);
        }
    }
    const Span span = border_span(bundle->axis, odd_side);
    trace_span(&trace, result_lanes(bundle, span.start), span, trace.rounds.count);
}

bool is_traced(const Axis *axis, int side)
{
    return axis->length > 1 && is_odd_side(axis, side) && !needs_one_round(axis, side) &&
           !holds_every_round(axis);
}

static void write_bundle(const void *context, const Bundle *bundle)
{
    (void)context;
    const Axis *axis = bundle->axis;
    for (int side = BEFORE; side <= AFTER; side++) {
        if (!is_odd_side(axis, side)) {
            continue;
        }
        if (axis->length == 1) {
            Lanes only = source_lanes(bundle, 0);
            only.step = 0;
            const Span span = border_span(axis, side);
            transfer(bundle, result_lanes(bundle, span.start), only, NULL, span_length(span));
        } else if (needs_one_round(axis, side)) {
            write_first_round(bundle, side);
        } else if (is_traced(axis, side)) {
            write_by_tracing(bundle, side);
        } else {
            write_every_round(bundle, side);
            return;
        }
    }
}

Status write_odd_reflections(const Pad *pad, int axis_index, Progress *progress)
{
    const Axis *axis = &pad->axes[axis_index];
    FaceJob job = {.run = write_bundle};
    ptrdiff_t positions = 0;
    for (int side = BEFORE; side <= AFTER; side++) {
        positions += is_odd_side(axis, side) ? span_length(border_span(axis, side)) : 0;
        if (is_traced(axis, side)) {
            job.scratch_bytes = 2 * (ptrdiff_t)MAX_ROUNDS * TILE_BYTES;
        }
    }
    job.lane_work = saturating_product(positions, 2 * larger(pad->itemsize, 4));
    return positions > 0 ? for_each_bundle(pad, axis_index, &job, progress) : STATUS_OK;
}
