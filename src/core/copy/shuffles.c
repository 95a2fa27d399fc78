#include "core/copy/shuffles.h"

enum { MOST_MAPPED_BYTES = 512 };

/* Planning costs by the byte, and saves by the cell. */
static bool repays_planning(const Levels *levels, ptrdiff_t mapped_bytes)
{
    return levels->bytes / FEWEST_SHUFFLE_USES >= mapped_bytes &&
           levels->bytes >=
               CELLS_FOR_EACH_PLANNED_BYTE * smaller(levels->cell, SHUFFLE_BYTES) * mapped_bytes;
}

static const ptrdiff_t FILLED = PTRDIFF_MIN;

/* For each byte of a stretch of the result, its offset in the source, or FILLED and a value. */
typedef struct {
    ptrdiff_t to, count;
    ptrdiff_t from[MOST_MAPPED_BYTES];
    uint8_t fill[MOST_MAPPED_BYTES];
} ByteMap;

static void start_map(ByteMap *map, ptrdiff_t to)
{
    map->to = to;
    map->count = 0;
}

static void map_bytes(ByteMap *map, ptrdiff_t from, ptrdiff_t count)
{
    ptrdiff_t *mapped = map->from + map->count;
    KEEP_ROLLED
    for (ptrdiff_t byte = 0; byte < count; byte++) {
        mapped[byte] = from + byte;
    }
    map->count += count;
}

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
    for (ptrdiff_t i = 0; i < run->count; i++) {
        if (i > 0 && level->spacing > 1) {
            map_fill(map, level->gap_value, (level->spacing - 1) * level->slab_items,
                     levels->itemsize);
        }
        const ptrdiff_t from = offset + (run->first + i * run->step) * level->src_stride;
        if (level == levels->last) {
            map_bytes(map, from, levels->cell);
        } else {
            map_level(map, levels, level + 1, from);
        }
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

/* Makes the shuffle for `count` bytes of the map, if two loads can serve them: one from the lowest
   byte that they need, and one up to the highest. No load starts beyond `last_load`. */
static bool add_shuffle(RowProgram *program, const ByteMap *map, ptrdiff_t start, ptrdiff_t count,
                        ptrdiff_t last_load)
{
    const ptrdiff_t *from = map->from + start;
    ptrdiff_t low = PTRDIFF_MAX;
    ptrdiff_t high = FILLED;
    for (ptrdiff_t i = 0; i < count; i++) {
        low = from[i] == FILLED ? low : smaller(low, from[i]);
        high = larger(high, from[i]);
    }
    const ptrdiff_t first = high == FILLED ? 0 : smaller(low, last_load);
    const ptrdiff_t second = high < first + SHUFFLE_BYTES ? first : high - (SHUFFLE_BYTES - 1);

    Shuffle *shuffle = &program->shuffles[program->count];
    *shuffle = (Shuffle){.from = {first, second}, .to = map->to + start};
    memset(shuffle->pick, PICK_NOTHING, sizeof shuffle->pick);
    for (ptrdiff_t i = 0; i < count; i++) {
        if (from[i] == FILLED) {
            shuffle->fill[i] = map->fill[start + i];
        } else if (from[i] < first + SHUFFLE_BYTES) {
            shuffle->pick[0][i] = (uint8_t)(from[i] - first);
        } else if (from[i] >= second) {
            shuffle->pick[1][i] = (uint8_t)(from[i] - second);
        } else {
            return false;
        }
    }
    program->loads = second == first ? program->loads : 2;
    program->count++;
    return true;
}

/* Cuts the map into as few shuffles as it can. Each stores 16 bytes, so one that serves fewer
   writes junk (x) that the next overwrites. If it can, the last steps back to end with the map.

     map     |------------------------------------|
     first   |=========xxxxxx|
     second            |===============|
     third                        |===============|  */
static bool cut(RowProgram *program, const ByteMap *map, ptrdiff_t last_load)
{
    for (ptrdiff_t done = 0; done < map->count;) {
        if (program->count == MAX_SHUFFLES) {
            return false;
        }
        ptrdiff_t count = smaller(SHUFFLE_BYTES, map->count - done);
        if (count < SHUFFLE_BYTES) {
            if (map->count >= SHUFFLE_BYTES &&
                add_shuffle(program, map, map->count - SHUFFLE_BYTES, SHUFFLE_BYTES, last_load)) {
                return true;
            }
            program->overruns = true;
        }
        while (!add_shuffle(program, map, done, count, last_load)) {
            count--;
        }
        done += count;
    }
    return true;
}

static void start_program(RowProgram *program, const Levels *levels)
{
    program->prefetches = levels->bytes >= FEWEST_PREFETCHED_BYTES;
    program->count = 0;
    program->loads = 1;
    program->overruns = false;
    program->body_from = program->body_to = program->body_bytes = 0;
}

/* The run that one contiguous copy can serve, if the row has one and its other runs can do without
 * it. */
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

/* Shuffles for both ends of a row, each filled up to a multiple of 16 bytes from the body. */
static bool plan_ends(Shuffles *shuffles, const Levels *levels, const Run *body)
{
    const Level *row = levels->last;
    const Run *end = row->map.runs + row->map.count;
    const ptrdiff_t cell = levels->cell;
    const ptrdiff_t head = body->at * cell;
    const ptrdiff_t tail = (row->extent - body->at - body->count) * cell;
    if (cell >= SHUFFLE_BYTES || head + tail == 0 || larger(head, tail) > WIDEST_SHUFFLED_BORDER) {
        return false;
    }
    ptrdiff_t source_stop = 0;
    for (const Run *run = row->map.runs; run < end; run++) {
        if (run->kind == RUN_SOURCE) {
            source_stop = larger(source_stop, run->first + (run->step > 0 ? run->count : 1));
        }
    }
    const ptrdiff_t last_load = source_stop * cell - SHUFFLE_BYTES;

    const ptrdiff_t first = body->first * cell;
    const ptrdiff_t bytes = body->count * cell;
    const ptrdiff_t in_head = -head & (SHUFFLE_BYTES - 1);
    const ptrdiff_t in_tail = -tail & (SHUFFLE_BYTES - 1);

    RowProgram *program = &shuffles->program;
    start_program(program, levels);
    if (in_head + in_tail < bytes) {
        program->body_bytes = larger(bytes - in_head - in_tail, SHUFFLE_BYTES);
        const ptrdiff_t skipped = smaller(in_head, bytes - program->body_bytes);
        program->body_from = first + skipped;
        program->body_to = head + skipped;
    }
    shuffles->packed = 0;
    ByteMap map;
    start_map(&map, 0);
    map_runs(&map, levels, row, row->map.runs, body, 0);
    map_bytes(&map, first, in_head);
    if (!cut(program, &map, last_load)) {
        return false;
    }
    start_map(&map, head + bytes - in_tail);
    map_bytes(&map, first + bytes - in_tail, in_tail);
    map_runs(&map, levels, row, body + 1, end, 0);
    return cut(program, &map, last_load) && !program->overruns;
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

/* How many slabs a packed program should write: the number that wastes the fewest bytes of each
   16-byte store. In a tie the larger number wins, since its loop makes fewer rounds. */
static ptrdiff_t slabs_to_pack(ptrdiff_t slab)
{
    ptrdiff_t best = 1;
    ptrdiff_t best_shuffles = divide_up(slab, SHUFFLE_BYTES);
    for (ptrdiff_t shuffles = best_shuffles; shuffles <= MOST_HELD_SHUFFLES; shuffles++) {
        const ptrdiff_t slabs = shuffles * SHUFFLE_BYTES / slab;
        if (slabs * best_shuffles >= best * shuffles) {
            best = slabs;
            best_shuffles = shuffles;
        }
    }
    return best;
}

/* Shuffles for a few whole slabs of `above`, without regard to where one ends. */
static bool plan_packed(Shuffles *shuffles, const Levels *levels, const Level *above)
{
    const ptrdiff_t slab = slab_bytes(levels, above);
    if (!level_is_dense(levels, above) || !above->map.data || above->src_stride <= 0 ||
        above->src_stride > FARTHEST_PACKED_STRIDE) {
        return false;
    }
    shuffles->packed = above->spacing > 1 ? 1 : slabs_to_pack(slab);
    shuffles->spared = divide_up(SHUFFLE_BYTES, smaller(slab, above->src_stride));
    if (above->map.data->count < 2 * (shuffles->packed + shuffles->spared) ||
        !repays_planning(levels, shuffles->packed * slab)) {
        return false;
    }
    ByteMap map;
    start_map(&map, 0);
    for (ptrdiff_t i = 0; i < shuffles->packed; i++) {
        map_level(&map, levels, above + 1, i * above->src_stride);
    }
    start_program(&shuffles->program, levels);
    return reads_source(&map) && cut(&shuffles->program, &map, PTRDIFF_MAX);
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
                                         : LONGEST_PACKED_SCATTERED_ROW)) {
        /* Stages planes if they are small and many, else rows. */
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
