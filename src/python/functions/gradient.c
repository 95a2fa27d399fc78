#include "python/functions/gradient.h"

#include "python/runtime/errors.h"
#include "python/runtime/results.h"
#include "core/adjoint/adjoint.h"
#include "request/pad_job.h"

PyArrayObject *as_native(PyArrayObject *array, int type)
{
    const bool is_ready = PyArray_TYPE(array) == type && PyArray_ISNOTSWAPPED(array);
    PyArrayObject *native =
        is_ready ? view_of(array, PyArray_NDIM(array), PyArray_DIMS(array), PyArray_STRIDES(array),
                           PyArray_BYTES(array))
                 : (PyArrayObject *)PyArray_CastToType(array, PyArray_DescrFromType(type),
                                                       PyArray_ISFORTRAN(array));
    Py_DECREF(array);
    return native;
}

static int read_gradient(Gradient *gradient, PyObject *object)
{
    *gradient = (Gradient){NULL, false, NULL, NULL};
    PyArrayObject *grad = as_array(object);
    if (!grad) {
        return name_error("grad");
    }
    gradient->dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(grad));
    gradient->is_fortran = PyArray_ISFORTRAN(grad);
    const Number number = number_of(gradient->dtype);
    if (number < NUMBER_FLOAT16 || number == NOT_A_NUMBER) {
        PyErr_Format(PyExc_TypeError, "grad must have a floating or complex dtype, got %S",
                     gradient->dtype);
        Py_DECREF(grad);
        return -1;
    }
    gradient->working =
        as_native(grad, number == NUMBER_FLOAT16 ? NPY_FLOAT : gradient->dtype->type_num);
    return gradient->working ? 0 : -1;
}

PyObject *with_gradient(const Call *call, PyObject *(*function)(ArrayRequest *, Gradient *))
{
    Gradient gradient;
    PyObject *result = NULL;
    if (read_gradient(&gradient, call->values[0]) == 0) {
        ArrayRequest request;
        open_request(&request, call, gradient.working);
        result = function(&request, &gradient);
        close_request(&request);
    }
    Py_XDECREF(gradient.dtype);
    Py_XDECREF(gradient.working);
    Py_XDECREF(gradient.forward);
    return result;
}

typedef struct {
    Job job; /* first, so that its callbacks can find the rest */
    const Gradient *gradient;
    long double (*values)[2][2];
} AdjointJob;

static bool can_write_gradient(Job *job, const Layout *out)
{
    const Gradient *gradient = ((AdjointJob *)job)->gradient;
    return !bounds_overlap(array_bounds(gradient->working), bounds_of(out)) &&
           !(gradient->forward && bounds_overlap(array_bounds(gradient->forward), bounds_of(out)));
}

static Status write_gradient(Job *job, const Layout *result, Progress *progress)
{
    const Adjoint adjoint = {&job->request->pad, result->data, result->strides,
                             ((AdjointJob *)job)->values};
    return run_adjoint(&adjoint, progress);
}

PyObject *carry_back(ArrayRequest *request, const Gradient *gradient, PyObject *out,
                     ValueGradients values)
{
    Pad *pad = &request->base.pad;
    const Layout working = layout_of(gradient->working);
    aim_at(pad, &working);
    AdjointJob adjoint;
    Job *job = &adjoint.job;
    start_pad_job(job, &request->base, gradient->is_fortran);
    list_lengths(pad, job->shape);
    job->write = write_gradient;
    job->can_write = can_write_gradient;
    job->work =
        larger(job->work, saturating_product(PyArray_OverflowMultiplyList(job->shape, job->ndim),
                                             pad->itemsize));
    job->computes = false;
    adjoint.gradient = gradient;
    adjoint.values = values;
    const bool is_cast = !PyArray_EquivTypes(gradient->dtype, request->dtype);
    return make_result(request, job, &(Destination){out, .cast = is_cast ? gradient->dtype : NULL});
}

PyObject *array_of_sums(const Gradient *gradient, const long double *parts, int ndim,
                        const npy_intp *shape)
{
    const bool has_both = PyDataType_ISCOMPLEX(gradient->dtype);
    PyArrayObject *sums = (PyArrayObject *)PyArray_SimpleNew(
        ndim, shape, has_both ? NPY_CLONGDOUBLE : NPY_LONGDOUBLE);
    if (!sums) {
        return NULL;
    }
    for (npy_intp i = 0; i < PyArray_SIZE(sums); i++) {
        memcpy(PyArray_BYTES(sums) + i * PyArray_ITEMSIZE(sums), parts + 2 * i,
               (size_t)PyArray_ITEMSIZE(sums));
    }
    PyObject *cast = PyArray_CastToType(sums, (PyArray_Descr *)Py_NewRef(gradient->dtype), 0);
    Py_DECREF(sums);
    return cast;
}
