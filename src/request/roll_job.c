#include "request/roll_job.h"

#include "core/inplace/flat_roll.h"
#include "core/inplace/shift.h"
#include "core/pad.h"
#include "request/keywords.h"
#include "request/pad_job.h"

ptrdiff_t add_shift(ptrdiff_t shift, ptrdiff_t amount, ptrdiff_t length)
{
    length = larger(length, 1);
    amount = amount > -length && amount < length ? amount : amount % length;
    shift += amount > 0 ? amount - length : amount;
    return shift < 0 ? shift + length : shift;
}

void start_roll_job(RollJob *roll, Request *request, const ptrdiff_t *shifts)
{
    set_mode(request, MODE_WRAP, 0, 2 * request->pad.ndim);
    for (int i = 0; i < request->pad.ndim; i++) {
        request->pad.axes[i].first = -shifts[i];
    }
    start_pad_job(&roll->job, request, source_is_fortran(&request->pad));
}

static bool is_in_place(const Pad *pad, const Layout *result)
{
    bool is_same = pad->src == result->data;
    for (int i = 0; i < pad->ndim && is_same; i++) {
        is_same = pad->axes[i].src_stride == result->strides[i];
    }
    return is_same;
}

static bool can_write_flat(Job *job, const Layout *out)
{
    const Pad *pad = &job->request->pad;
    if (!source_overlaps(pad, out)) {
        return is_c_contiguous(out);
    }
    return is_in_place(pad, out) && !pad->copier && result_bytes(pad) >= SMALLEST_SHIFT_BYTES;
}

static Status write_flat(Job *job, const Layout *result, Progress *progress)
{
    Pad *pad = &job->request->pad;
    const ptrdiff_t shift = ((RollJob *)job)->flat_shift;
    const ptrdiff_t bytes = result_bytes(pad);
    if (bytes == 0) {
        return STATUS_OK;
    }
    pad->dst = result->data;
    if (!source_is_c_contiguous(pad)) {
        return run_flat_roll(pad, shift, progress);
    }
    const ptrdiff_t size = bytes / pad->itemsize;
    pad->ndim = 1;
    pad->axes[0] =
        (Axis){size, -shift, size, 1, pad->itemsize, pad->itemsize, {{.mode = MODE_WRAP}}};
    pad->is_reused = job->is_reused;
    return pad->src == pad->dst ? run_shift(pad, progress) : run_pad(pad, progress);
}

void start_flat_roll_job(RollJob *roll, Request *request, ptrdiff_t shift)
{
    start_pad_job(&roll->job, request, false);
    roll->job.write = write_flat;
    roll->job.can_write = can_write_flat;
    roll->flat_shift = shift;
}
