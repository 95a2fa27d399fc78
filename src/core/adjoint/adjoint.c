/* Copy modes are added back on all axes in one pass. Otherwise the axes are undone one by one, last
 * first. */
#include "core/adjoint/adjoint.h"

#include "core/adjoint/computed_borders.h"
#include "core/adjoint/copied_borders.h"
#include "core/adjoint/value_gradients.h"
#include "core/axis_map.h"
#include "core/pad.h"
#include "core/settings.h"

static const char ZERO[2 * sizeof(long double)];

/* The gradient as far as it has been carried back: its `dst` and windows. */
typedef struct {
    Pad gradient;
    char *memory; /* if the gradient is no longer the caller's */
    Pad stage, other;
} Backward;

static void narrow_to_data(Pad *gradient, int index)
{
    Axis *axis = &gradient->axes[index];
    AxisMap map;
    map_axis(&map, axis);
    const Run data = map.data ? *map.data : (Run){.count = 0};
    gradient->dst += data.at * axis->dst_stride;
    axis->dst_stride *= data.count > 1 ? axis->spacing : 1;
    axis->spacing = 1;
    set_window(axis, (Span){data.first, data.first + data.count});
}

/* Makes `copy` read the part of a gradient that lies on the data, with zeros for the rest of the
   data: on one axis, or on all if `only` is -1. It still needs a destination. */
static void select_data(Pad *copy, const Pad *gradient, int only)
{
    pad_assign(copy, gradient);
    for (int i = 0; i < copy->ndim; i++) {
        Axis *axis = &copy->axes[i];
        const bool is_selected = only < 0 || i == only;
        if (is_selected) {
            narrow_to_data(copy, i);
        }
        const Span window = is_selected ? (Span){-axis->first, axis->length - axis->first}
                                        : (Span){0, axis->extent};
        axis->length = axis->extent;
        axis->src_stride = axis->dst_stride;
        axis->sides[BEFORE] = axis->sides[AFTER] = (Side){MODE_CONSTANT, .value = ZERO};
        set_window(axis, window);
    }
    copy->src = copy->dst;
}

static Status write_data(const Adjoint *adjoint, const Pad *gradient, Pad *copy, Progress *progress)
{
    select_data(copy, gradient, -1);
    copy->dst = adjoint->result;
    for (int i = 0; i < copy->ndim; i++) {
        copy->axes[i].dst_stride = adjoint->result_strides[i];
    }
    return run_pad(copy, progress);
}

static bool side_selects(const Axis *axis, int side)
{
    return mode_of(axis, side)->selects && reaches(axis, side);
}

/* What the forward call had before it padded `index`, within the gradient's other windows. */
static Status replay(Backward *backward, int index, char *memory, Progress *progress)
{
    Pad *forward = &backward->other;
    pad_assign(forward, &backward->gradient);
    set_window(&forward->axes[index], (Span){0, forward->axes[index].length});
    forward->dst = memory;
    for (int i = 0; i < forward->ndim; i++) {
        forward->axes[i].dst_stride = backward->stage.axes[i].src_stride;
    }
    return run_pad(forward, progress);
}

static Status add_back_borders(Backward *backward, int index, ptrdiff_t bytes, Progress *progress)
{
    Pad *stage = &backward->stage;
    const Axis *axis = &backward->gradient.axes[index];
    pad_assign(stage, &backward->gradient);
    read_result_of(stage, &backward->other);
    stage->axes[index].first = axis->first;
    stage->axes[index].length = axis->length;
    TRY(add_back_copied_borders(stage, false, progress));
    if (!side_selects(axis, BEFORE) && !side_selects(axis, AFTER)) {
        return add_back_computed_borders(stage, index, NULL, progress);
    }
    char *forward = scratch_allocate(bytes);
    Status status = forward ? replay(backward, index, forward, progress) : STATUS_NO_MEMORY;
    if (status == STATUS_OK) {
        status = add_back_computed_borders(stage, index, forward, progress);
    }
    scratch_release(forward);
    return status;
}

static Status undo_axis(Backward *backward, int index, Progress *progress)
{
    Pad *gradient = &backward->gradient;
    Axis *axis = &gradient->axes[index];
    if (!shows_either_border(axis, BORDER_FROM_DATA)) {
        narrow_to_data(gradient, index);
        return STATUS_OK;
    }
    select_data(&backward->other, gradient, index);
    const ptrdiff_t bytes = lay_out_densely(&backward->other);
    char *memory = backward->other.dst = scratch_allocate(bytes);
    Status status = memory ? run_pad(&backward->other, progress) : STATUS_NO_MEMORY;
    if (status == STATUS_OK) {
        status = add_back_borders(backward, index, bytes, progress);
    }
    scratch_release(backward->memory);
    backward->memory = gradient->dst = memory;
    set_window(axis, (Span){0, axis->length});
    for (int i = 0; i < gradient->ndim && status == STATUS_OK; i++) {
        gradient->axes[i].dst_stride = backward->stage.axes[i].src_stride;
    }
    return status;
}

static Status undo_stages(const Adjoint *adjoint, Backward *backward, Progress *progress)
{
    Pad *gradient = &backward->gradient;
    for (int i = gradient->ndim - 1; i >= 0 && result_bytes(gradient) > 0; i--) {
        if (adjoint->values) {
            pad_assign(&backward->stage, gradient);
            read_result_of(&backward->stage, gradient);
            backward->stage.axes[i] = gradient->axes[i];
            TRY(sum_value_gradients(&backward->stage, i, adjoint->values[i], progress));
        }
        TRY(undo_axis(backward, i, progress));
    }
    return write_data(adjoint, gradient, &backward->other, progress);
}

Status run_adjoint(const Adjoint *adjoint, Progress *progress)
{
    Backward backward;
    Pad *gradient = &backward.gradient;
    pad_assign(gradient, adjoint->pad);
    if (adjoint->values || computes_any(gradient, gradient->ndim)) {
        backward.memory = NULL;
        const Status status = undo_stages(adjoint, &backward, progress);
        scratch_release(backward.memory);
        return status;
    }
    bool has_borders = false;
    bool is_cut = false;
    gradient->src = adjoint->result;
    for (int i = 0; i < gradient->ndim; i++) {
        Axis *axis = &gradient->axes[i];
        axis->src_stride = adjoint->result_strides[i];
        has_borders |= shows_either_border(axis, BORDER_FROM_DATA);
        is_cut |= span_length(kept_span(axis)) < axis->length;
    }

    const bool takes_one_pass =
        has_borders && !is_cut && result_bytes(gradient) <= LARGEST_ONE_PASS_GRADIENT;
    if (!takes_one_pass) {
        TRY(write_data(adjoint, gradient, &backward.other, progress));
    }
    return has_borders ? add_back_copied_borders(gradient, takes_one_pass, progress) : STATUS_OK;
}
