#include "python/fusion/dispatch.h"

#include "python/fusion/handover.h"
#include "python/fusion/operations.h"

static Arguments arguments_of(PyObject *tuple, Py_ssize_t skipped, PyObject *keywords)
{
    return (Arguments){PySequence_Fast_ITEMS(tuple) + skipped, PyTuple_GET_SIZE(tuple) - skipped,
                       keywords && PyDict_GET_SIZE(keywords) > 0 ? keywords : NULL};
}

/* ---- Ufuncs ---- */

static int record_ufunc_call(PyObject *ufunc, Arguments arguments, PyObject **result)
{
    PyObject *out = NULL;
    if (arguments.keywords) {
        PyObject *outs = PyDict_GetItem(arguments.keywords, tools.out_name);
        PROCEED_IF(PyDict_GET_SIZE(arguments.keywords) == 1 && outs && PyTuple_Check(outs) &&
                   PyTuple_GET_SIZE(outs) == 1);
        out = PyTuple_GET_ITEM(outs, 0);
    }
    PROCEED_IF(arguments.count <= MAX_INPUTS);
    return record_ufunc(ufunc, arguments.positional, (int)arguments.count, out, NULL, result);
}

PyObject *dispatch_ufunc(PyObject *Py_UNUSED(self), PyObject *args, PyObject *keywords)
{
    if (PyTuple_GET_SIZE(args) < 2 || !PyUnicode_Check(PyTuple_GET_ITEM(args, 1))) {
        return PyErr_Format(PyExc_TypeError, "__array_ufunc__ takes a ufunc and a method's name");
    }
    PyObject *ufunc = PyTuple_GET_ITEM(args, 0);
    PyObject *method = PyTuple_GET_ITEM(args, 1);
    const Arguments arguments = arguments_of(args, 2, keywords);
    PyObject *result = NULL;
    if (PyUnicode_CompareWithASCIIString(method, "__call__") == 0) {
        return record_ufunc_call(ufunc, arguments, &result) != DECLINED
                   ? result
                   : call_on_arrays(ufunc, arguments, WRITES_NOTHING);
    }
    const bool writes = PyUnicode_CompareWithASCIIString(method, "at") == 0;
    PyObject *callable = PyObject_GetAttr(ufunc, method);
    result = callable ? call_on_arrays(callable, arguments, writes ? WRITES_FIRST : WRITES_NOTHING)
                      : NULL;
    Py_XDECREF(callable);
    return result;
}

/* ---- Functions and methods ---- */

/* The handler for a function, or for an attribute's name, on this array; or NULL. Borrowed. */
static PyObject *find_handler(PyObject *key, PyObject *array)
{
    if (!recording_of(array)) {
        return NULL;
    }
    PyObject *handler = PyDict_GetItem(tools.handlers, key);
    return handler || ((Deferred *)array)->array ? handler
                                                 : PyDict_GetItem(tools.handlers_if_pending, key);
}

/* The references that a temporary has when a handler gets it. For a method, the bound method and
   the arguments hold it. For a function, the caller's stack does, and NumPy's dispatch three times.
 */
enum { HELD_FOR_A_METHOD = 2, HELD_FOR_A_FUNCTION = 4 };

/* What the handler records is put down to the line that called it. */
static int call_handler(PyObject *handler, Arguments arguments, int held, PyObject **result)
{
    Recording *recording = recording_of(arguments.positional[0]);
    recording->is_handled_array_named = Py_REFCNT(arguments.positional[0]) > held;
    const Site outer = recording->caller;
    recording->caller = current_site(recording);
    *result = PyObject_VectorcallDict(handler, arguments.positional, (size_t)arguments.count,
                                      arguments.keywords);
    recording->caller = outer;
    if (*result == Py_NotImplemented) {
        Py_CLEAR(*result);
        return DECLINED;
    }
    return *result ? RECORDED : -1;
}

int dispatch_to_handler(PyObject *function, Arguments arguments, PyObject **result)
{
    PyObject *handler =
        arguments.count > 0 ? find_handler(function, arguments.positional[0]) : NULL;
    return handler ? call_handler(handler, arguments, HELD_FOR_A_FUNCTION, result) : DECLINED;
}

/* Any argument but the first may be an `out`, unless padext._fuse knows better. */
static unsigned written_by(PyObject *key)
{
    PyObject *known = PyDict_GetItem(tools.writers, key);
    return known ? (unsigned)PyLong_AsLong(known) : WRITES_LATER;
}

/* Whether padext's function reads this call of np.pad or np.roll as NumPy would. */
static bool is_shared_call(Arguments arguments)
{
    bool is_shared = true;
    for (Py_ssize_t i = 1; i < arguments.count; i++) {
        PyObject *value = arguments.positional[i];
        is_shared = is_shared && (!PyDict_Check(value) || tools.takes_dict_widths == Py_True);
    }
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t i = 0;
         arguments.keywords && PyDict_Next(arguments.keywords, &i, &key, &value);) {
        is_shared =
            is_shared && !PyDict_Check(value) && PySet_Contains(tools.shared_keywords, key) > 0;
    }
    return is_shared;
}

