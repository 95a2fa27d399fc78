#include "python/runtime/generic.h"

PyObject *call_python(const char *module_name, const char *function_name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *module = arguments ? PyImport_ImportModule(module_name) : NULL;
    PyObject *function = module ? PyObject_GetAttrString(module, function_name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(module);
    Py_XDECREF(function);
    return result;
}

/* The constant or end value of a side, as NumPy would hold it. */
static PyObject *side_value(const Request *request, int axis, int side)
{
    const Mode mode = request->pad.axes[axis].sides[side].mode;
    if (mode != MODE_CONSTANT && mode != MODE_LINEAR_RAMP) {
        return Py_NewRef(Py_None);
    }
    const bool is_constant = mode == MODE_CONSTANT;
    PyObject *given =
        mode_keyword(request->call, is_constant ? NAME_constant_values : NAME_end_values);
    PyObject *object = given ? Py_NewRef(given) : PyLong_FromLong(0);
    PyObject *value = NULL;
    Pairs pairs;
    if (object && read_pairs(request->call->state, &pairs, object, request->pad.ndim,
                             is_constant ? "constant_values" : "end_values") == 0) {
        value = pairs_item(&pairs, axis, side);
        Py_DECREF(pairs.array);
    }
    Py_XDECREF(object);
    return value;
}

/* The fields of padext._generic.Side, for each side of each axis in turn. */
static PyObject *describe_sides(const Request *request)
{
    PyObject *sides = PyTuple_New(2 * (Py_ssize_t)request->pad.ndim);
    for (int slot = 0; sides && slot < 2 * request->pad.ndim; slot++) {
        const Side *side = &request->pad.axes[slot / 2].sides[slot % 2];
        PyObject *value = side_value(request, slot / 2, slot % 2);
        PyObject *fields =
            value ? Py_BuildValue("OnOnO", request->call->state->names[name_of_mode(side->mode)],
                                  (Py_ssize_t)side->width, value, (Py_ssize_t)side->stat_length,
                                  is_odd_reflection(side->mode) ? Py_True : Py_False)
                  : NULL;
        Py_XDECREF(value);
        if (fields) {
            PyTuple_SET_ITEM(sides, slot, fields);
        } else {
            Py_CLEAR(sides);
        }
    }
    return sides;
}

/* The core will read the result by the request's sizes, whatever Python code did meanwhile. */
static bool is_as_promised(const Request *request, PyObject *object)
{
    PyArrayObject *padded = (PyArrayObject *)object;
    if (!PyArray_Check(object) || PyArray_NDIM(padded) != request->pad.ndim ||
        !has_dtype(padded, request->dtype)) {
        return false;
    }
    for (int i = 0; i < request->pad.ndim; i++) {
        const Axis *axis = &request->pad.axes[i];
        if (PyArray_DIM(padded, i) !=
            axis->sides[BEFORE].width + axis->length + axis->sides[AFTER].width) {
            return false;
        }
    }
    return true;
}

static PyObject *call_generic(const Request *request, PyArrayObject *source, PyObject *sides,
                              int own_parameters)
{
    if (!request->callable) {
        return call_python("padext._generic", "pad", "OO", source, sides);
    }
    PyObject *keywords = keywords_except(request->call, 0, own_parameters);
    PyObject *padded = keywords
                           ? call_python("padext._generic", "pad_with_callable", "OOOOO", source,
                                         sides, request->widths_are_table ? Py_True : Py_False,
                                         request->callable, keywords)
                           : NULL;
    Py_XDECREF(keywords);
    return padded;
}

PyArrayObject *pad_generically(const Request *request, PyArrayObject *source, int own_parameters)
{
    request->call->state->generic_calls++;
    PyObject *sides = describe_sides(request);
    PyObject *padded = sides && check_watch(&request->source) == 0
                           ? call_generic(request, source, sides, own_parameters)
                           : NULL;
    Py_XDECREF(sides);
    if (padded && !is_as_promised(request, padded)) {
        PyErr_SetString(PyExc_RuntimeError,
                        "the array changed its shape or dtype while it was being padded");
        Py_CLEAR(padded);
    }
    return (PyArrayObject *)padded;
}
