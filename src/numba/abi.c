/* The entry points, and the geometry of a call. */
#include "numba/job.h"

#include <stdarg.h>
#include <stdio.h>

AbiError refuse(const Job *job, AbiError error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->message, ABI_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return error;
}

static Number number_in(const AbiArray *array)
{
    const ptrdiff_t size = array->itemsize;
    switch (array->kind) {
    case 'b':
        return NUMBER_BOOL;
    case 'i':
        return size == 1   ? NUMBER_INT8
               : size == 2 ? NUMBER_INT16
               : size == 4 ? NUMBER_INT32
                           : NUMBER_INT64;
    case 'u':
        return size == 1   ? NUMBER_UINT8
               : size == 2 ? NUMBER_UINT16
               : size == 4 ? NUMBER_UINT32
                           : NUMBER_UINT64;
    case 'f':
        return size == 4 ? NUMBER_FLOAT32 : NUMBER_FLOAT64;
    default:
        return size == 8 ? NUMBER_COMPLEX64 : NUMBER_COMPLEX128;
    }
}

static void start_job(Job *job, const AbiCall *call, char *message)
{
    const AbiArray *array = call->array;
    job->call = call;
    job->message = message;
    Pad *pad = &job->pad;
    memset(pad, 0, offsetof(Pad, axes));
    pad->src = array->data;
    pad->itemsize = array->itemsize;
    pad->ndim = (int)array->ndim;
    pad->number = number_in(array);
    for (int i = 0; i < pad->ndim; i++) {
        pad->axes[i].length = array->shape[i];
        pad->axes[i].src_stride = array->strides[i];
        pad->axes[i].spacing = 1;
    }
}

/* Makes the source of one axis the part that lies between the borders. */
static AbiError strip_border(Job *job, int index, ptrdiff_t before, ptrdiff_t after)
{
    Axis *axis = &job->pad.axes[index];
    if (before > axis->length - after) {
        return refuse(job, ABI_VALUE_ERROR,
                      "pad_width (%td, %td) is more than axis %d of length %td holds", before,
                      after, index, axis->length);
    }
    axis->length -= before + after;
    job->pad.src += axis->length > 0 ? before * axis->src_stride : 0;
    return ABI_OK;
}

static AbiError set_widths(Job *job, int index, ptrdiff_t before, ptrdiff_t after)
{
    Axis *axis = &job->pad.axes[index];
    if (!axis_set_widths(axis, before, after)) {
        return refuse(job, ABI_VALUE_ERROR,
                      "pad_width (%td, %td) is too large for axis %d of length %td", before, after,
                      index, axis->length);
    }
    if (axis->extent < 0) {
        return refuse(job, ABI_VALUE_ERROR,
                      "pad_width (%td, %td) cuts more than there is on axis %d of length %td",
                      before, after, index, axis->length);
    }
    return ABI_OK;
}

static AbiError read_geometry(Job *job)
{
    const Pad *pad = &job->pad;
    SideNumbers widths;
    CHECK(read_side_numbers(job, &widths, job->call->pad_width, "pad_width"));
    /* An array without axes has its widths checked too. */
    for (int i = 0; i < larger(pad->ndim, 1); i++) {
        const ptrdiff_t before = count_at(&widths, i, BEFORE);
        const ptrdiff_t after = count_at(&widths, i, AFTER);
        if (smaller(before, after) < 0 && !job->call->crops) {
            return refuse(
                job, ABI_VALUE_ERROR, "pad_width: index can't contain negative values, got %td%s",
                smaller(before, after), pad->keeps_interior ? "" : "; pass crop=True to cut");
        }
        if (i < pad->ndim) {
            CHECK(pad->keeps_interior ? strip_border(job, i, before, after) : ABI_OK);
            CHECK(set_widths(job, i, before, after));
        }
    }
    return ABI_OK;
}

int abi_result_shape(const AbiCall *call, char *message, ptrdiff_t *shape)
{
    Job job;
    start_job(&job, call, message);
    CHECK(read_geometry(&job));
    ptrdiff_t bytes = job.pad.itemsize;
    for (int i = 0; i < job.pad.ndim; i++) {
        shape[i] = job.pad.axes[i].extent;
        /* Even an empty array needs strides that fit. */
        if (multiply_overflows(bytes, larger(shape[i], 1), &bytes)) {
            return refuse(&job, ABI_VALUE_ERROR, "pad_width makes an array that is too big");
        }
    }
    return ABI_OK;
}

int abi_pad(const AbiCall *call, char *message)
{
    Job job;
    start_job(&job, call, message);
    CHECK(read_geometry(&job));
    CHECK(read_modes(&job));
    return write_into(&job, call->out, "out");
}

int abi_fill_border(const AbiCall *call, char *message)
{
    Job job;
    start_job(&job, call, message);
    job.pad.keeps_interior = true;
    CHECK(read_geometry(&job));
    CHECK(read_modes(&job));
    return write_into(&job, call->array, "padded");
}
