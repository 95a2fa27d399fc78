#include "numba/abi.h"

#include "core/settings.h"
#include "numba/keywords.h"
#include "numba/numbers.h"
#include "request/pad_job.h"

#include <stdio.h>

static void keep_error(Reporter *base, ErrorKind kind, const char *message)
{
    static const AbiError ERRORS[] = {
        [ERROR_VALUE] = ABI_VALUE_ERROR,
        [ERROR_TYPE] = ABI_TYPE_ERROR,
        [ERROR_OVERFLOW] = ABI_OVERFLOW_ERROR,
        [ERROR_MEMORY] = ABI_MEMORY_ERROR,
    };
    AbiReporter *reporter = (AbiReporter *)base;
    reporter->error = ERRORS[kind];
    snprintf(reporter->message, ABI_MESSAGE_BYTES, "%.*s", ABI_MESSAGE_BYTES - 1, message);
}

static int read_geometry(AbiRequest *request, const AbiCall *call, char *message, bool is_padded)
{
    const AbiArray *array = call->array;
    const Layout source = layout_of(array);
    request->call = call;
    request->reporter = (AbiReporter){{keep_error}, ABI_OK, message};
    start_request(&request->base, &request->reporter.base,
                  number_named((char)array->kind, array->itemsize), array->itemsize,
                  (int)array->ndim);
    set_source(&request->base, &source);
    Counts widths;
    if (read_abi_counts(request, &widths, call->pad_width, "pad_width") < 0) {
        return -1;
    }
    return is_padded ? strip_border(&request->base, &widths)
                     : set_widths(&request->base, &widths,
                                  call->crops ? NEGATIVES_CUT : NO_NEGATIVES_WITHOUT_CROP);
}

static void write_into(AbiRequest *request, const AbiArray *array, const char *argument)
{
    Reporter *reporter = request->base.reporter;
    const bool is_new = request->call->out_is_new;
    const Layout out = layout_of(array);
    Job job;
    start_pad_job(&job, &request->base, false);
    if (is_new) {
        /* NumPy's allocator does this, and Numba's does not. */
        advise_fresh_memory(out.data, result_bytes(&request->base.pad));
    } else if (check_no_self_overlap(reporter, &out, argument) < 0 ||
               check_shape(reporter, &out, argument, job.ndim, job.shape) < 0) {
        return;
    }
    if (run_job(&job, &out, is_new, &(Progress){.should_stop = NULL}) != STATUS_OK) {
        refuse(reporter, ERROR_MEMORY, "padext could not allocate its working memory");
    }
}

int abi_result_shape(const AbiCall *call, char *message, ptrdiff_t *shape)
{
    AbiRequest request;
    const Pad *pad = &request.base.pad;
    if (read_geometry(&request, call, message, false) < 0) {
        return (int)request.reporter.error;
    }
    ptrdiff_t bytes = pad->itemsize;
    for (int i = 0; i < pad->ndim; i++) {
        shape[i] = pad->axes[i].extent;
        /* Even an empty array needs strides that fit. */
        if (multiply_overflows(bytes, larger(shape[i], 1), &bytes)) {
            refuse(request.base.reporter, ERROR_VALUE, "pad_width makes an array that is too big");
            break;
        }
    }
    return (int)request.reporter.error;
}

int abi_pad(const AbiCall *call, char *message)
{
    AbiRequest request;
    if (read_geometry(&request, call, message, false) == 0 && read_abi_modes(&request) == 0) {
        write_into(&request, call->out, "out");
    }
    return (int)request.reporter.error;
}

int abi_fill_border(const AbiCall *call, char *message)
{
    AbiRequest request;
    if (read_geometry(&request, call, message, true) == 0 && read_abi_modes(&request) == 0) {
        write_into(&request, call->array, "padded");
    }
    return (int)request.reporter.error;
}
