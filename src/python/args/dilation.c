#include "python/args/dilation.h"

#include "python/args/integers.h"
#include "python/runtime/errors.h"

/* Takes new references to `count` items. Returns how many there were, but at most count + 1,
   so that an endless iterable is refused like any other that is too long. Or -1. */
static int take_items(PyObject **items, PyObject *iterable, int count)
{
    PyObject *iterator = PyObject_GetIter(iterable);
    int taken = 0;
    while (iterator && taken <= count && (items[taken] = PyIter_Next(iterator))) {
        taken++;
    }
    Py_XDECREF(iterator);
    const bool has_failed = PyErr_Occurred();
    for (int i = 0; i < taken && (has_failed || taken != count); i++) {
        Py_DECREF(items[i]);
    }
    return has_failed ? -1 : taken;
}

static int read_triple(Dilation *dilation, PyObject *object)
{
    PyObject *items[4];
    const int count = take_items(items, object, 3);
    if (count != 3) {
        if (count >= 0) {
            PyErr_Format(PyExc_ValueError, "expected 3 values (low, high, interior), got %s%d",
                         count > 3 ? "at least " : "", count);
        }
        return -1;
    }
    const bool is_read = read_integer(items[0], "low", &dilation->low) == 0 &&
                         read_integer(items[1], "high", &dilation->high) == 0 &&
                         read_integer(items[2], "interior", &dilation->interior) == 0;
    for (int i = 0; i < 3; i++) {
        Py_DECREF(items[i]);
    }
    if (is_read && dilation->interior < 0) {
        PyErr_Format(PyExc_ValueError, "interior must not be negative, got %zd",
                     (Py_ssize_t)dilation->interior);
        return -1;
    }
    return is_read ? 0 : -1;
}

int read_padding_config(Dilation config[MAX_AXES], PyObject *object, int ndim)
{
    PyObject *triples[MAX_AXES + 1];
    const int count = take_items(triples, object, ndim);
    if (count < 0) {
        return name_error("padding_config");
    }
    if (count != ndim) {
        const Py_ssize_t known =
            PyList_Check(object) || PyTuple_Check(object) ? Py_SIZE(object) : -1;
        PyErr_Format(PyExc_ValueError,
                     "padding_config must have one triple for each of the %d axes, got %s%zd", ndim,
                     known < 0 && count > ndim ? "at least " : "",
                     known < 0 ? (Py_ssize_t)count : known);
        return -1;
    }
    int status = 0;
    for (int i = 0; i < ndim; i++) {
        if (status == 0 && read_triple(&config[i], triples[i]) < 0) {
            status = name_error("padding_config for axis %d", i);
        }
        Py_DECREF(triples[i]);
    }
    return status;
}

