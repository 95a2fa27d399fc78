#include "python/args/modes.h"
#include "python/runtime/errors.h"
#include "python/runtime/results.h"
#include "core/filter/correlate.h"
#include "request/pad_job.h"

enum { ARRAY, WEIGHTS, MODE, OUT };

static int check_is_numeric(PyArray_Descr *dtype, const char *argument)
{
    if (number_of(dtype) == NOT_A_NUMBER) {
        PyErr_Format(PyExc_TypeError,
                     "%s must have a boolean, integer, floating or complex dtype, got %S", argument,
                     dtype);
        return -1;
    }
    return 0;
}

/* The floating type that a filter of such elements computes in. */
static int filter_type(PyArray_Descr *dtype, bool as_complex)
{
    switch (dtype->type_num) {
    case NPY_HALF:
    case NPY_FLOAT:
    case NPY_CFLOAT:
        return as_complex ? NPY_CFLOAT : NPY_FLOAT;
    case NPY_LONGDOUBLE:
    case NPY_CLONGDOUBLE:
        return as_complex ? NPY_CLONGDOUBLE : NPY_LONGDOUBLE;
    default:
        return as_complex ? NPY_CDOUBLE : NPY_DOUBLE;
    }
}

static int check_weights(PyArrayObject *weights, int ndim)
{
    if (PyArray_NDIM(weights) != ndim) {
        PyErr_Format(PyExc_ValueError,
                     "weights must have as many axes as array, which has %d, but has %d", ndim,
                     PyArray_NDIM(weights));
        return -1;
    }
    if (PyArray_SIZE(weights) == 0) {
        PyErr_SetString(PyExc_ValueError, "weights must not be empty");
        return -1;
    }
    return check_is_numeric(PyArray_DESCR(weights), "weights");
}

static PyArrayObject *read_weights(const ArrayRequest *request, PyObject *object)
{
    PyArrayObject *given = as_array(object);
    if (!given) {
        name_error("weights");
        return NULL;
    }
    PyObject *weights = NULL;
    if (check_weights(given, request->base.pad.ndim) == 0) {
        PyArray_Descr *dtype =
            PyArray_DescrFromType(filter_type(request->dtype, PyArray_ISCOMPLEX(given)));
        weights = PyArray_FromArray(given, dtype, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST);
    }
    Py_DECREF(given);
    return (PyArrayObject *)weights;
}

static int read_filter_mode(ArrayRequest *request, PyObject *mode)
{
    if (read_mode(request, mode, false) < 0) {
        return -1;
    }
    if (request->callable || (request->base.kinds & ~(unsigned)(BORDER_CONSTANT | BORDER_COPIED))) {
        const bool is_odd = request->base.kinds & BORDER_ODD;
        PyErr_Format(PyExc_ValueError,
                     "mode %R%s is not supported by correlate, which takes constant, edge, wrap, "
                     "and even reflect and symmetric",
                     mode, is_odd ? " with reflect_type='odd'" : "");
        return -1;
    }
    if (request->is_generic) {
        PyErr_SetString(PyExc_ValueError, "constant_values must be scalars");
        return -1;
    }
    return 0;
}

typedef struct {
    Job job; /* first, so that its callbacks can find the rest */
    Correlation correlation;
} FilterJob;

static bool can_write_filtered(Job *job, const Layout *out)
{
    return !source_overlaps(&job->request->pad, out);
}

static Status write_filtered(Job *job, const Layout *result, Progress *progress)
{
    Pad *pad = &job->request->pad;
    aim_at(pad, result);
    if (pad->ndim == 0) {
        pad->ndim = 1;
        pad->axes[0] = (Axis){.length = 1, .extent = 1, .spacing = 1};
    }
    return run_correlation(&((FilterJob *)job)->correlation, progress);
}

static PyObject *filter_array(ArrayRequest *request, PyArrayObject *array)
{
    PyObject *const *values = request->call->values;
    const bool is_accepted = check_is_numeric(request->dtype, "array") == 0 &&
                             read_filter_mode(request, values[MODE]) == 0;
    PyArrayObject *weights = is_accepted ? read_weights(request, values[WEIGHTS]) : NULL;
    if (!weights) {
        return NULL;
    }
    const Pad *pad = &request->base.pad;
    PyArray_Descr *dtype = PyArray_DescrFromType(
        filter_type(request->dtype, is_complex(pad->number) || PyArray_ISCOMPLEX(weights)));
    ptrdiff_t shape[MAX_AXES] = {1};
    for (int i = 0; i < pad->ndim; i++) {
        shape[i] = PyArray_DIM(weights, i);
    }
    FilterJob filter;
    start_pad_job(&filter.job, &request->base, PyArray_ISFORTRAN(array));
    filter.job.write = write_filtered;
    filter.job.can_write = can_write_filtered;
    filter.job.work =
        saturating_product(filter.job.work / pad->itemsize, PyArray_NBYTES(weights)) / 4;
    filter.correlation = (Correlation){
        pad,   number_of(dtype),          PyDataType_ELSIZE(dtype), PyArray_BYTES(weights),
        shape, PyArray_ISCOMPLEX(weights)};
    PyObject *result =
        make_result(request, &filter.job, &(Destination){unless_none(values[OUT]), .dtype = dtype});
    Py_DECREF(dtype);
    Py_DECREF(weights);
    return result;
}

static PyObject *correlate(const Call *call)
{
    return with_array(call, filter_array);
}

const Function correlate_function = {
    .name = "correlate",
    .run = correlate,
    .required = 2,
    .positional = 3,
    .takes_mode_keywords = true,
    .parameters = {"array", "weights", "mode", "out"},
    .doc =
        "correlate($module, /, array, weights, mode='constant', *, out=None, **kwargs)\n"
        "--\n\n"
        "Filter an array, with the padding fused in and no padded copy.\n\n"
        "Element i of the result is the sum of weights[j] * array[i + j - k // 2], for weights of\n"
        "shape k. Beyond the array's ends, `mode` supplies the values as in `pad`: 'constant', "
        "'edge',\n"
        "'wrap', 'reflect' or 'symmetric', for each axis and side too.\n\n"
        ">>> padext.correlate([1.0, 2.0, 4.0], [-1, 0, 1], 'edge')\n"
        "array([1., 3., 2.])\n",
};
