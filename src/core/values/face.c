#include "core/values/face.h"

#include "core/settings.h"

typedef struct {
    const Pad *pad;
    const Axis *axis;
    const FaceJob *job;
    const char *src;
    /* The other axes, innermost first. Loop 0 gives the lanes, and loop 1 the groups. */
    int loop_count;
    Loop loops[MAX_AXES + 1];
    ptrdiff_t per_tile[2];
} Face;

static void list_loops(Face *face)
{
    const Pad *pad = face->pad;
    Loop *loops = face->loops;
    int count = 0;
    for (int i = pad->ndim - 1; i >= 0; i--) {
        const Axis *axis = &pad->axes[i];
        if (axis == face->axis) {
            continue;
        }
        face->src += axis->first * axis->src_stride;
        if (axis->extent > 1) {
            int place = count++;
            for (;
                 place > 0 && magnitude(loops[place - 1].src_stride) > magnitude(axis->src_stride);
                 place--) {
                loops[place] = loops[place - 1];
            }
            loops[place] = (Loop){axis->extent, axis->dst_stride, axis->src_stride};
        }
    }
    int merged = 0;
    for (int i = 0; i < count; i++) {
        Loop *inner = &loops[larger(merged - 1, 0)];
        if (merged > 0 && loops[i].dst_stride == inner->count * inner->dst_stride &&
            loops[i].src_stride == inner->count * inner->src_stride) {
            inner->count *= loops[i].count;
        } else {
            loops[merged++] = loops[i];
        }
    }
    for (; merged < 2; merged++) {
        loops[merged] = ONCE;
    }
    face->loop_count = merged;
}

static void size_tiles(Face *face)
{
    const FaceJob *job = face->job;
    const Loop lanes = face->loops[0];
    const Loop groups = face->loops[1];
    face->per_tile[0] = lanes.count;
    face->per_tile[1] = groups.count;
    if (lanes.count * groups.count <= FEWEST_LONG_LANES) {
        return;
    }
    const ptrdiff_t itemsize = face->pad->itemsize;
    const ptrdiff_t most = smaller(MAX_TILE_LANES, TILE_BYTES / larger(itemsize, job->widest_item));
    ptrdiff_t fewest = job->fewest_lanes;
    if (fewest == 0) {
        /* Lanes that lie side by side are read in streams, and the longer the better. */
        const bool are_rows = lanes.src_stride == itemsize && lanes.count >= FEWEST_LONG_LANES;
        fewest =
            are_rows
                ? most
                : clamp(MOST_TILE_GROWTH * (ptrdiff_t)FACE_TILE_WORK / larger(job->lane_work, 1),
                        FEWEST_LONG_LANES, FEWEST_SHORT_LANES);
    }
    ptrdiff_t wanted =
        smaller(larger(FACE_TILE_WORK / larger(job->lane_work, CACHE_LINE), fewest), most);
    if (wanted > LANES_MULTIPLE) {
        wanted -= wanted % LANES_MULTIPLE;
    }
    face->per_tile[0] = smaller(lanes.count, wanted);
    face->per_tile[1] = clamp(wanted / lanes.count, 1, groups.count);
}

static ptrdiff_t tiles_along(const Face *face, int loop)
{
    return divide_up(face->loops[loop].count, loop < 2 ? face->per_tile[loop] : 1);
}

static void run_tile(const void *context, ptrdiff_t index, Worker *worker)
{
    const Face *face = context;
    Bundle bundle = {face->pad,      face->axis,     face->pad->dst, face->src,
                     face->loops[1], face->loops[0], worker};
    ptrdiff_t skipped[2] = {0, 0};
    for (int i = 0; index > 0; i++) {
        const ptrdiff_t tiles = tiles_along(face, i);
        ptrdiff_t start = index % tiles;
        index /= tiles;
        if (i < 2) {
            skipped[i] = start *= face->per_tile[i];
        }
        bundle.dst += start * face->loops[i].dst_stride;
        bundle.src += start * face->loops[i].src_stride;
    }
    bundle.lanes.count = smaller(face->per_tile[0], bundle.lanes.count - skipped[0]);
    bundle.groups.count = smaller(face->per_tile[1], bundle.groups.count - skipped[1]);
    face->job->run(face->job->context, &bundle);
    stop_after(worker->progress, saturating_product(lane_count(&bundle), face->job->lane_work));
}

Status for_each_bundle(const Pad *pad, int axis, const FaceJob *job, Progress *progress)
{
    Face face;
    face.pad = pad;
    face.axis = &pad->axes[axis];
    face.job = job;
    face.src = pad->src;
    list_loops(&face);
    size_tiles(&face);
    ptrdiff_t tiles = 1;
    ptrdiff_t work = job->lane_work;
    for (int i = 0; i < face.loop_count; i++) {
        tiles *= tiles_along(&face, i);
        work = saturating_product(work, face.loops[i].count);
    }
    return parallel_for(&(Tasks){run_tile, &face, tiles, workers_for(work), job->scratch_bytes},
                        progress);
}

void gather_row(char *row, const Bundle *bundle, ptrdiff_t position)
{
    const ptrdiff_t itemsize = bundle->pad->itemsize;
    const Loop groups = {bundle->groups.count, bundle->lanes.count * itemsize,
                         bundle->groups.src_stride};
    const Loop lanes = {bundle->lanes.count, itemsize, bundle->lanes.src_stride};
    active_kernels()->copy(row, source_at(bundle, position), &(Nest){ONCE, groups, lanes},
                           itemsize);
}

void scatter_rows(const Bundle *bundle, ptrdiff_t position, ptrdiff_t count, const char *rows,
                  ptrdiff_t row_stride)
{
    const ptrdiff_t itemsize = bundle->pad->itemsize;
    const Loop groups = {bundle->groups.count, bundle->groups.dst_stride,
                         bundle->lanes.count * itemsize};
    const Loop lanes = {bundle->lanes.count, bundle->lanes.dst_stride, itemsize};
    const Loop along = {count, bundle->axis->dst_stride, row_stride};
    const bool is_innermost = magnitude(along.dst_stride) < magnitude(lanes.dst_stride);
    const Nest nest = is_innermost ? (Nest){groups, lanes, along} : (Nest){groups, along, lanes};
    active_kernels()->copy(result_at(bundle, position), rows, &nest, itemsize);
}
