#include "shuffles.h"

enum {
    MOST_MAPPED_BYTES = 512,
    WIDEST_MAPPED_BORDER = 128,
    LONGEST_PACKED_ROW = 48,
    LONGEST_PACKED_PLANE = 256,
    FARTHEST_PACKED_STRIDE = 1024,
    FEWEST_USES = 12,
};

/* Planning costs by the byte, and saves by the cell. */
static bool repays_planning(const Levels *levels, ptrdiff_t mapped_bytes)
{
    return levels->bytes / FEWEST_USES >= mapped_bytes &&
           levels->bytes >= 6 * smaller(levels->cell, SHUFFLE_BYTES) * mapped_bytes;
}

static const ptrdiff_t FILLED = PTRDIFF_MIN;

/* For each byte of a stretch of the result, its offset in the source, or FILLED and a value. */
typedef struct {
    ptrdiff_t count;
    ptrdiff_t from[MOST_MAPPED_BYTES];
    uint8_t fill[MOST_MAPPED_BYTES];
} ByteMap;

static void map_fill(ByteMap *map, const char *value, ptrdiff_t items, ptrdiff_t itemsize)
{
    ptrdiff_t at = map->count;
    for (ptrdiff_t item = 0; item < items; item++) {
        for (ptrdiff_t byte = 0; byte < itemsize; byte++, at++) {
            map->from[at] = FILLED;
            map->fill[at] = (uint8_t)value[byte];
        }
    }
    map->count = at;
}

static void map_runs(ByteMap *map, const Levels *levels, const Level *level, const Run *run,
                     const Run *end, ptrdiff_t offset);

static void map_level(ByteMap *map, const Levels *levels, const Level *level, ptrdiff_t offset)
{
    map_runs(map, levels, level, level->map.runs, level->map.runs + level->map.count, offset);
}

static void map_source(ByteMap *map, const Levels *levels, const Level *level, const Run *run,
                       ptrdiff_t offset)
{
    const ptrdiff_t cell = levels->cell;
    for (ptrdiff_t i = 0; i < run->count; i++) {
        if (i > 0 && level->spacing > 1) {
            map_fill(map, level->gap_value, (level->spacing - 1) * level->slab_items,
                     levels->itemsize);
        }
        const ptrdiff_t from = offset + (run->first + i * run->step) * level->src_stride;
        if (level != levels->last) {
            map_level(map, levels, level + 1, from);
            continue;
        }
        ptrdiff_t *mapped = map->from + map->count;
        KEEP_ROLLED
        for (ptrdiff_t byte = 0; byte < cell; byte++) {
            mapped[byte] = from + byte;
        }
        map->count += cell;
    }
}

static void map_runs(ByteMap *map, const Levels *levels, const Level *level, const Run *run,
                     const Run *end, ptrdiff_t offset)
{
    const ptrdiff_t slab = slab_bytes(levels, level);
    for (; run < end; run++) {
        if (run->kind == RUN_SOURCE) {
            map_source(map, levels, level, run, offset);
        } else if (run->kind == RUN_FILL) {
            map_fill(map, run->value, run->count * level->slab_items, levels->itemsize);
        } else {
            for (ptrdiff_t i = 0; i < run->count * slab; i++, map->count++) {
                const ptrdiff_t echoed = map->count - run->period * slab;
                map->from[map->count] = map->from[echoed];
                map->fill[map->count] = map->from[echoed] == FILLED ? map->fill[echoed] : 0;
            }
        }
    }
}

/* Cuts the map into shuffles, each as long as one load can serve, from its first byte on or from
   its last byte back. A shuffle writes past its own bytes in that direction, and the next store
   mends that. `to` is where the map starts; no load starts beyond `last_load`. */
static ALWAYS_INLINE bool cut(RowProgram *program, const ByteMap *map, ptrdiff_t to, bool backwards,
                              ptrdiff_t last_load)
{
    for (ptrdiff_t done = 0; done < map->count;) {
        if (program->count == MAX_SHUFFLES) {
            return false;
        }
        const ptrdiff_t base = backwards ? map->count - done - SHUFFLE_BYTES : done;
        const ptrdiff_t most = smaller(SHUFFLE_BYTES, map->count - done);
        ptrdiff_t low = PTRDIFF_MAX;
        ptrdiff_t high = PTRDIFF_MIN;
        ptrdiff_t length = 0;
        for (; length < most; length++) {
            const ptrdiff_t from =
                map->from[base + (backwards ? SHUFFLE_BYTES - 1 - length : length)];
            if (from != FILLED) {
                if (larger(high, from) - smaller(low, from) >= SHUFFLE_BYTES) {
                    break;
                }
                low = smaller(low, from);
                high = larger(high, from);
            }
        }
        Shuffle *shuffle = &program->shuffles[program->count++];
        const ptrdiff_t load = low > high ? 0 : smaller(low, last_load);
        *shuffle = (Shuffle){.from = load, .to = to + base};
        for (ptrdiff_t i = 0; i < length; i++) {
            const ptrdiff_t lane = backwards ? SHUFFLE_BYTES - 1 - i : i;
            if (map->from[base + lane] == FILLED) {
                shuffle->pick[lane] = PICK_NOTHING;
                shuffle->fill[lane] = map->fill[base + lane];
            } else {
                shuffle->pick[lane] = (uint8_t)(map->from[base + lane] - load);
            }
        }
        done += length;
    }
    return true;
}

