/* pad_adjoint and lax_pad_adjoint. */
#include "python/runtime/arrays.h"
#include "python/runtime/deliver.h"
#include "python/args/dilation.h"
#include "python/runtime/execution.h"
#include "python/args/plain.h"

#include "core/adjoint/adjoint.h"

typedef long double Values[MAX_AXES][2][2];

/* The caller's gradient, and it in the type that the core computes in. */
typedef struct {
    PyArray_Descr *dtype;
    bool is_fortran;
    PyArrayObject *working;
    PyArrayObject *forward; /* the forward input in that type too, if a mode needs it */
} Gradient;

static void release_gradient(Gradient *gradient)
{
    Py_XDECREF(gradient->dtype);
    Py_XDECREF(gradient->working);
    Py_XDECREF(gradient->forward);
}

/* Always a new view or array, which no other code can reshape. Consumes `array`. */
static PyArrayObject *as_native(PyArrayObject *array, int type)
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

static int run(Request *request, const Gradient *gradient, PyArrayObject *result, Values values)
{
    if (check_watch(&request->source) < 0) {
        return -1;
    }
    Pad *pad = &request->pad;
    aim_at(pad, gradient->working);
    const Adjoint adjoint = {pad, PyArray_BYTES(result), PyArray_STRIDES(result), values};
    Execution execution;
    begin_execution(&execution, larger(work_of(request), PyArray_NBYTES(result)), false);
    return end_execution(&execution, run_adjoint(&adjoint, &execution.progress),
                         request->call->signature->function);
}

/* The gradient for the array: a new one, or `out`. */
static PyObject *fold(Request *request, const Gradient *gradient, PyObject *out, Values values)
{
    const int ndim = request->pad.ndim;
    npy_intp shape[MAX_AXES];
    for (int i = 0; i < ndim; i++) {
        shape[i] = request->pad.axes[i].length;
    }
    if (out && check_out(out, gradient->dtype, ndim, shape) < 0) {
        return NULL;
    }
    PyArrayObject *target = (PyArrayObject *)out;
    const bool is_own_type = PyArray_EquivTypes(gradient->dtype, request->dtype);
    if (out && is_own_type && !may_overlap(target, gradient->working) &&
        !(gradient->forward && may_overlap(target, gradient->forward))) {
        return run(request, gradient, target, values) == 0 ? Py_NewRef(out) : NULL;
    }
    PyArrayObject *result = new_array(request->dtype, ndim, shape, gradient->is_fortran);
    if (!result || run(request, gradient, result, values) < 0) {
        Py_XDECREF(result);
        return NULL;
    }
    if (!is_own_type) {
        Py_SETREF(result,
                  (PyArrayObject *)PyArray_CastToType(
                      result, (PyArray_Descr *)Py_NewRef(gradient->dtype), gradient->is_fortran));
    }
    return result && out ? hand_over(request->call, result, out) : (PyObject *)result;
}

