#include "python/runtime/deliver.h"

#include "python/runtime/arrays.h"
#include "python/runtime/execution.h"
#include "python/runtime/generic.h"
#include "python/runtime/references.h"

void aim_at(Pad *pad, PyArrayObject *result)
{
    const int skipped = PyArray_NDIM(result) - pad->ndim;
    pad->dst = PyArray_BYTES(result);
    for (int i = 0; i < pad->ndim; i++) {
        pad->axes[i].dst_stride = PyArray_STRIDE(result, skipped + i);
    }
}

ptrdiff_t work_of(const Request *request)
{
    enum { COMPUTING_COST = 8 };
    const Pad *pad = &request->pad;
    if (!computes(request)) {
        return result_bytes(pad);
    }
    ptrdiff_t work = COMPUTING_COST * pad->itemsize;
    for (int i = 0; i < pad->ndim; i++) {
        work = saturating_product(work, larger(pad->axes[i].length, pad->axes[i].extent));
    }
    return work;
}

int write_result(Request *request, Status (*run)(Pad *, Progress *), PyArrayObject *source,
                 PyArrayObject *result)
{
    if (check_watch(&request->source) < 0) {
        return -1;
    }
    Pad *pad = &request->pad;
    aim_at(pad, result);
    Execution execution;
    ReferenceMover references = {
        {move_references}, source, result, request->constants, &execution.progress};
    pad->mover = owns_references(request->dtype) ? &references.mover : NULL;
    begin_execution(&execution, pad->mover ? 0 : work_of(request), computes(request));
    const Status status = run(pad, &execution.progress);
    pad->mover = NULL;
    return end_execution(&execution, status, request->call->signature->function);
}

PyObject *hand_over(const Call *call, PyArrayObject *result, PyObject *out)
{
    Request request;
    request_start_from(&request, call, result);
    request.pad.is_reused = true;
    /* Checked again, since Python code may have run meanwhile. */
    const bool is_copied =
        check_out(out, request.dtype, request.pad.ndim, PyArray_DIMS(result)) == 0 &&
        write_result(&request, run_pad, result, (PyArrayObject *)out) == 0;
    request_release(&request);
    Py_DECREF(result);
    return is_copied ? Py_NewRef(out) : NULL;
}

static bool is_zero(const char *value, ptrdiff_t size)
{
    return value[0] == 0 && memcmp(value, value + 1, (size_t)size - 1) == 0;
}

static bool is_mostly_zeros(const Request *request)
{
    const Pad *pad = &request->pad;
    if (request->modes != mode_bit(MODE_CONSTANT) || result_bytes(pad) < SMALLEST_LAZY_ZEROS ||
        owns_references(request->dtype)) {
        return false;
    }
    ptrdiff_t data = pad->itemsize;
    for (int i = 0; i < pad->ndim; i++) {
        const Axis *axis = &pad->axes[i];
        if (axis->spacing > 1 || !is_zero(axis->sides[BEFORE].value, pad->itemsize) ||
            !is_zero(axis->sides[AFTER].value, pad->itemsize)) {
            return false;
        }
        data *= span_length(kept_span(axis));
    }
    return data <= result_bytes(pad) / 2;
}

static PyArrayObject *write_new(Request *request, PyArrayObject *source, const npy_intp *shape,
                                bool is_fortran)
{
    Pad *pad = &request->pad;
    PyArrayObject *result;
    if (is_mostly_zeros(request)) {
        result = (PyArrayObject *)PyArray_Zeros(
            pad->ndim, shape, (PyArray_Descr *)Py_NewRef(request->dtype), is_fortran);
        for (int i = 0; i < pad->ndim; i++) {
            pad->axes[i].sides[BEFORE].mode = pad->axes[i].sides[AFTER].mode = MODE_EMPTY;
        }
    } else {
        result = new_array(request->dtype, pad->ndim, shape, is_fortran);
    }
    if (result && write_result(request, run_pad, source, result) < 0) {
        Py_CLEAR(result);
    }
    return result;
}

static PyObject *write_out(Request *request, PyArrayObject *source, PyArrayObject *out)
{
    const bool overlaps = may_overlap(source, out);
    aim_at(&request->pad, out);
    if (overlaps && (owns_references(request->dtype) || !is_shift(&request->pad))) {
        PyArrayObject *apart =
            write_new(request, source, PyArray_DIMS(out), PyArray_ISFORTRAN(out));
        return apart ? hand_over(request->call, apart, (PyObject *)out) : NULL;
    }
    request->pad.is_reused = true;
    return write_result(request, overlaps ? run_shift : run_pad, source, out) == 0 ? Py_NewRef(out)
                                                                                   : NULL;
}

static PyObject *deliver_as(Request *request, PyArrayObject *source, PyObject *out, bool is_fortran)
{
    npy_intp shape[MAX_AXES];
    for (int i = 0; i < request->pad.ndim; i++) {
        shape[i] = request->pad.axes[i].extent;
    }
    if (!out) {
        return (PyObject *)write_new(request, source, shape, is_fortran);
    }
    if (check_out(out, request->dtype, request->pad.ndim, shape) < 0) {
        return NULL;
    }
    return write_out(request, source, (PyArrayObject *)out);
}

/* The generic path pads, and the core cuts the window out of that. */
static NEVER_INLINE PyObject *deliver_generically(const Request *request, PyArrayObject *source,
                                                  PyObject *out)
{
    PyArrayObject *padded = pad_generically(request, source, request->call->signature->count);
    if (!padded) {
        return NULL;
    }
    Request cut;
    request_start_from(&cut, request->call, padded);
    for (int i = 0; i < cut.pad.ndim; i++) {
        const Axis *axis = &request->pad.axes[i];
        cut.pad.axes[i].first = axis->first + axis->sides[BEFORE].width;
        cut.pad.axes[i].extent = axis->extent;
    }
    PyObject *result = deliver_as(&cut, padded, out, PyArray_ISFORTRAN(source));
    request_release(&cut);
    Py_DECREF(padded);
    return result;
}

PyObject *deliver(Request *request, PyArrayObject *source, PyObject *out)
{
    if (request->is_generic) {
        return deliver_generically(request, source, out);
    }
    return deliver_as(request, source, out, PyArray_ISFORTRAN(source));
}