/* The run that a plain copy can serve, if the row has one and its other runs can do without it. */
static const Run *find_body(const Levels *levels)
{
    const Level *row = levels->last;
    const Run *body = NULL;
    if (row->src_stride != levels->cell || row->spacing > 1) {
        return NULL;
    }
    for (const Run *run = row->map.runs; run < row->map.runs + row->map.count; run++) {
        if (run->kind == RUN_ECHO) {
            return NULL;
        }
        if (run->kind == RUN_SOURCE && run->step == 1 && (!body || run->count > body->count)) {
            body = run;
        }
    }
    return body && body->count * levels->cell >= SHUFFLE_BYTES ? body : NULL;
}

/* Shuffles for both ends of a row, which spill into the body before that is copied. */
static bool plan_ends(Shuffles *shuffles, const Levels *levels, const Run *body)
{
    const Level *row = levels->last;
    const Run *end = row->map.runs + row->map.count;
    const ptrdiff_t cell = levels->cell;
    const ptrdiff_t head = body->at * cell;
    const ptrdiff_t tail = (row->extent - body->at - body->count) * cell;
    if (cell >= SHUFFLE_BYTES || head + tail == 0 || larger(head, tail) > WIDEST_MAPPED_BORDER) {
        return false;
    }
    ptrdiff_t source_stop = 0;
    for (const Run *run = row->map.runs; run < end; run++) {
        if (run->kind == RUN_SOURCE) {
            source_stop = larger(source_stop, run->first + (run->step > 0 ? run->count : 1));
        }
    }
    const ptrdiff_t last_load = source_stop * cell - SHUFFLE_BYTES;

    RowProgram *program = &shuffles->program;
    program->count = 0;
    program->body_from = body->first * cell;
    program->body_to = head;
    program->body_bytes = body->count * cell;
    shuffles->packed = 0;
    ByteMap map;
    map.count = 0;
    map_runs(&map, levels, row, row->map.runs, body, 0);
    if (!cut(program, &map, 0, false, last_load)) {
        return false;
    }
    map.count = 0;
    map_runs(&map, levels, row, body + 1, end, 0);
    return cut(program, &map, head + program->body_bytes, true, last_load);
}

/* Every shuffle loads, and an empty source has nothing to load. */
static bool reads_source(const ByteMap *map)
{
    ptrdiff_t i = 0;
    while (i < map->count && map->from[i] == FILLED) {
        i++;
    }
    return i < map->count;
}

/* Shuffles for a few whole slabs of `above`, without regard to where one ends. */
static bool plan_packed(Shuffles *shuffles, const Levels *levels, const Level *above)
{
    const ptrdiff_t slab = slab_bytes(levels, above);
    if (!level_is_dense(levels, above) || !above->map.data || above->src_stride <= 0 ||
        above->src_stride > FARTHEST_PACKED_STRIDE) {
        return false;
    }
    shuffles->packed = above->spacing > 1 ? 1 : larger(1, LONGEST_PACKED_ROW / slab);
    shuffles->spared = divide_up(SHUFFLE_BYTES, smaller(slab, above->src_stride));
    if (above->map.data->count < 2 * (shuffles->packed + shuffles->spared) ||
        !repays_planning(levels, shuffles->packed * slab)) {
        return false;
    }
    ByteMap map;
    map.count = 0;
    for (ptrdiff_t i = 0; i < shuffles->packed; i++) {
        map_level(&map, levels, above + 1, i * above->src_stride);
    }
    shuffles->program.count = 0;
    shuffles->program.body_bytes = 0;
    return reads_source(&map) && cut(&shuffles->program, &map, 0, false, PTRDIFF_MAX);
}

void plan_shuffles(Shuffles *shuffles, const Levels *levels)
{
    const Level *row = levels->last;
    const ptrdiff_t row_bytes = row->extent * levels->cell;
    shuffles->level = NULL;
    if (!repays_planning(levels, row_bytes) || row->map.has_holes || !level_is_dense(levels, row)) {
        return;
    }
    const Run *body = find_body(levels);
    if (row_bytes <= (body               ? LONGEST_PACKED_ROW
                      : row->spacing > 1 ? MOST_MAPPED_BYTES
                                         : WIDEST_MAPPED_BORDER)) {
        /* Whole planes if they are small and many, else rows. */
        const Level *level = row;
        while (!body && level - 1 > levels->levels && !level[-1].map.has_holes &&
               slab_bytes(levels, level - 2) <= LONGEST_PACKED_PLANE) {
            level--;
        }
        for (; level <= row; level++) {
            if (plan_packed(shuffles, levels, level - 1) &&
                (!body || shuffles->program.count <= MOST_HELD_SHUFFLES)) {
                shuffles->level = level;
                return;
            }
        }
    }
    if (body && plan_ends(shuffles, levels, body)) {
        shuffles->level = row;
    }
}
