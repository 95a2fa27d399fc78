#include "core/axis_map.h"

size_t period_of(Mode mode, ptrdiff_t length)
{
    const size_t n = (size_t)length;
    return mode == MODE_WRAP ? n : mode == MODE_SYMMETRIC ? 2 * n : 2 * n - 2;
}

static size_t phase_of(ptrdiff_t position, size_t period)
{
    size_t distance = (size_t)(position < 0 ? -(position + 1) : position);
    if (distance >= period) {
        distance = distance - period < period ? distance - period : distance % period;
    }
    return position < 0 ? period - 1 - distance : distance;
}

/* One element alone can only repeat. */
static bool repeats_edge(Mode mode, ptrdiff_t length)
{
    return mode == MODE_EDGE || length == 1;
}

/* The longest run from a phase of a periodic mode. */
static Run run_from(Mode mode, ptrdiff_t length, size_t phase)
{
    if (phase < (size_t)(mode == MODE_REFLECT ? length - 1 : length)) {
        const ptrdiff_t first = (ptrdiff_t)phase;
        return (Run){RUN_SOURCE, +1, .count = length - first, .first = first};
    }
    const ptrdiff_t first = (ptrdiff_t)(period_of(mode, length) - phase) - (mode == MODE_SYMMETRIC);
    return (Run){RUN_SOURCE, -1, .count = first + 1, .first = first};
}

Run periodic_run(Mode mode, ptrdiff_t length, ptrdiff_t position)
{
    return run_from(mode, length, phase_of(position, period_of(mode, length)));
}

ptrdiff_t source_index(const Axis *axis, ptrdiff_t position)
{
    const Mode mode = axis->sides[position < 0 ? BEFORE : AFTER].mode;
    if (repeats_edge(mode, axis->length)) {
        return position < 0 ? 0 : axis->length - 1;
    }
    return periodic_run(mode, axis->length, position).first;
}

static void append(AxisMap *map, Run run)
{
    map->runs[map->count++] = run;
}

static ALWAYS_INLINE void map_border(AxisMap *map, const Axis *axis, int side)
{
    const Mode mode = axis->sides[side].mode;
    const Span span = border_span(axis, side);
    const ptrdiff_t at = span.start - axis->first;
    const ptrdiff_t count = span_length(span);
    if (mode == MODE_CONSTANT) {
        append(map, (Run){RUN_FILL, 0, at, count, .value = axis->sides[side].value});
        return;
    }
    if (mode == MODE_EMPTY || is_value_mode(mode)) {
        map->has_holes = true;
        return;
    }
    if (repeats_edge(mode, axis->length)) {
        append(map,
               (Run){RUN_SOURCE, 0, at, count, .first = side == BEFORE ? 0 : axis->length - 1});
        return;
    }
    const size_t period = period_of(mode, axis->length);
    const ptrdiff_t spelled_out = (size_t)count < period ? count : (ptrdiff_t)period;
    for (ptrdiff_t done = 0; done < spelled_out;) {
        Run run = run_from(mode, axis->length, phase_of(span.start + done, period));
        run.at = at + done;
        run.count = smaller(run.count, spelled_out - done);
        append(map, run);
        done += run.count;
    }
    if (count > spelled_out) {
        append(map,
               (Run){RUN_ECHO, 0, at + spelled_out, count - spelled_out, .period = spelled_out});
    }
}

static void map_dilated(AxisMap *map, const Axis *axis)
{
    const char *value = axis->sides[BEFORE].value;
    const ptrdiff_t first = divide_up(larger(axis->first, 0), axis->spacing);
    const ptrdiff_t stop =
        smaller(axis->length, divide_up(larger(axis->first + axis->extent, 0), axis->spacing));
    ptrdiff_t covered = 0;
    if (first < stop) {
        const ptrdiff_t at = first * axis->spacing - axis->first;
        if (at > 0) {
            append(map, (Run){RUN_FILL, 0, 0, at, .value = value});
        }
        map->data = &map->runs[map->count];
        append(map, (Run){RUN_SOURCE, +1, at, stop - first, .first = first});
        covered = at + (stop - first - 1) * axis->spacing + 1;
    }
    if (covered < axis->extent) {
        append(map, (Run){RUN_FILL, 0, covered, axis->extent - covered, .value = value});
    }
}

void map_axis(AxisMap *map, const Axis *axis)
{
    map->count = 0;
    map->has_holes = false;
    map->data = NULL;
    if (axis->spacing > 1) {
        map_dilated(map, axis);
        return;
    }
    if (reaches(axis, BEFORE)) {
        map_border(map, axis, BEFORE);
    }
    const Span kept = kept_span(axis);
    if (span_length(kept) > 0) {
        map->data = &map->runs[map->count];
        append(map, (Run){RUN_SOURCE, +1, kept.start - axis->first, span_length(kept),
                          .first = kept.start});
    }
    if (reaches(axis, AFTER)) {
        map_border(map, axis, AFTER);
    }
}
