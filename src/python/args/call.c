#include "python/args/call.h"

#include "python/args/plain.h"

static int find_parameter(const Call *call, PyObject *key)
{
    const Signature *signature = call->signature;
    for (int i = 0; i < signature->count; i++) {
        if (key == call->state->names[signature->names[i]]) {
            return i;
        }
    }
    for (int i = 0; i < signature->count && !PyUnicode_CHECK_INTERNED(key); i++) {
        if (PyUnicode_Compare(key, call->state->names[signature->names[i]]) == 0) {
            return i;
        }
    }
    return -1;
}

static int parse_keyword(Call *call, PyObject *key, PyObject *value)
{
    const char *function = call->signature->function;
    const int parameter = find_parameter(call, key);
    if (parameter >= 0) {
        if (call->values[parameter]) {
            PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument '%U'", function,
                         key);
            return -1;
        }
        call->values[parameter] = value;
        return 0;
    }
    if (!call->signature->takes_mode_keywords) {
        PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument '%U'", function,
                     key);
        return -1;
    }
    const int name = find_name(call->state, key, NAME_constant_values, NAME_reflect_type);
    if (name >= 0) {
        call->mode_keywords[name - NAME_constant_values] = value;
    } else {
        call->has_unknown_keyword = true;
    }
    return 0;
}

int parse_call(Call *call, const Signature *signature, PyObject *module, PyObject *const *args,
               Py_ssize_t nargs, PyObject *kwnames)
{
    if (nargs > signature->positional) {
        PyErr_Format(PyExc_TypeError,
                     "%s() takes from %d to %d positional arguments but %zd were given",
                     signature->function, signature->required, signature->positional, nargs);
        return -1;
    }
    call->state = PyModule_GetState(module);
    call->signature = signature;
    call->args = args;
    call->nargs = nargs;
    call->kwnames = kwnames;
    call->has_unknown_keyword = false;
    for (int i = 0; i < MAX_PARAMETERS; i++) {
        call->values[i] = i < nargs ? args[i] : NULL;
    }
    for (int i = 0; i < MODE_KEYWORD_COUNT; i++) {
        call->mode_keywords[i] = NULL;
    }
    for (Py_ssize_t i = 0; kwnames && i < PyTuple_GET_SIZE(kwnames); i++) {
        if (parse_keyword(call, PyTuple_GET_ITEM(kwnames, i), args[nargs + i]) < 0) {
            return -1;
        }
    }
    for (Py_ssize_t i = nargs; i < signature->required; i++) {
        if (!call->values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() missing 1 required positional argument: '%U'",
                         signature->function, call->state->names[signature->names[i]]);
            return -1;
        }
    }
    return 0;
}

PyObject *keywords_except(const Call *call, int first, int stop)
{
    PyObject *keywords = PyDict_New();
    for (Py_ssize_t i = 0; keywords && call->kwnames && i < PyTuple_GET_SIZE(call->kwnames); i++) {
        PyObject *key = PyTuple_GET_ITEM(call->kwnames, i);
        const int parameter = find_parameter(call, key);
        if ((parameter < first || parameter >= stop) &&
            PyDict_SetItem(keywords, key, call->args[call->nargs + i]) < 0) {
            Py_CLEAR(keywords);
        }
    }
    return keywords;
}

static PyObject *call_override(const Call *call, PyObject *override, PyObject *function, int shared)
{
    PyObject *array = call->values[0];
    PyObject *positional = PyTuple_New(call->nargs);
    if (!positional) {
        return NULL;
    }
    for (Py_ssize_t i = 0; i < call->nargs; i++) {
        PyTuple_SET_ITEM(positional, i, Py_NewRef(call->args[i]));
    }
    PyObject *keywords = keywords_except(call, shared, call->signature->count);
    PyObject *result = keywords ? PyObject_CallFunction(override, "OO(O)OO", array, function,
                                                        Py_TYPE(array), positional, keywords)
                                : NULL;
    Py_DECREF(positional);
    Py_XDECREF(keywords);
    if (result == Py_NotImplemented) {
        Py_DECREF(result);
        return PyErr_Format(PyExc_TypeError,
                            "no implementation found for 'numpy.%s' on types that implement "
                            "__array_function__: [%R]",
                            call->signature->function, Py_TYPE(array));
    }
    return result;
}

int dispatch(const Call *call, PyObject *function, int shared, PyObject **result)
{
    PyObject *array = call->values[0];
    if (PyArray_CheckExact(array) || PyList_CheckExact(array) || PyTuple_CheckExact(array)) {
        return 0;
    }
    PyObject *override =
        PyObject_GetAttr((PyObject *)Py_TYPE(array), call->state->names[NAME___array_function__]);
    if (!override) {
        if (!PyErr_ExceptionMatches(PyExc_AttributeError)) {
            return -1;
        }
        PyErr_Clear();
        return 0;
    }
    int outcome = 0;
    if (override != call->state->default_array_function) {
        *result = call_override(call, override, function, shared);
        outcome = *result ? 1 : -1;
    }
    Py_DECREF(override);
    return outcome;
}

