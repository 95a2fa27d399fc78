#include "python/fusion/holders.h"

#include "python/fusion/handover.h"

#include <structmember.h>

static bool has_attributes(PyTypeObject *type)
{
    return type->tp_dictoffset != 0 || PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE);
}

bool is_callback(PyObject *object)
{
    PyObject *self = PyCFunction_Check(object) ? PyCFunction_GET_SELF(object) : NULL;
    return (self && PyArray_Check(self)) || PyFunction_Check(object) || PyMethod_Check(object) ||
           Py_IS_TYPE(object, (PyTypeObject *)tools.partial);
}

bool can_hold(PyObject *object)
{
    if (PyTuple_Check(object) || PyList_Check(object) || PyDict_Check(object)) {
        return true;
    }
    return has_attributes(Py_TYPE(object)) && !PyType_Check(object) && !PyFunction_Check(object) &&
           !PyModule_Check(object) && !PyArray_Check(object);
}

static int visit_tuple(PyObject *tuple, ItemVisitor *visit, void *context, PyObject **replacement)
{
    PyObject *items = NULL;
    int status = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple) && status == 0; i++) {
        PyObject *item = NULL;
        status = visit(context, PyTuple_GET_ITEM(tuple, i), &item);
        if (item && !items) {
            items = PyTuple_New(PyTuple_GET_SIZE(tuple));
            for (Py_ssize_t j = 0; items && j < PyTuple_GET_SIZE(tuple); j++) {
                PyTuple_SET_ITEM(items, j, Py_NewRef(PyTuple_GET_ITEM(tuple, j)));
            }
        }
        if (item && items) {
            Py_SETREF(PySequence_Fast_ITEMS(items)[i], item);
        } else if (item) {
            Py_DECREF(item);
            status = -1;
        }
    }
    if (status == 0 && items) {
        *replacement = PyTuple_CheckExact(tuple)
                           ? Py_NewRef(items)
                           : PyObject_CallMethod(tuple, "_make", "(O)", items);
        status = *replacement ? 0 : -1;
    }
    Py_XDECREF(items);
    return status;
}

/* Only these can lead to an array. Leaving the others out keeps a visit quick. */
static bool is_of_interest(PyObject *item)
{
    return is_deferred(item) || PyArray_Check(item) || can_hold(item) || is_callback(item) ||
           PyMemoryView_Check(item);
}

/* A visit may run other threads, so the next three replace an item only if it is still there. */

static int visit_list(PyObject *list, Py_ssize_t most, ItemVisitor *visit, void *context)
{
    int status = 0;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list) && status == 0; i++) {
        i = i == most / 2 ? larger(i, PyList_GET_SIZE(list) - most / 2) : i;
        PyObject *item = PyList_GET_ITEM(list, i);
        PyObject *replacement = NULL;
        if (is_of_interest(item)) {
            status = visit(context, Py_NewRef(item), &replacement);
            if (replacement && i < PyList_GET_SIZE(list) && PyList_GET_ITEM(list, i) == item) {
                Py_SETREF(PySequence_Fast_ITEMS(list)[i], Py_NewRef(replacement));
            }
            Py_XDECREF(replacement);
            Py_DECREF(item);
        }
    }
    return status;
}

static int visit_dict(PyObject *dict, ItemVisitor *visit, void *context)
{
    int status = 0;
    PyObject *key;
    PyObject *item;
    for (Py_ssize_t i = 0; status == 0 && PyDict_Next(dict, &i, &key, &item);) {
        PyObject *replacement = NULL;
        if (is_of_interest(item)) {
            Py_INCREF(key);
            status = visit(context, Py_NewRef(item), &replacement);
            if (replacement && PyDict_GetItem(dict, key) == item) {
                status = PyDict_SetItem(dict, key, replacement);
            }
            Py_XDECREF(replacement);
            Py_DECREF(item);
            Py_DECREF(key);
        }
    }
    return status;
}

static int visit_slots(PyObject *object, ItemVisitor *visit, void *context)
{
    int status = 0;
    for (PyTypeObject *type = Py_TYPE(object); type; type = type->tp_base) {
        /* Only a class written in Python has slots that may hold any object. */
        const bool has_slots = PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) &&
                               ((PyHeapTypeObject *)type)->ht_slots && type->tp_members;
        for (const PyMemberDef *member = type->tp_members; has_slots && member->name && status == 0;
             member++) {
            PyObject **slot = (PyObject **)((char *)object + member->offset);
            PyObject *item = member->type == T_OBJECT_EX ? *slot : NULL;
            PyObject *replacement = NULL;
            if (item && is_of_interest(item)) {
                status = visit(context, Py_NewRef(item), &replacement);
                if (replacement && *slot == item) {
                    Py_SETREF(*slot, Py_NewRef(replacement));
                }
                Py_XDECREF(replacement);
                Py_DECREF(item);
            }
        }
    }
    return status;
}

static int visit_mutable(PyObject *holder, Py_ssize_t most, ItemVisitor *visit, void *context)
{
    int status;
#ifdef Py_GIL_DISABLED
    Py_BEGIN_CRITICAL_SECTION(holder);
#endif
    status = PyList_Check(holder)   ? visit_list(holder, most, visit, context)
             : PyDict_Check(holder) ? visit_dict(holder, visit, context)
                                    : visit_slots(holder, visit, context);
#ifdef Py_GIL_DISABLED
    Py_END_CRITICAL_SECTION();
#endif
    return status;
}

int visit_items(PyObject *holder, Py_ssize_t most, ItemVisitor *visit, void *context,
                PyObject **replacement)
{
    if (PyTuple_Check(holder)) {
        return Py_SIZE(holder) <= most && is_plain_tuple(holder)
                   ? visit_tuple(holder, visit, context, replacement)
                   : 0;
    }
    if (PyList_Check(holder) || PyDict_Check(holder)) {
        return PyList_Check(holder) || PyDict_GET_SIZE(holder) <= most
                   ? visit_mutable(holder, most, visit, context)
                   : 0;
    }
    if (visit_mutable(holder, most, visit, context) < 0) {
        return -1;
    }
    PyObject *attributes =
        Py_TYPE(holder)->tp_dictoffset ? PyObject_GenericGetDict(holder, NULL) : NULL;
    const int status =
        attributes ? visit_mutable(attributes, most, visit, context) : leave_to_numpy();
    Py_XDECREF(attributes);
    return status;
}
