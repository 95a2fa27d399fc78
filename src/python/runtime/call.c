/* Matches a call's arguments to its parameters, and dispatches through __array_function__. */
#include "python/runtime/call.h"

#include "python/runtime/arrays.h"

NEVER_INLINE int refuse_unknown_keyword(const Call *call, PyObject *type)
{
    PyObject *known = PyList_New(0);
    for (int i = 0; known && i < MAX_PARAMETERS + KEYWORD_COUNT; i++) {
        PyObject *name = i < MAX_PARAMETERS ? call->parameters[i]
                         : call->function->takes_mode_keywords
                             ? call->state->keywords[i - MAX_PARAMETERS]
                             : NULL;
        if (name && PyList_Append(known, name) < 0) {
            Py_CLEAR(known);
        }
    }
    PyObject *message = call_fallback("keywords", "describe_unknown", "sON", call->function->name,
                                      call->unknown_keyword, known);
    if (message) {
        PyErr_SetObject(type, message);
        Py_DECREF(message);
    }
    return -1;
}

static int parse_keyword(Call *call, PyObject *key, PyObject *value)
{
    const char *function = call->function->name;
    const int parameter = find_name(call->parameters, call->parameter_count, key);
    if (parameter >= 0) {
        if (call->values[parameter]) {
            PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument '%U'", function,
                         key);
            return -1;
        }
        call->values[parameter] = value;
        return 0;
    }
    const int keyword = find_name(call->state->keywords, KEYWORD_COUNT, key);
    if (keyword >= 0 && call->function->takes_mode_keywords) {
        call->mode_keywords[keyword] = value;
        call->given_keywords |= 1U << keyword;
        return 0;
    }
    /* A callable mode may take any keyword, so read_mode_argument decides whether to refuse it. */
    call->unknown_keyword = key;
    return call->function->takes_mode_keywords ? 0 : refuse_unknown_keyword(call, PyExc_TypeError);
}

int parse_call(Call *call)
{
    const Function *function = call->function;
    if (call->nargs > function->positional) {
        PyErr_Format(PyExc_TypeError,
                     "%s() takes from %d to %d positional arguments but %zd were given",
                     function->name, function->required, function->positional, call->nargs);
        return -1;
    }
    /* `values` is cleared in two halves, since GCC clears more than 80 bytes with a string
       instruction, which is slow to start. */
    enum { HALF = MAX_PARAMETERS / 2 };
    memset((void *)call->values, 0, HALF * sizeof(PyObject *));
    memset((void *)&call->values[HALF], 0, (MAX_PARAMETERS - HALF) * sizeof(PyObject *));
    UNROLLED
    for (int i = 0; i < MAX_POSITIONAL; i++) {
        call->values[i] = i < call->nargs ? call->args[i] : NULL;
    }
    memset((void *)call->mode_keywords, 0, sizeof call->mode_keywords);
    call->given_keywords = 0;
    call->unknown_keyword = NULL;

    for (Py_ssize_t i = 0; call->kwnames && i < PyTuple_GET_SIZE(call->kwnames); i++) {
        if (parse_keyword(call, PyTuple_GET_ITEM(call->kwnames, i), call->args[call->nargs + i]) <
            0) {
            return -1;
        }
    }
    for (Py_ssize_t i = call->nargs; i < function->required; i++) {
        if (!call->values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() missing 1 required positional argument: '%U'",
                         function->name, call->parameters[i]);
            return -1;
        }
    }
    return 0;
}

bool has_parameter(const Function *function, const char *name)
{
    for (int i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++) {
        if (strcmp(function->parameters[i], name) == 0) {
            return true;
        }
    }
    return false;
}

PyObject *keywords_except(const Call *call, int first, int stop)
{
    PyObject *keywords = PyDict_New();
    for (Py_ssize_t i = 0; keywords && call->kwnames && i < PyTuple_GET_SIZE(call->kwnames); i++) {
        PyObject *key = PyTuple_GET_ITEM(call->kwnames, i);
        const int parameter = find_name(call->parameters, MAX_PARAMETERS, key);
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
    PyObject *keywords = keywords_except(call, shared, MAX_PARAMETERS);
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
                            call->function->name, Py_TYPE(array));
    }
    return result;
}

int dispatch_non_ndarray(const Call *call, PyObject *function, int shared, PyObject **result)
{
    PyObject *array = call->values[0];
    if (is_exact_list_or_tuple(array)) {
        return 0;
    }
    PyObject *override = PyObject_GetAttr((PyObject *)Py_TYPE(array), call->state->array_function);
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
