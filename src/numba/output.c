/* Checks the array that a job writes, and runs the job into it. */
#include "numba/job.h"

#include "base/layout.h"
#include "core/pad.h"
#include "base/platform.h"
#include "core/settings.h"

static Layout layout_of(const AbiArray *array)
{
    return (Layout){array->data, array->shape, array->strides, array->ndim, array->itemsize};
}

static NEVER_INLINE Status run_through_scratch(Pad *pad, Progress *progress)
{
    Pad apart;
    pad_assign(&apart, pad);
    const ptrdiff_t bytes = lay_out_densely(&apart);
    alignas(16) char on_stack[SMALLEST_SHIFT_BYTES];
    apart.dst = bytes <= SMALLEST_SHIFT_BYTES ? on_stack : scratch_allocate(bytes);
    if (!apart.dst) {
        return STATUS_NO_MEMORY;
    }
    Status status = run_pad(&apart, progress);
    if (status == STATUS_OK) {
        read_result_of(pad, &apart);
        status = run_pad(pad, progress);
    }
    if (apart.dst != on_stack) {
        scratch_release(apart.dst);
    }
    return status;
}

static Status run(Job *job, const AbiArray *out)
{
    Pad *pad = &job->pad;
    Progress progress = {.should_stop = NULL};
    if (job->call->out_is_new) {
        ask_for_huge_pages(pad->dst, result_bytes(pad)); /* NumPy's allocator does; Numba's not */
        return run_pad(pad, &progress);
    }
    if (pad->keeps_interior) {
        return run_pad(pad, &progress);
    }
    pad->is_reused = true;
    if (!bounds_overlap(layout_of(job->call->array), layout_of(out))) {
        return run_pad(pad, &progress);
    }
    if (is_shift(pad)) {
        return run_shift(pad, &progress);
    }
    return run_through_scratch(pad, &progress);
}

AbiError write_into(Job *job, const AbiArray *out, const char *argument)
{
    Pad *pad = &job->pad;
    pad->dst = out->data;
    for (int i = 0; i < pad->ndim; i++) {
        if (out->shape[i] != pad->axes[i].extent) {
            return refuse(job, ABI_VALUE_ERROR,
                          "%s must have the result's shape: length %td on axis %d, got %td",
                          argument, pad->axes[i].extent, i, out->shape[i]);
        }
        pad->axes[i].dst_stride = out->strides[i];
    }
    if (result_bytes(pad) == 0) {
        return ABI_OK;
    }
    if (!job->call->out_is_new && !is_nested(layout_of(out))) {
        return refuse(job, ABI_VALUE_ERROR,
                      "%s must not overlap itself, but its strides interleave", argument);
    }
    if (run(job, out) != STATUS_OK) {
        return refuse(job, ABI_MEMORY_ERROR, "padext could not allocate its working memory");
    }
    return ABI_OK;
}
