#include "python/fusion/entries.h"

#include "python/fusion/dispatch.h"
#include "python/fusion/function.h"
#include "python/fusion/fused_call.h"
#include "python/fusion/handover.h"
#include "python/fusion/operations.h"

/* ---- padext's own functions ---- */

static bool has_deferred_argument(const Call *call)
{
    const Py_ssize_t count = call->nargs + (call->kwnames ? PyTuple_GET_SIZE(call->kwnames) : 0);
    bool has = false;
    for (Py_ssize_t i = 0; i < count && !has; i++) {
        has = holds_deferred(call->args[i]);
    }
    return has;
}

PyObject *run_beside_fusion(const Call *call, PyObject *module, const char *name)
{
    if (!has_deferred_argument(call)) {
        return call->function->run(call);
    }
    PyObject *result = NULL;
    const int outcome = strcmp(name, "pad") == 0    ? record_pad(call, &result)
                        : strcmp(name, "roll") == 0 ? record_roll(call, &result)
                                                    : DECLINED;
    if (outcome != DECLINED) {
        return result;
    }
    PyObject *function = PyObject_GetAttrString(module, name);
    PyObject *keywords = function ? keywords_except(call, 0, 0) : NULL;
    if (keywords) {
        const bool writes = strcmp(name, "fill_border") == 0 || strcmp(name, "add_windows") == 0;
        const Arguments arguments = {call->args, call->nargs, keywords};
        if (dispatch_to_handler(function, arguments, &result) == DECLINED) {
            result = call_on_arrays(function, arguments, writes ? WRITES_FIRST : WRITES_NOTHING);
        }
    }
    Py_XDECREF(function);
    Py_XDECREF(keywords);
    return result;
}

/* ---- For padext._fuse ---- */

static PyObject *prepare_fusion(PyObject *Py_UNUSED(module), PyObject *namespace)
{
    return load_tools(namespace) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *call_logged(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *route;
    PyObject *positional;
    PyObject *keywords;
    PyObject *log;
    if (!PyArg_ParseTuple(args, "OO!O!O!", &route, &PyTuple_Type, &positional, &PyDict_Type,
                          &keywords, &PyList_Type, &log)) {
        return NULL;
    }
    return tools.route_name
               ? call_by_route(route, positional, keywords, log)
               : PyErr_Format(PyExc_TypeError, "_call_logged is for padext.fuse alone");
}

static PyObject *hand_over_to(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords)
{
    if (PyTuple_GET_SIZE(args) == 0 || !tools.route_name) {
        return PyErr_Format(PyExc_TypeError, "_hand_over_to is for padext.fuse alone");
    }
    const Arguments rest = {PySequence_Fast_ITEMS(args) + 1, PyTuple_GET_SIZE(args) - 1, keywords};
    return call_on_arrays(PyTuple_GET_ITEM(args, 0), rest, WRITES_NOTHING);
}

static PyObject *or_not_implemented(int outcome, PyObject *const *result)
{
    return outcome == DECLINED ? Py_NewRef(Py_NotImplemented) : *result;
}

static PyObject *deferred_copy(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *like;
    PyObject *content;
    PyArray_Descr *dtype;
    int order;
    PyObject *result = NULL;
    if (!PyArg_ParseTuple(args, "OOO!C", &like, &content, &PyArrayDescr_Type, &dtype, &order)) {
        return NULL;
    }
    return or_not_implemented(record_copy(like, content, dtype, (char)order, &result), &result);
}

static PyObject *deferred_reduce(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *array;
    PyObject *ufunc;
    PyObject *result = NULL;
    if (!PyArg_ParseTuple(args, "OO", &array, &ufunc)) {
        return NULL;
    }
    return or_not_implemented(record_reduction(array, unless_none(ufunc), &result), &result);
}

static PyObject *rearrange(PyObject *args,
                           int (*record)(PyObject *, const npy_intp *, int, PyObject **))
{
    PyObject *array;
    PyObject *given;
    PyObject *result = NULL;
    npy_intp axes[MAX_FUSED_AXES];
    if (!PyArg_ParseTuple(args, "OO", &array, &given)) {
        return NULL;
    }
    const int count = PyArray_IntpFromSequence(given, axes, MAX_FUSED_AXES);
    const int outcome = count < 0 || count > MAX_FUSED_AXES ? leave_to_numpy()
                                                            : record(array, axes, count, &result);
    return or_not_implemented(outcome, &result);
}

static PyObject *deferred_transpose(PyObject *Py_UNUSED(module), PyObject *args)
{
    return rearrange(args, record_transpose);
}

static PyObject *deferred_reshape(PyObject *Py_UNUSED(module), PyObject *args)
{
    return rearrange(args, record_reshape);
}

static PyObject *settle(PyObject *Py_UNUSED(module), PyObject *object)
{
    return is_deferred(object) ? settled_array(object) : Py_NewRef(object);
}

static PyObject *compute(PyObject *Py_UNUSED(module), PyObject *object)
{
    PyArrayObject *array =
        is_deferred(object) ? real_array((Deferred *)object, USE_READ, NULL) : NULL;
    Py_XDECREF(array);
    return PyErr_Occurred() ? NULL : Py_NewRef(object);
}

static PyObject *is_view(PyObject *Py_UNUSED(module), PyObject *object)
{
    return PyBool_FromLong(is_deferred(object) && !((Deferred *)object)->is_whole);
}

/* padext/_padext.pyi says what each does. */
static PyMethodDef functions[] = {
    {"_prepare_fusion", prepare_fusion, METH_O, "_prepare_fusion($module, tools, /)\n--\n\n"},
    {"_call_logged", call_logged, METH_VARARGS,
     "_call_logged($module, route, args, kwargs, log, /)\n--\n\n"},
    {"_hand_over_to", (PyCFunction)(void (*)(void))hand_over_to, METH_VARARGS | METH_KEYWORDS,
     "_hand_over_to($module, function, /, *args, **kwargs)\n--\n\n"},
    {"_deferred_copy", deferred_copy, METH_VARARGS,
     "_deferred_copy($module, like, content, dtype, order, /)\n--\n\n"},
    {"_deferred_reduce", deferred_reduce, METH_VARARGS,
     "_deferred_reduce($module, array, ufunc, /)\n--\n\n"},
    {"_deferred_transpose", deferred_transpose, METH_VARARGS,
     "_deferred_transpose($module, array, axes, /)\n--\n\n"},
    {"_deferred_reshape", deferred_reshape, METH_VARARGS,
     "_deferred_reshape($module, array, shape, /)\n--\n\n"},
    {"_settle", settle, METH_O, "_settle($module, array, /)\n--\n\n"},
    {"_has_deferred_arrays", has_deferred_arrays, METH_O,
     "_has_deferred_arrays($module, recording, /)\n--\n\n"},
    {"_compute", compute, METH_O, "_compute($module, array, /)\n--\n\n"},
    {"_is_view", is_view, METH_O, "_is_view($module, array, /)\n--\n\n"},
    {NULL, NULL, 0, NULL},
};

int add_fusion(PyObject *module)
{
    if (PyType_Ready(&DeferredType) < 0 ||
        PyModule_AddObjectRef(module, "_DeferredArray", (PyObject *)&DeferredType) < 0 ||
        PyModule_AddType(module, &FusedBaseType) < 0) {
        return -1;
    }
    return PyModule_AddFunctions(module, functions);
}
