#include "python/runtime/arrays.h"
#include "python/runtime/deliver.h"
#include "python/runtime/execution.h"
#include "python/args/plain.h"

#include "core/filter/correlate.h"

const char correlate_doc[] =
    "correlate($module, /, array, weights, mode='constant', *, out=None, **kwargs)\n"
    "--\n\n"
    "Filter an array, with the padding fused in and no padded copy.\n\n"
    "Element i of the result is the sum of weights[j] * array[i + j - k // 2], for weights of\n"
    "shape k. Beyond the array's ends, `mode` supplies the values as in `pad`: 'constant', "
    "'edge',\n"
    "'wrap', 'reflect' or 'symmetric', for each axis and side too.\n\n"
    ">>> padext.correlate([1.0, 2.0, 4.0], [-1, 0, 1], 'edge')\n"
    "array([1., 3., 2.])\n";

enum { ARRAY, WEIGHTS, MODE, OUT, PARAMETER_COUNT };

static const Signature signature = {
    "correlate", 2, 3, PARAMETER_COUNT, true, {NAME_array, NAME_weights, NAME_mode, NAME_out}};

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

static PyArrayObject *read_weights(const Request *request, PyObject *object)
{
    PyArrayObject *given = as_array(object);
    if (!given) {
        name_error("weights");
        return NULL;
    }
    PyObject *weights = NULL;
    if (check_weights(given, request->pad.ndim) == 0) {
        PyArray_Descr *dtype =
            PyArray_DescrFromType(filter_type(request->dtype, PyArray_ISCOMPLEX(given)));
        weights = PyArray_FromArray(given, dtype, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST);
    }
    Py_DECREF(given);
    return (PyArrayObject *)weights;
}

static int read_filter_mode(Request *request, PyObject *mode)
{
    const unsigned allowed = mode_bit(MODE_CONSTANT) | mode_bit(MODE_EDGE) | mode_bit(MODE_WRAP) |
                             mode_bit(MODE_REFLECT) | mode_bit(MODE_SYMMETRIC);
    if (request_read_mode(request, mode, false) < 0) {
        return -1;
    }
    if (request->callable || (request->modes & ~allowed)) {
        const bool is_odd =
            request->modes & (mode_bit(MODE_ODD_REFLECT) | mode_bit(MODE_ODD_SYMMETRIC));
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

static int filter_into(Request *request, PyArrayObject *weights, PyArrayObject *result)
{
    if (check_watch(&request->source) < 0) {
        return -1;
    }
    Pad *pad = &request->pad;
    aim_at(pad, result);
    ptrdiff_t shape[MAX_AXES] = {1};
    for (int i = 0; i < pad->ndim; i++) {
        shape[i] = PyArray_DIM(weights, i);
    }
    if (pad->ndim == 0) {
        pad->ndim = 1;
        pad->axes[0] = (Axis){.length = 1, .extent = 1, .spacing = 1};
    }
    const Correlation correlation = {
        pad,   number_of(PyArray_DESCR(result)), PyArray_ITEMSIZE(result), PyArray_BYTES(weights),
        shape, PyArray_ISCOMPLEX(weights)};
    Execution execution;
    begin_execution(&execution,
                    saturating_product(PyArray_NBYTES(result), PyArray_SIZE(weights)) / 4, false);
    return end_execution(&execution, run_correlation(&correlation, &execution.progress),
                         signature.function);
}

static PyObject *filter(Request *request, PyArrayObject *array, PyArrayObject *weights,
                        PyObject *out)
{
    const int ndim = request->pad.ndim;
    npy_intp shape[MAX_AXES];
    for (int i = 0; i < ndim; i++) {
        shape[i] = request->pad.axes[i].length;
    }
    PyArray_Descr *dtype = PyArray_DescrFromType(
        filter_type(request->dtype, is_complex(request->pad.number) || PyArray_ISCOMPLEX(weights)));
    PyArrayObject *result = NULL;
    if (!out || check_out(out, dtype, ndim, shape) == 0) {
        const bool is_direct = out && !may_overlap(array, (PyArrayObject *)out);
        result = is_direct ? (PyArrayObject *)Py_NewRef(out)
                           : new_array(dtype, ndim, shape, PyArray_ISFORTRAN(array));
    }
    Py_DECREF(dtype);
    if (result && filter_into(request, weights, result) < 0) {
        Py_CLEAR(result);
    }
    return result && out && out != (PyObject *)result ? hand_over(request->call, result, out)
                                                      : (PyObject *)result;
}

PyObject *py_correlate(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyArrayObject *array = as_array(call.values[ARRAY]);
    if (!array) {
        return NULL;
    }
    Request request;
    request_start_from(&request, &call, array);
    const bool is_accepted = check_is_numeric(request.dtype, "array") == 0 &&
                             read_filter_mode(&request, call.values[MODE]) == 0;
    PyArrayObject *weights = is_accepted ? read_weights(&request, call.values[WEIGHTS]) : NULL;
    PyObject *result =
        weights ? filter(&request, array, weights, unless_none(call.values[OUT])) : NULL;
    Py_XDECREF(weights);
    request_release(&request);
    Py_DECREF(array);
    return result;
}
