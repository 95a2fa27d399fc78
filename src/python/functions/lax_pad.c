#include "python/runtime/deliver.h"
#include "python/args/dilation.h"

const char lax_pad_doc[] =
    "lax_pad($module, /, operand, padding_value, padding_config, *, out=None)\n"
    "--\n\n"
    "Pad at both ends and between elements, as `jax.lax.pad` does.\n\n"
    "`padding_config` has a (low, high, interior) triple for each axis. `interior` copies of\n"
    "the scalar `padding_value` go between neighbours; then `low` and `high` extend the axis\n"
    "or, if negative, cut it.\n\n"
    ">>> padext.lax_pad([1, 2, 3], 0, [(1, -1, 1)])\n"
    "array([0, 1, 0, 2, 0])\n";

enum { OPERAND, PADDING_VALUE, PADDING_CONFIG, OUT, PARAMETER_COUNT };

static const Signature signature = {
    "lax_pad",       3,     3,
    PARAMETER_COUNT, false, {NAME_operand, NAME_padding_value, NAME_padding_config, NAME_out},
};

static int read_padding_value(Request *request, PyObject *object)
{
    const bool is_scalar = PyLong_CheckExact(object) || PyFloat_CheckExact(object);
    PyObject *value = is_scalar ? Py_NewRef(object) : (PyObject *)as_array(object);
    if (!value) {
        return name_error("padding_value");
    }
    const int ndim = is_scalar ? 0 : PyArray_NDIM((PyArrayObject *)value);
    const int status = ndim == 0 ? read_constants(request, value, "padding_value") : 0;
    Py_DECREF(value);
    if (ndim > 0 || request->is_generic) {
        PyErr_Format(PyExc_ValueError, "padding_value must be a scalar, got a %s of them",
                     Py_TYPE(object)->tp_name);
        return -1;
    }
    return status;
}

static int read_request(Request *request, const Call *call)
{
    Pad *pad = &request->pad;
    Dilation config[MAX_AXES];
    if (read_padding_config(config, call->values[PADDING_CONFIG], pad->ndim) < 0) {
        return -1;
    }
    request->modes = mode_bit(MODE_CONSTANT);
    for (int i = 0; i < pad->ndim; i++) {
        if (dilate_axis(&pad->axes[i], config[i], i) < 0) {
            return -1;
        }
    }
    return read_padding_value(request, call->values[PADDING_VALUE]);
}

PyObject *py_lax_pad(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyArrayObject *operand = as_array(call.values[OPERAND]);
    if (!operand) {
        return NULL;
    }
    Request request;
    request_start_from(&request, &call, operand);
    PyObject *result = read_request(&request, &call) == 0
                           ? deliver(&request, operand, unless_none(call.values[OUT]))
                           : NULL;
    request_release(&request);
    Py_DECREF(operand);
    return result;
}
