/* The base class of a fused function. It is in C so that a call adds no frame, which would take
   time and mislead a warning's `stacklevel`. padext._fuse has the rest, and says what a route is.
 */
#include "python/fusion/function.h"

#include "python/fusion/fused_call.h"

PyObject *call_by_route(PyObject *route, PyObject *args, PyObject *keywords, PyObject *log)
{
    if (!PyTuple_Check(route) || PyTuple_GET_SIZE(route) != 3) {
        return PyErr_Format(PyExc_TypeError, "a route is for padext.fuse alone");
    }
    FusedCall call = {PyTuple_GET_ITEM(route, 0),
                      args,
                      NULL,
                      PyTuple_GET_ITEM(route, 1),
                      PyTuple_GET_ITEM(route, 2) == Py_True,
                      log};
    if (!PyTuple_Check(call.named)) {
        return PyObject_Call(call.function, args, keywords);
    }
    if (keywords && PyDict_GET_SIZE(keywords) > 0) {
        call.keywords = PyDict_Copy(keywords);
        if (!call.keywords) {
            return NULL;
        }
    }
    PyObject *result = call_fused(&call);
    Py_XDECREF(call.keywords);
    return result;
}

static PyObject *call_function(PyObject *self, PyObject *args, PyObject *keywords)
{
    if (!tools.route_name) {
        return PyErr_Format(PyExc_TypeError, "_FusedBase is for padext.fuse alone");
    }
    PyObject *route = PyObject_GetAttr(self, tools.route_name);
    if (route == Py_None) {
        Py_SETREF(route,
                  PyObject_CallMethodObjArgs(self, tools.find_route_name, args, keywords, NULL));
    }
    PyObject *result = route ? call_by_route(route, args, keywords, NULL) : NULL;
    Py_XDECREF(route);
    return result;
}

static PyObject *bind_to(PyObject *self, PyObject *instance, PyObject *Py_UNUSED(owner))
{
    return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

PyTypeObject FusedBaseType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "padext._padext._FusedBase",
    .tp_basicsize = sizeof(PyObject),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_call = call_function,
    .tp_descr_get = bind_to,
};