/* In the other modes, padext.pad may differ from np.pad in the sign of a zero or a NaN. */
static bool has_copy_mode(Arguments arguments)
{
    PyObject *mode = arguments.count > 2  ? arguments.positional[2]
                     : arguments.keywords ? PyDict_GetItem(arguments.keywords, tools.mode_name)
                                          : NULL;
    PyObject *parity =
        arguments.keywords ? PyDict_GetItemString(arguments.keywords, "reflect_type") : NULL;
    return (!mode || (PyUnicode_CheckExact(mode) && PySet_Contains(tools.copy_modes, mode) > 0)) &&
           (!parity ||
            (PyUnicode_Check(parity) && PyUnicode_CompareWithASCIIString(parity, "even") == 0));
}

static int record_function(PyObject *function, Arguments arguments, PyObject **result)
{
    const bool pads = function == tools.numpy_pad;
    if (pads || function == tools.numpy_roll) {
        PROCEED_IF(is_shared_call(arguments) && (!pads || has_copy_mode(arguments)));
        *result = PyObject_VectorcallDict(pads ? tools.pad : tools.roll, arguments.positional,
                                          (size_t)arguments.count, arguments.keywords);
        return *result ? RECORDED : leave_to_numpy();
    }
    if (function == tools.where) {
        PROCEED_IF(arguments.count == 3 && !arguments.keywords);
        return record_ufunc(function, arguments.positional, 3, NULL, NULL, result);
    }
    return dispatch_to_handler(function, arguments, result);
}

PyObject *dispatch_function(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t nargs)
{
    if (nargs != 4 || !PyTuple_Check(args[2]) || !PyDict_Check(args[3])) {
        return PyErr_Format(PyExc_TypeError,
                            "__array_function__ takes func, types, args and kwargs");
    }
    PyObject *function = args[0];
    const Arguments arguments = arguments_of(args[2], 0, args[3]);
    bool is_numpys = PyTuple_Check(args[1]); /* no other library has a say in the call */
    for (Py_ssize_t i = 0; is_numpys && i < PyTuple_GET_SIZE(args[1]); i++) {
        PyObject *type = PyTuple_GET_ITEM(args[1], i);
        is_numpys = type == (PyObject *)&DeferredType || type == (PyObject *)&PyArray_Type ||
                    type == tools.memmap;
    }
    PyObject *result = NULL;
    if (is_numpys && record_function(function, arguments, &result) != DECLINED) {
        return result;
    }
    /* A second dispatch would come back here for an array in an unusual container. */
    PyObject *callable = is_numpys && PyObject_HasAttr(function, tools.implementation_name)
                             ? PyObject_GetAttr(function, tools.implementation_name)
                             : Py_NewRef(function);
    result = callable ? call_on_arrays(callable, arguments, written_by(function)) : NULL;
    Py_XDECREF(callable);
    return result;
}

/* `bound` is the array, the method's name, and the method of the real array's type. */
static PyObject *call_method(PyObject *bound, PyObject *args, PyObject *keywords)
{
    PyObject *name = PyTuple_GET_ITEM(bound, 1);
    PyObject *all = PyTuple_New(PyTuple_GET_SIZE(args) + 1);
    if (!all) {
        return NULL;
    }
    PyTuple_SET_ITEM(all, 0, Py_NewRef(PyTuple_GET_ITEM(bound, 0)));
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(args); i++) {
        PyTuple_SET_ITEM(all, i + 1, Py_NewRef(PyTuple_GET_ITEM(args, i)));
    }
    const Arguments arguments = arguments_of(all, 0, keywords);
    PyObject *handler = find_handler(name, arguments.positional[0]);
    PyObject *result = NULL;
    if (!handler || call_handler(handler, arguments, HELD_FOR_A_METHOD, &result) == DECLINED) {
        result = call_on_arrays(PyTuple_GET_ITEM(bound, 2), arguments, written_by(name));
    }
    Py_DECREF(all);
    return result;
}

PyObject *dispatch_attribute(PyObject *self, PyObject *name)
{
    static PyMethodDef method = {"method", (PyCFunction)(void (*)(void))call_method,
                                 METH_VARARGS | METH_KEYWORDS, NULL};
    PyArrayObject *array = ((Deferred *)self)->array;
    PyObject *found = _PyType_Lookup(array ? Py_TYPE(array) : &PyArray_Type, name);
    if (!found && !array) {
        return PyErr_Format(PyExc_AttributeError, "'numpy.ndarray' object has no attribute '%U'",
                            name);
    }
    PyObject *result = NULL;
    if (found && PyType_HasFeature(Py_TYPE(found), Py_TPFLAGS_METHOD_DESCRIPTOR)) {
        PyObject *bound = PyTuple_Pack(3, self, name, found);
        result = bound ? PyCFunction_New(&method, bound) : NULL;
        Py_XDECREF(bound);
        return result;
    }
    PyObject *handler = find_handler(name, self);
    if (handler && call_handler(handler, (Arguments){&self, 1, NULL}, HELD_FOR_A_METHOD, &result) !=
                       DECLINED) {
        return result;
    }
    return call_on_arrays(tools.get_attribute, (Arguments){(PyObject *[]){self, name}, 2, NULL},
                          WRITES_NOTHING);
}
