/* Copy modes fold all axes in one pass. Otherwise the axes are undone one by one, last first. */
#include "core/adjoint/adjoint.h"

#include "core/axis_map.h"
#include "core/pad.h"
#include "core/settings.h"

static const char ZERO[2 * sizeof(long double)];

/* The gradient as far as it has been folded: its `dst` and windows. */
typedef struct {
    Pad gradient;
    char *memory; /* if the gradient is no longer the caller's */
    Pad stage, other;
} Folding;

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

static bool side_is_folded(const Axis *axis, int side)
{
    return axis->sides[side].mode != MODE_CONSTANT && reaches(axis, side);
}

static bool side_selects(const Axis *axis, int side)
{
    const Mode mode = axis->sides[side].mode;
    return is_statistic(mode) && mode != MODE_MEAN && reaches(axis, side);
}

/* What the forward call had before it padded `index`, within the gradient's other windows. */
static Status replay(Folding *folding, int index, char *memory, Progress *progress)
{
    Pad *forward = &folding->other;
    pad_assign(forward, &folding->gradient);
    set_window(&forward->axes[index], (Span){0, forward->axes[index].length});
    forward->dst = memory;
    for (int i = 0; i < forward->ndim; i++) {
        forward->axes[i].dst_stride = folding->stage.axes[i].src_stride;
    }
    return run_pad(forward, progress);
}

static Status fold_into(Folding *folding, int index, ptrdiff_t bytes, Progress *progress)
{
    Pad *stage = &folding->stage;
    const Axis *axis = &folding->gradient.axes[index];
    pad_assign(stage, &folding->gradient);
    read_result_of(stage, &folding->other);
    stage->axes[index].first = axis->first;
    stage->axes[index].length = axis->length;
    TRY(fold_copied_borders(stage, false, progress));
    if (!side_selects(axis, BEFORE) && !side_selects(axis, AFTER)) {
        return fold_computed_borders(stage, index, NULL, progress);
    }
    char *forward = scratch_allocate(bytes);
    Status status = forward ? replay(folding, index, forward, progress) : STATUS_NO_MEMORY;
    if (status == STATUS_OK) {
        status = fold_computed_borders(stage, index, forward, progress);
    }
    scratch_release(forward);
    return status;
}

static Status fold_axis(Folding *folding, int index, Progress *progress)
{
    Pad *gradient = &folding->gradient;
    Axis *axis = &gradient->axes[index];
    if (!side_is_folded(axis, BEFORE) && !side_is_folded(axis, AFTER)) {
        narrow_to_data(gradient, index);
        return STATUS_OK;
    }
    select_data(&folding->other, gradient, index);
    const ptrdiff_t bytes = lay_out_densely(&folding->other);
    char *memory = folding->other.dst = scratch_allocate(bytes);
    Status status = memory ? run_pad(&folding->other, progress) : STATUS_NO_MEMORY;
    if (status == STATUS_OK) {
        status = fold_into(folding, index, bytes, progress);
    }
    scratch_release(folding->memory);
    folding->memory = gradient->dst = memory;
    set_window(axis, (Span){0, axis->length});
    for (int i = 0; i < gradient->ndim && status == STATUS_OK; i++) {
        gradient->axes[i].dst_stride = folding->stage.axes[i].src_stride;
    }
    return status;
}

static Status fold_by_stages(const Adjoint *adjoint, Folding *folding, Progress *progress)
{
    Pad *gradient = &folding->gradient;
    for (int i = gradient->ndim - 1; i >= 0 && result_bytes(gradient) > 0; i--) {
        if (adjoint->values) {
            pad_assign(&folding->stage, gradient);
            read_result_of(&folding->stage, gradient);
            folding->stage.axes[i] = gradient->axes[i];
            TRY(sum_value_gradients(&folding->stage, i, adjoint->values[i], progress));
        }
        TRY(fold_axis(folding, i, progress));
    }
    return write_data(adjoint, gradient, &folding->other, progress);
}

Status run_adjoint(const Adjoint *adjoint, Progress *progress)
{
    Folding folding;
    Pad *gradient = &folding.gradient;
    pad_assign(gradient, adjoint->pad);
    if (adjoint->values || computes_any(gradient, gradient->ndim)) {
        folding.memory = NULL;
        const Status status = fold_by_stages(adjoint, &folding, progress);
        scratch_release(folding.memory);
        return status;
    }
    bool has_folds = false;
    bool is_cut = false;
    gradient->src = adjoint->result;
    for (int i = 0; i < gradient->ndim; i++) {
        Axis *axis = &gradient->axes[i];
        axis->src_stride = adjoint->result_strides[i];
        has_folds |= side_is_folded(axis, BEFORE) || side_is_folded(axis, AFTER);
        is_cut |= span_length(kept_span(axis)) < axis->length;
    }

    const bool takes_one_pass =
        has_folds && !is_cut && result_bytes(gradient) <= LARGEST_ONE_PASS_GRADIENT;
    if (!takes_one_pass) {
        TRY(write_data(adjoint, gradient, &folding.other, progress));
    }
    return has_folds ? fold_copied_borders(gradient, takes_one_pass, progress) : STATUS_OK;
}