/* Whether NumPy can read all of `object` without running Python code. */
static bool is_inert(PyObject *object, int depth)
{
    if (!is_plain_sequence(object)) {
        return PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBool_Check(object) ||
               PyComplex_CheckExact(object) || PyUnicode_CheckExact(object) ||
               PyArray_CheckExact(object) || PyArray_CheckAnyScalarExact(object);
    }
    for (Py_ssize_t i = 0; i < Py_SIZE(object); i++) {
        if (depth == MAX_AXES || !is_inert(PySequence_Fast_GET_ITEM(object, i), depth + 1)) {
            return false;
        }
    }
    return true;
}

static PyObject *copy_nested_lists(PyObject *object, int depth)
{
    if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) {
        return Py_NewRef(object);
    }
    if (depth == MAX_AXES) {
        return PyErr_Format(PyExc_ValueError,
                            "a sequence contains itself, or is nested more than %d deep", MAX_AXES);
    }
    PyObject *copy = PySequence_List(object);
    for (Py_ssize_t i = 0; copy && i < PyList_GET_SIZE(copy); i++) {
        PyObject *item = copy_nested_lists(PyList_GET_ITEM(copy, i), depth + 1);
        if (!item || PyList_SetItem(copy, i, item) < 0) {
            Py_CLEAR(copy);
        }
    }
    if (copy && PyTuple_CheckExact(object)) {
        Py_SETREF(copy, PyList_AsTuple(copy));
    }
    return copy;
}

PyArrayObject *convert_to_array(PyObject *object, PyArray_Descr *dtype, int flags)
{
    /* NumPy crashes if an item changes a list that it is reading, and may never finish a list that
       contains itself. */
    PyObject *safe = is_inert(object, 0) ? Py_NewRef(object) : copy_nested_lists(object, 0);
    if (!safe) {
        return NULL;
    }
    Py_XINCREF(dtype);
    PyObject *array = PyArray_FromAny(safe, dtype, 0, 0, flags | NPY_ARRAY_ENSUREARRAY, NULL);
    Py_DECREF(safe);
    return (PyArrayObject *)array;
}

PyArrayObject *as_array(PyObject *object)
{
    PyArrayObject *array = PyArray_CheckExact(object) ? (PyArrayObject *)Py_NewRef(object)
                                                      : convert_to_array(object, NULL, 0);
    if (array && PyArray_ISSTRING(array) && PyArray_ITEMSIZE(array) == 0) {
        /* No new array has strings of length 0: NumPy gives them one character. */
        PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(array));
        PyObject *widened = PyArray_Zeros(PyArray_NDIM(array), PyArray_DIMS(array), dtype, 0);
        Py_DECREF(array);
        return (PyArrayObject *)widened;
    }
    return array;
}

static void prefix_message(PyObject *error, PyObject *prefix)
{
    PyObject *args = PyObject_GetAttrString(error, "args");
    if (args && PyTuple_Check(args) && PyTuple_GET_SIZE(args) == 1 &&
        PyUnicode_Check(PyTuple_GET_ITEM(args, 0))) {
        PyObject *message = PyUnicode_FromFormat("%U: %U", prefix, PyTuple_GET_ITEM(args, 0));
        PyObject *renamed = message ? PyTuple_Pack(1, message) : NULL;
        if (renamed) {
            PyObject_SetAttrString(error, "args", renamed);
        }
        Py_XDECREF(message);
        Py_XDECREF(renamed);
    }
    Py_XDECREF(args);
}

int name_error(const char *format, ...)
{
    PyObject *type;
    PyObject *error;
    PyObject *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (type == PyExc_ValueError || type == PyExc_TypeError || type == PyExc_OverflowError) {
        va_list arguments;
        va_start(arguments, format);
        PyObject *prefix = PyUnicode_FromFormatV(format, arguments);
        va_end(arguments);
        if (prefix) {
            prefix_message(error, prefix);
            Py_DECREF(prefix);
        }
    }
    PyErr_Restore(type, error, traceback);
    return -1;
}

int read_integer(PyObject *object, const char *argument, ptrdiff_t *value)
{
    *value = PyNumber_AsSsize_t(object, PyExc_ValueError);
    return *value == -1 && PyErr_Occurred() ? name_error("%s", argument) : 0;
}

int read_axis(const State *state, PyObject *object, int ndim, const char *argument, int *axis)
{
    const Py_ssize_t index = PyNumber_AsSsize_t(object, NULL);
    if (index == -1 && PyErr_Occurred()) {
        return name_error("%s", argument);
    }
    if (index < -ndim || index >= ndim) {
        PyObject *error = PyObject_CallFunction(state->axis_error, "nis", index, ndim, argument);
        if (error) {
            PyErr_SetObject(state->axis_error, error);
            Py_DECREF(error);
        }
        return -1;
    }
    *axis = (int)(index < 0 ? index + ndim : index);
    return 0;
}
