/* pad_to, and the widths that it uses. */
#include "python/runtime/deliver.h"
#include "python/args/fit.h"

static int fit_widths(Counts *widths, const Fit *fit, int ndim, const ptrdiff_t *lengths)
{
    widths->is_table = ndim > 1;
    for (int i = 0; i < ndim; i++) {
        const ptrdiff_t goal = fitted_length(fit, i, lengths[i]);
        if (goal < 0 || fitted_before(fit, i, lengths[i], goal, &widths->of[i][BEFORE]) < 0) {
            return -1;
        }
        widths->of[i][AFTER] = goal - lengths[i] - widths->of[i][BEFORE];
    }
    return 0;
}

const char pad_width_for_doc[] =
    "pad_width_for($module, /, shape, target=None, *, multiple_of=None, align='start', "
    "crop=False)\n"
    "--\n\n"
    "Return the (before, after) widths with which `pad_to` pads an array of this shape.\n\n"
    ">>> padext.pad_width_for((30, 45), multiple_of=32, align='center')\n"
    "((1, 1), (9, 10))\n";

static int read_shape(PyObject *object, ptrdiff_t lengths[MAX_AXES])
{
    const bool is_sequence = is_per_axis(object);
    const Py_ssize_t ndim = is_sequence ? PySequence_Size(object) : 1;
    if (ndim > MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "shape must have at most %d axes, got %zd", MAX_AXES, ndim);
        return -1;
    }
    for (int i = 0; i < ndim; i++) {
        PyObject *length = is_sequence ? PySequence_GetItem(object, i) : Py_NewRef(object);
        const int status = length ? read_integer(length, "shape", &lengths[i]) : -1;
        Py_XDECREF(length);
        if (status < 0) {
            return -1;
        }
        if (lengths[i] < 0) {
            PyErr_Format(PyExc_ValueError, "shape for axis %d must not be negative, got %zd", i,
                         (Py_ssize_t)lengths[i]);
            return -1;
        }
    }
    return (int)ndim;
}

PyObject *py_pad_width_for(PyObject *module, PyObject *const *args, Py_ssize_t nargs,
                           PyObject *kwnames)
{
    enum { SHAPE, TARGET, MULTIPLE_OF, ALIGN, CROP, PARAMETER_COUNT };
    static const Signature signature = {
        "pad_width_for", 1,     2,
        PARAMETER_COUNT, false, {NAME_shape, NAME_target, NAME_multiple_of, NAME_align, NAME_crop},
    };
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyObject **values = call.values;
    ptrdiff_t lengths[MAX_AXES];
    const int ndim = read_shape(values[SHAPE], lengths);
    Fit fit;
    Counts widths;
    if (ndim < 0 ||
        read_fit(call.state, &fit, ndim, values[TARGET], values[MULTIPLE_OF], values[ALIGN],
                 values[CROP]) < 0 ||
        fit_widths(&widths, &fit, ndim, lengths) < 0) {
        return NULL;
    }
    PyObject *pairs = PyTuple_New(ndim);
    for (int i = 0; pairs && i < ndim; i++) {
        PyObject *pair =
            PyArray_IntTupleFromIntp(2, (npy_intp[]){widths.of[i][BEFORE], widths.of[i][AFTER]});
        if (pair) {
            PyTuple_SET_ITEM(pairs, i, pair);
        } else {
            Py_CLEAR(pairs);
        }
    }
    return pairs;
}

const char pad_to_doc[] =
    "pad_to($module, /, array, target=None, mode='constant', *, multiple_of=None, align='start', "
    "crop=False, out=None, **kwargs)\n"
    "--\n\n"
    "Pad an array to a size.\n\n"
    "`target` and `multiple_of` are each an int, a sequence with an entry for each axis\n"
    "(None leaves it alone), or a dict {axis: value}. `align` is where the data sits: 'start',\n"
    "'center' or 'end', or one of them for each axis. An axis longer than its target is an\n"
    "error unless `crop` is True or names the part to keep. The rest is as in `pad`.\n\n"
    ">>> padext.pad_to([1, 2, 3], multiple_of=4, align='end')\n"
    "array([0, 1, 2, 3])\n";

PyObject *py_pad_to(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    enum { ARRAY, TARGET, MODE, MULTIPLE_OF, ALIGN, CROP, OUT, PARAMETER_COUNT };
    static const Signature signature = {
        "pad_to",
        1,
        3,
        PARAMETER_COUNT,
        true,
        {NAME_array, NAME_target, NAME_mode, NAME_multiple_of, NAME_align, NAME_crop, NAME_out},
    };
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyObject **values = call.values;
    PyArrayObject *array = as_array(values[ARRAY]);
    if (!array) {
        return NULL;
    }
    Request request;
    request_start_from(&request, &call, array);
    const int ndim = request.pad.ndim;
    ptrdiff_t lengths[MAX_AXES];
    for (int i = 0; i < ndim; i++) {
        lengths[i] = request.pad.axes[i].length;
    }
    Fit fit;
    Counts widths;
    PyObject *result = NULL;
    if (read_fit(call.state, &fit, ndim, values[TARGET], values[MULTIPLE_OF], values[ALIGN],
                 values[CROP]) == 0 &&
        fit_widths(&widths, &fit, ndim, lengths) == 0 &&
        request_set_widths(&request, &widths) == 0 &&
        request_read_mode(&request, values[MODE], true) == 0) {
        result = deliver(&request, array, unless_none(values[OUT]));
    }
    request_release(&request);
    Py_DECREF(array);
    return result;
}
