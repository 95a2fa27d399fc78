/* Checks the array that a job writes, and runs the job into it. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "job.h"

#include "core/pad.h"
#include "core/settings.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Below this, a second array is the quickest way to work in place. */
enum { SMALLEST_SHIFT = 2048 };

/* Whether each axis steps clear of all that the axes with smaller strides span. */
static bool is_nested(const AbiArray *array)
{
    for (ptrdiff_t i = 0; i < array->ndim; i++) {
        const ptrdiff_t stride = magnitude(array->strides[i]);
        ptrdiff_t spanned = array->itemsize;
        for (ptrdiff_t j = 0; j < array->ndim; j++) {
            if (j != i && magnitude(array->strides[j]) <= stride) {
                spanned += (array->shape[j] - 1) * magnitude(array->strides[j]);
            }
        }
        if (array->shape[i] > 1 && stride < spanned) {
            return false;
        }
    }
    return true;
}

typedef struct {
    uintptr_t low, high;
} Bounds;

static Bounds bounds_of(const AbiArray *array)
{
    Bounds bounds = {(uintptr_t)array->data, (uintptr_t)array->data + (uintptr_t)array->itemsize};
    for (ptrdiff_t i = 0; i < array->ndim; i++) {
        if (array->shape[i] == 0) {
            return (Bounds){0, 0};
        }
        const ptrdiff_t reach = (array->shape[i] - 1) * array->strides[i];
        bounds.low += (uintptr_t)smaller(reach, 0);
        bounds.high += (uintptr_t)larger(reach, 0);
    }
    return bounds;
}

static bool may_overlap(const AbiArray *a, const AbiArray *b)
{
    const Bounds first = bounds_of(a);
    const Bounds second = bounds_of(b);
    return first.low < second.high && second.low < first.high;
}

/* Whether source and result are one array, contiguous in C or Fortran order. */
static bool is_shift(const Pad *pad)
{
    bool is_c_order = true;
    ptrdiff_t stride = pad->itemsize;
    for (int i = pad->ndim - 1; i >= 0; i--) {
        const Axis *axis = &pad->axes[i];
        if (axis->extent != axis->length ||
            (axis->length > 1 && axis->src_stride != axis->dst_stride)) {
            return false;
        }
        is_c_order &= axis->length == 1 || axis->src_stride == stride;
        stride *= axis->length;
    }
    return pad->src == pad->dst && (is_c_order || source_is_fortran(pad));
}

static NEVER_INLINE Status run_through_scratch(Pad *pad, Progress *progress)
{
    Pad apart;
    pad_assign(&apart, pad);
    const ptrdiff_t bytes = lay_out_densely(&apart);
    alignas(16) char on_stack[SMALLEST_SHIFT];
    apart.dst = bytes <= SMALLEST_SHIFT ? on_stack : scratch_allocate(bytes);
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

/* NumPy's allocator asks for them and Numba's does not, which would leave a large new result
   waiting for page faults most of the time. */
static void ask_for_huge_pages(const Pad *pad)
{
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    const ptrdiff_t bytes = result_bytes(pad);
    if (bytes >= 2 * (ptrdiff_t)HUGE_PAGE_BYTES) {
        const ptrdiff_t skipped = (ptrdiff_t)(-(uintptr_t)pad->dst % HUGE_PAGE_BYTES);
        madvise(pad->dst + skipped, (size_t)(bytes - skipped), MADV_HUGEPAGE);
    }
#else
    (void)pad;
#endif
}

static Status run(Job *job, const AbiArray *out)
{
    Pad *pad = &job->pad;
    Progress progress = {.should_stop = NULL};
    if (job->call->out_is_new) {
        ask_for_huge_pages(pad);
        return run_pad(pad, &progress);
    }
    if (pad->keeps_interior) {
        return run_pad(pad, &progress);
    }
    pad->is_reused = true;
    if (!may_overlap(job->call->array, out)) {
        return run_pad(pad, &progress);
    }
    if (result_bytes(pad) >= SMALLEST_SHIFT && is_shift(pad)) {
        pad->is_reused = false;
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
    if (!job->call->out_is_new && !is_nested(out)) {
        return refuse(job, ABI_VALUE_ERROR,
                      "%s must not overlap itself, but its strides interleave", argument);
    }
    if (run(job, out) != STATUS_OK) {
        return refuse(job, ABI_MEMORY_ERROR, "padext could not allocate its working memory");
    }
    return ABI_OK;
}
