#include "python/args/sizing.h"

#include "python/args/integers.h"
#include "python/args/literals.h"
#include "python/runtime/errors.h"

typedef struct {
    const char *name;
    ptrdiff_t least;
} SizeArgument;

/* `axis` is -1 for a size that serves every axis. */
static int read_size(const SizeArgument *argument, PyObject *object, int axis, ptrdiff_t *size)
{
    if (object == Py_None) {
        *size = UNSET;
        return 0;
    }
    if (!read_literal_integer(object, size) && read_integer(object, argument->name, size) < 0) {
        return -1;
    }
    if (*size >= argument->least) {
        return 0;
    }
    if (axis < 0) {
        PyErr_Format(PyExc_ValueError, "%s must be at least %zd, got %zd", argument->name,
                     (Py_ssize_t)argument->least, (Py_ssize_t)*size);
    } else {
        PyErr_Format(PyExc_ValueError, "%s for axis %d must be at least %zd, got %zd",
                     argument->name, axis, (Py_ssize_t)argument->least, (Py_ssize_t)*size);
    }
    return -1;
}

bool is_per_axis(PyObject *object)
{
    if (PyArray_Check(object)) {
        return PyArray_NDIM((PyArrayObject *)object) > 0;
    }
    return PySequence_Check(object) && !PyUnicode_Check(object) && !PyBytes_Check(object);
}

/* A new tuple with an entry for each axis. */
static PyObject *entries_of(PyObject *sequence, int ndim, const char *argument)
{
    Py_ssize_t count = PySequence_Size(sequence);
    PyObject *entries = count == ndim ? PyTuple_New(ndim) : NULL;
    for (int i = 0; entries && i < ndim; i++) {
        PyObject *entry = PySequence_GetItem(sequence, i);
        if (entry) {
            PyTuple_SET_ITEM(entries, i, entry);
        } else {
            Py_CLEAR(entries);
        }
    }
    if (!entries && !PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "%s must have one entry for each of the %d axes, got %zd",
                     argument, ndim, count);
    }
    return entries;
}

static int read_size_dict(const State *state, const SizeArgument *argument, ptrdiff_t *sizes,
                          PyObject *dict, int ndim)
{
    PyObject *entries = PyDict_Items(dict);
    int status = entries ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0 && i < PyList_GET_SIZE(entries); i++) {
        PyObject *entry = PyList_GET_ITEM(entries, i);
        int axis;
        status = read_axis(state, PyTuple_GET_ITEM(entry, 0), ndim, argument->name, &axis);
        if (status == 0) {
            status = read_size(argument, PyTuple_GET_ITEM(entry, 1), axis, &sizes[axis]);
        }
    }
    Py_XDECREF(entries);
    return status;
}

static int read_sizes(const State *state, const SizeArgument *argument, ptrdiff_t *sizes,
                      PyObject *object, int ndim)
{
    ptrdiff_t shared = UNSET;
    const bool is_single =
        object && (PyLong_CheckExact(object) || (!PyDict_Check(object) && !is_per_axis(object)));
    if (is_single && read_size(argument, object, -1, &shared) < 0) {
        return -1;
    }
    for (int i = 0; i < ndim; i++) {
        sizes[i] = shared;
    }
    if (!object || is_single) {
        return 0;
    }
    if (PyDict_Check(object)) {
        return read_size_dict(state, argument, sizes, object, ndim);
    }
    const bool is_ready = PyTuple_CheckExact(object) && PyTuple_GET_SIZE(object) == ndim;
    PyObject *entries = is_ready ? Py_NewRef(object) : entries_of(object, ndim, argument->name);
    int status = entries ? 0 : -1;
    for (int i = 0; i < ndim && status == 0; i++) {
        status = read_size(argument, PyTuple_GET_ITEM(entries, i), i, &sizes[i]);
    }
    Py_XDECREF(entries);
    return status;
}

/* A Place, or -1. */
static int read_place(const State *state, PyObject *object, const char *argument)
{
    const int place = find_name(state->places, PLACE_COUNT, object);
    if (place < 0) {
        PyErr_Format(PyExc_ValueError, "%s must be 'start', 'center' or 'end', got %R", argument, object);
    }
    return place;
}

static int read_aligns(const State *state, Place *aligns, PyObject *object, int ndim)
{
    const bool is_shared = !object || !is_per_axis(object);
    PyObject *entries = is_shared ? NULL : entries_of(object, ndim, "align");
    int place = is_shared && object ? read_place(state, object, "align") : PLACE_START;
    for (int i = 0; i < ndim && place >= 0; i++) {
        place = entries ? read_place(state, PyTuple_GET_ITEM(entries, i), "align") : place;
        aligns[i] = (Place)place;
    }
    Py_XDECREF(entries);
    return is_shared || entries ? place : -1;
}

static int read_crop(const State *state, PyObject *object, Sizing *sizing)
{
    sizing->crops = true;
    sizing->kept = UNSET;
    if (object && (PyUnicode_Check(object) || is_per_axis(object))) {
        sizing->kept = read_place(state, object, "crop, if not a bool,");
        return sizing->kept;
    }
    const int crops = read_flag(object);
    sizing->crops = crops > 0;
    return crops;
}

int read_sizing(const State *state, Sizing *sizing, int ndim, PyObject *target, PyObject *multiple_of,
             PyObject *align, PyObject *crop)
{
    static const SizeArgument TARGET = {"target", 0};
    static const SizeArgument MULTIPLE_OF = {"multiple_of", 1};
    sizing->reporter = &python_reporter;
    const bool has_failed = read_sizes(state, &TARGET, sizing->targets, target, ndim) < 0 ||
        read_sizes(state, &MULTIPLE_OF, sizing->multiples, multiple_of, ndim) < 0 ||
        read_aligns(state, sizing->aligns, align, ndim) < 0 || read_crop(state, crop, sizing) < 0;
    return has_failed ? -1 : 0;
}