/* An array in the gradient's dtype, from consecutive pairs of a real and an imaginary part. */
static PyObject *array_of_sums(const Gradient *gradient, const long double *parts, int ndim,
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

/* Consumes both. */
static PyObject *pair_of(PyObject *first, PyObject *second)
{
    PyObject *pair = first && second ? PyTuple_Pack(2, first, second) : NULL;
    Py_XDECREF(first);
    Py_XDECREF(second);
    return pair;
}

/* ---- pad_adjoint ---- */

const char pad_adjoint_doc[] =
    "pad_adjoint($module, /, grad, pad_width, mode='constant', *, array=None, crop=False, "
    "return_values=False, out=None, **kwargs)\n"
    "--\n\n"
    "Carry a gradient back through `pad`: its vector-Jacobian product.\n\n"
    "`grad` has the padded shape, and the result the unpadded one. The other arguments are\n"
    "those of the forward call. 'maximum', 'minimum' and 'median' need its input, `array`.\n"
    "With `return_values`, the result is (grad_array, grad_values), where the second has shape\n"
    "(ndim, 2) and is the gradient for `constant_values` or `end_values`.\n\n"
    ">>> padext.pad_adjoint(np.ones(7), 2, 'edge')\n"
    "array([3., 1., 3.])\n";

enum { GRAD, PAD_WIDTH, MODE, ARRAY, CROP, RETURN_VALUES, OUT, PARAMETER_COUNT };

static int infer_lengths(Pad *pad, const Counts *widths)
{
    for (int i = 0; i < pad->ndim; i++) {
        const Py_ssize_t before = widths->of[i][BEFORE];
        const Py_ssize_t after = widths->of[i][AFTER];
        const Py_ssize_t extent = pad->axes[i].extent;
        ptrdiff_t added;
        ptrdiff_t *length = &pad->axes[i].length;
        if (add_overflows(before, after, &added) || added == PTRDIFF_MIN ||
            add_overflows(extent, -added, length) || *length < 0) {
            PyErr_Format(
                PyExc_ValueError,
                "grad has length %zd on axis %d, which is too short for pad_width (%zd, %zd)",
                extent, i, before, after);
            return -1;
        }
    }
    return 0;
}

static int check_forward(const Request *request, PyArrayObject *forward)
{
    const Pad *pad = &request->pad;
    npy_intp shape[MAX_AXES];
    for (int i = 0; i < pad->ndim; i++) {
        shape[i] = pad->axes[i].length;
    }
    return check_shape(forward, "array", pad->ndim, shape);
}

static unsigned selecting_modes(const Request *request)
{
    return request->modes &
           (mode_bit(MODE_MAXIMUM) | mode_bit(MODE_MINIMUM) | mode_bit(MODE_MEDIAN));
}

static int read_forward(const Request *request, Gradient *gradient, PyObject *object)
{
    if (selecting_modes(request) && (!object || is_complex(request->pad.number))) {
        PyErr_SetString(
            object ? PyExc_TypeError : PyExc_ValueError,
            object ? "grad must be real for the modes maximum, minimum and median, but is complex"
                   : "array, the input of the forward call, is needed for the modes maximum, "
                     "minimum and median");
        return -1;
    }
    if (!object) {
        return 0;
    }
    PyArrayObject *forward = as_array(object);
    if (!forward) {
        return name_error("array");
    }
    int status = check_forward(request, forward);
    if (status == 0 && selecting_modes(request) &&
        number_of(PyArray_DESCR(forward)) > NUMBER_LONGDOUBLE) {
        PyErr_Format(PyExc_TypeError,
                     "array must be real for the modes maximum, minimum and median, got %S",
                     PyArray_DESCR(forward));
        status = -1;
    }
    if (status < 0 || !selecting_modes(request)) {
        Py_DECREF(forward);
        return status;
    }
    gradient->forward = forward;
    return 0;
}

/* Narrowing the forward input could make ties of values that were not, so both are widened. */
static int unify_types(Gradient *gradient)
{
    PyArray_Descr *common =
        PyArray_PromoteTypes(PyArray_DESCR(gradient->working), PyArray_DESCR(gradient->forward));
    if (!common) {
        return -1;
    }
    const int type = common->type_num;
    Py_DECREF(common);
    gradient->working = as_native(gradient->working, type);
    gradient->forward = gradient->working ? as_native(gradient->forward, type) : gradient->forward;
    return gradient->working && gradient->forward ? 0 : -1;
}

static int check_modes(const Request *request, bool wants_values)
{
    if (request->callable || (request->modes & mode_bit(MODE_EMPTY))) {
        PyErr_Format(PyExc_ValueError, "mode %s has no gradient",
                     request->callable ? "is a callable, which" : "'empty'");
        return -1;
    }
    if (request->is_generic) {
        PyErr_Format(PyExc_TypeError,
                     "constant_values and end_values must be numbers that suit grad's dtype %S",
                     request->dtype);
        return -1;
    }
    if (wants_values && request->pad.ndim > 0 &&
        !(request->modes & (mode_bit(MODE_CONSTANT) | mode_bit(MODE_LINEAR_RAMP)))) {
        PyErr_SetString(PyExc_ValueError,
                        "return_values needs the mode 'constant' or 'linear_ramp'");
        return -1;
    }
    return 0;
}

static int read_forward_call(Request *request, const Counts *widths, bool wants_values)
{
    if (infer_lengths(&request->pad, widths) < 0 || request_set_widths(request, widths) < 0 ||
        request_read_mode(request, request->call->values[MODE], true) < 0) {
        return -1;
    }
    return check_modes(request, wants_values);
}

/* Reads the call again in the type that the forward input calls for, and makes that the source. */
static int adopt_forward(Request *request, Gradient *gradient, const Counts *widths)
{
    if (check_watch(&request->source) < 0 || unify_types(gradient) < 0) {
        return -1;
    }
    request->source = watch(gradient->working);
    if (!PyArray_EquivTypes(request->dtype, PyArray_DESCR(gradient->working))) {
        const Watch forward = watch(gradient->forward);
        request_release(request);
        request_start_from(request, request->call, gradient->working);
        if (read_forward_call(request, widths, false) < 0 || check_watch(&forward) < 0) {
            return -1;
        }
    }
    request->pad.src = PyArray_BYTES(gradient->forward);
    for (int i = 0; i < request->pad.ndim; i++) {
        request->pad.axes[i].src_stride = PyArray_STRIDE(gradient->forward, i);
    }
    return 0;
}

static PyObject *pad_adjoint(Request *request, Gradient *gradient)
{
    const Call *call = request->call;
    const int ndim = request->pad.ndim;
    const int crops = read_flag(call->values[CROP]);
    const int wants_values = crops < 0 ? -1 : read_flag(call->values[RETURN_VALUES]);
    Counts widths;
    if (wants_values < 0 ||
        read_widths(call->state, &widths, call->values[PAD_WIDTH], ndim,
                    crops ? NEGATIVES_CUT : NO_NEGATIVES_WITHOUT_CROP) < 0 ||
        read_forward_call(request, &widths, wants_values) < 0 ||
        read_forward(request, gradient, unless_none(call->values[ARRAY])) < 0 ||
        (gradient->forward && adopt_forward(request, gradient, &widths) < 0)) {
        return NULL;
    }
    PyObject *out = unless_none(call->values[OUT]);
    if (!wants_values) {
        return fold(request, gradient, out, NULL);
    }
    Values values = {{{0}}};
    PyObject *folded = fold(request, gradient, out, values);
    return pair_of(folded,
                   folded ? array_of_sums(gradient, values[0][0], 2, (npy_intp[]){ndim, 2}) : NULL);
}

static PyObject *with_gradient(const Call *call, PyObject *(*function)(Request *, Gradient *))
{
    Gradient gradient;
    PyObject *result = NULL;
    if (read_gradient(&gradient, call->values[GRAD]) == 0) {
        Request request;
        request_start_from(&request, call, gradient.working);
        result = function(&request, &gradient);
        request_release(&request);
    }
    release_gradient(&gradient);
    return result;
}

PyObject *py_pad_adjoint(PyObject *module, PyObject *const *args, Py_ssize_t nargs,
                         PyObject *kwnames)
{
    static const Signature signature = {
        "pad_adjoint",
        2,
        3,
        PARAMETER_COUNT,
        true,
        {NAME_grad, NAME_pad_width, NAME_mode, NAME_array, NAME_crop, NAME_return_values, NAME_out},
    };
    Call call;
    return parse_call(&call, &signature, module, args, nargs, kwnames) < 0
               ? NULL
               : with_gradient(&call, pad_adjoint);
}

/* ---- lax_pad_adjoint ---- */

const char lax_pad_adjoint_doc[] =
    "lax_pad_adjoint($module, /, grad, padding_config)\n"
    "--\n\n"
    "Carry a gradient back through `lax_pad`. Return (grad_operand, grad_padding_value).\n\n"
    ">>> padext.lax_pad_adjoint(np.arange(5.0), [(0, 0, 1)])\n"
    "(array([0., 2., 4.]), np.float64(4.0))\n";

static int infer_operand_length(Axis *axis, Dilation dilation, int index)
{
    ptrdiff_t added;
    ptrdiff_t dilated;
    const size_t spacing = (size_t)dilation.interior + 1;
    if (add_overflows(dilation.low, dilation.high, &added) || added == PTRDIFF_MIN ||
        add_overflows(axis->extent, -added, &dilated) || dilated < 0 ||
        (dilated > 0 && (size_t)(dilated - 1) % spacing != 0)) {
        PyErr_Format(PyExc_ValueError,
                     "grad has length %zd on axis %d, which no operand gives with padding_config "
                     "(%zd, %zd, %zd)",
                     (Py_ssize_t)axis->extent, index, (Py_ssize_t)dilation.low,
                     (Py_ssize_t)dilation.high, (Py_ssize_t)dilation.interior);
        return -1;
    }
    axis->length = dilated > 0 ? (ptrdiff_t)((size_t)(dilated - 1) / spacing) + 1 : 0;
    return 0;
}

static PyObject *lax_pad_adjoint(Request *request, Gradient *gradient)
{
    enum { PADDING_CONFIG = 1 };
    Pad *pad = &request->pad;
    Dilation config[MAX_AXES];
    if (read_padding_config(config, request->call->values[PADDING_CONFIG], pad->ndim) < 0) {
        return NULL;
    }
    for (int i = 0; i < pad->ndim; i++) {
        if (infer_operand_length(&pad->axes[i], config[i], i) < 0 ||
            dilate_axis(&pad->axes[i], config[i], i) < 0) {
            return NULL;
        }
    }
    Values values = {{{0}}};
    PyObject *folded = fold(request, gradient, NULL, values);
    long double total[2] = {0, 0};
    for (int slot = 0; slot < 2 * pad->ndim; slot++) {
        total[0] += values[slot / 2][slot % 2][0];
        total[1] += values[slot / 2][slot % 2][1];
    }
    PyObject *sum = folded ? array_of_sums(gradient, total, 0, NULL) : NULL;
    return pair_of(folded, sum ? PyArray_Return((PyArrayObject *)sum) : NULL);
}

PyObject *py_lax_pad_adjoint(PyObject *module, PyObject *const *args, Py_ssize_t nargs,
                             PyObject *kwnames)
{
    static const Signature signature = {
        "lax_pad_adjoint", 2, 2, 2, false, {NAME_grad, NAME_padding_config}};
    Call call;
    return parse_call(&call, &signature, module, args, nargs, kwnames) < 0
               ? NULL
               : with_gradient(&call, lax_pad_adjoint);
}
