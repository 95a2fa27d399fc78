/* Cuts a large copy into pieces for threads and for polling, and settles the corners. */
#include "core/copy/copy_modes.h"

#include "core/parallel.h"
#include "core/settings.h"
#include "core/copy/walk.h"

/* Each piece is a window of its own: one position on the outer axes, and a part of the next. */
typedef struct {
    const Pad *pad;
    bool streams;
    int order[MAX_AXES];
    int split; /* in `order` */
    ptrdiff_t parts, part_extent;
} Pieces;

static void walk_piece(const void *context, ptrdiff_t index, Worker *worker)
{
    const Pieces *pieces = context;
    Pad piece;
    pad_assign(&piece, pieces->pad);
    for (int i = pieces->split; i >= 0; i--) {
        const Axis *axis = &piece.axes[pieces->order[i]];
        const ptrdiff_t parts = i == pieces->split ? pieces->parts : axis->extent;
        const ptrdiff_t extent = i == pieces->split ? pieces->part_extent : 1;
        const ptrdiff_t skipped = index % parts * extent;
        const ptrdiff_t start = axis->first + skipped;
        narrow_window(&piece, pieces->order[i],
                      (Span){start, start + smaller(extent, axis->extent - skipped)});
        index /= parts;
    }
    walk(&piece, pieces->streams);
    stop_after(worker->progress, result_bytes(&piece));
}

static ptrdiff_t bytes_to_write(const Pad *pad)
{
    ptrdiff_t filled = pad->itemsize;
    ptrdiff_t interior = pad->keeps_interior ? pad->itemsize : 0;
    for (int i = 0; i < pad->ndim; i++) {
        const Axis *axis = &pad->axes[i];
        const ptrdiff_t kept = span_length(kept_span(axis));
        const bool has_no_fill =
            axis->sides[BEFORE].mode == MODE_EMPTY && axis->sides[AFTER].mode == MODE_EMPTY;
        filled *= has_no_fill ? kept : axis->extent;
        interior *= kept;
    }
    return filled - interior;
}

static NEVER_INLINE Status walk_in_pieces(const Pad *pad, Progress *progress)
{
    const ptrdiff_t written = bytes_to_write(pad);
    Pieces pieces;
    pieces.pad = pad;
    pieces.streams = pad->is_reused && !pad->mover && written >= stream_threshold();
    const int workers = pad->mover ? 1 : workers_for(written);
    if (pad->ndim == 0 || (workers == 1 && written <= COPY_TILE_BYTES)) {
        walk(pad, pieces.streams);
        return stop_after(progress, written) ? STATUS_STOPPED : STATUS_OK;
    }
    const ptrdiff_t wanted =
        larger(divide_up(written, COPY_TILE_BYTES), workers > 1 ? FEWEST_SHARED_TILES : 1);
    order_axes(pad, pieces.order);
    ptrdiff_t outer = 1;
    ptrdiff_t extent = pad->axes[pieces.order[0]].extent;
    for (pieces.split = 0; pieces.split + 1 < pad->ndim && outer * extent < wanted;) {
        outer *= extent;
        extent = pad->axes[pieces.order[++pieces.split]].extent;
    }
    pieces.part_extent = divide_up(extent, divide_up(wanted, outer));
    pieces.parts = divide_up(extent, pieces.part_extent);
    return parallel_for(&(Tasks){walk_piece, &pieces, outer * pieces.parts, workers, 0}, progress);
}

static Status walk_whole(const Pad *pad, Progress *progress)
{
    const ptrdiff_t bytes = result_bytes(pad);
    if (bytes >= smaller(COPY_TILE_BYTES, smaller(thread_threshold(), stream_threshold())) &&
        bytes > 0) {
        return walk_in_pieces(pad, progress);
    }
    if (bytes > 0) {
        walk(pad, false);
    }
    return stop_after(progress, bytes) ? STATUS_STOPPED : STATUS_OK;
}

static const char *constant_reached(const Axis *axis, int side)
{
    const bool is_constant = axis->sides[side].mode == MODE_CONSTANT && reaches(axis, side);
    return is_constant ? axis->sides[side].value : NULL;
}

static bool is_left_empty(const Axis *axis, int side)
{
    return axis->sides[side].mode == MODE_EMPTY && reaches(axis, side);
}

/* Fills the corner where two borders meet with the constant of the later axis. */
static NEVER_INLINE Status paint_corner(const Pad *pad, int earlier, int earlier_side, int later,
                                        int later_side, Progress *progress)
{
    Pad corner;
    pad_assign(&corner, pad);
    narrow_window(&corner, earlier, border_span(&pad->axes[earlier], earlier_side));
    narrow_window(&corner, later, border_span(&pad->axes[later], later_side));
    read_result_of(&corner, &corner);
    corner.src = pad->axes[later].sides[later_side].value;
    corner.keeps_interior = false;
    for (int i = 0; i < corner.ndim; i++) {
        corner.axes[i].src_stride = 0;
    }
    return walk_whole(&corner, progress);
}

/* The walk gives a corner to whichever axis is outermost in memory; NumPy, to the later axis. */
static Status paint_corners(const Pad *pad, Progress *progress)
{
    Status status = STATUS_OK;
    for (int later = 2; later < 2 * pad->ndim; later++) {
        if (!constant_reached(&pad->axes[later / 2], later % 2)) {
            continue;
        }
        for (int earlier = 0; earlier < later - later % 2 && status == STATUS_OK; earlier++) {
            const Axis *axis = &pad->axes[earlier / 2];
            if (constant_reached(axis, earlier % 2) || is_left_empty(axis, earlier % 2)) {
                status =
                    paint_corner(pad, earlier / 2, earlier % 2, later / 2, later % 2, progress);
            }
        }
    }
    return status;
}

static bool corners_are_contested(const Pad *pad)
{
    const char *first = NULL;
    bool has_empty = false;
    for (int i = 0; i < pad->ndim; i++) {
        for (int side = BEFORE; side <= AFTER; side++) {
            const char *value = constant_reached(&pad->axes[i], side);
            if (value && (has_empty || (first && value != first &&
                                        memcmp(value, first, (size_t)pad->itemsize) != 0))) {
                return true;
            }
            first = first ? first : value;
            has_empty |= is_left_empty(&pad->axes[i], side);
        }
    }
    return false;
}

Status run_copy_modes(const Pad *pad, Progress *progress)
{
    const Status status = walk_whole(pad, progress);
    if (status == STATUS_OK && pad->ndim > 1 && corners_are_contested(pad)) {
        return paint_corners(pad, progress);
    }
    return status;
}
