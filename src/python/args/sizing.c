#include "python/args/sizing.h"

#include "python/args/integers.h"
#include "python/args/sequences.h"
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
    if (read_integer(object, argument->name, size) < 0) {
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

/* Sets `entries` to a new tuple with one for each axis, or to NULL if the argument is one value. */
static int read_per_axis(PyObject **entries, PyObject *object, int ndim, const char *argument)
{
    *entries = entries_of(object, ndim);
    if (!*entries) {
        return PyErr_Occurred() ? name_error("%s", argument) : 0;
    }
    if (PyTuple_GET_SIZE(*entries) != ndim) {
        PyErr_Format(PyExc_ValueError, "%s must have one entry for each of the %d axes, got %s",
                     argument, ndim, count_entries(object, *entries, ndim).text);
        Py_CLEAR(*entries);
        return -1;
    }
    return 0;
}

static int read_size_dict(const State *state, const SizeArgument *argument, ptrdiff_t *sizes,
                          PyObject *dict, int ndim)
{
    PyObject *entries = PyMapping_Items(dict);
    int status = entries ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0 && i < PyList_GET_SIZE(entries); i++) {
        PyObject *entry = PyList_GET_ITEM(entries, i);
        int axis;
        PyObject *key;
        PyObject *size;
        const bool is_read = PyArg_UnpackTuple(entry, argument->name, 2, 2, &key, &size) &&
                             read_axis(state, key, ndim, argument->name, &axis) == 0;
        status = is_read ? read_size(argument, size, axis, &sizes[axis]) : -1;
    }
    Py_XDECREF(entries);
    return status;
}

static int read_sizes(const State *state, const SizeArgument *argument, ptrdiff_t *sizes,
                      PyObject *object, int ndim)
{
    for (int i = 0; i < larger(ndim, 1); i++) {
        sizes[i] = UNSET;
    }
    if (!unless_none(object)) {
        return 0;
    }
    const bool is_int = PyLong_CheckExact(object);
    if (!is_int && is_mapping(object)) {
        return read_size_dict(state, argument, sizes, object, ndim);
    }
    PyObject *entries = NULL;
    int status = is_int ? 0 : read_per_axis(&entries, object, ndim, argument->name);
    status = status < 0 || entries ? status : read_size(argument, object, -1, &sizes[0]);
    for (int i = 0; i < ndim && status == 0; i++) {
        sizes[i] = sizes[0];
        status = entries ? read_size(argument, PyTuple_GET_ITEM(entries, i), i, &sizes[i]) : 0;
    }
    Py_XDECREF(entries);
    return status;
}

/* A Place, or -1. */
static int read_place(const State *state, PyObject *object, const char *argument)
{
    const int place = find_name(state->places, PLACE_COUNT, object);
    if (place < 0) {
        PyErr_Format(PyExc_ValueError, "%s must be 'start', 'center' or 'end', got %R", argument,
                     object);
    }
    return place;
}

static int read_aligns(const State *state, Place *aligns, PyObject *object, int ndim)
{
    PyObject *entries = NULL;
    if (object && read_per_axis(&entries, object, ndim, "align") < 0) {
        return -1;
    }
    int place = object && !entries ? read_place(state, object, "align") : PLACE_START;
    for (int i = 0; i < ndim && place >= 0; i++) {
        place = entries ? read_place(state, PyTuple_GET_ITEM(entries, i), "align") : place;
        aligns[i] = (Place)place;
    }
    Py_XDECREF(entries);
    return place;
}

/* Whatever holds text or entries would only ever count as true. */
static bool is_flag(PyObject *object)
{
    if (PyArray_Check(object)) {
        return PyArray_NDIM((PyArrayObject *)object) == 0 &&
               PyArray_ISNUMBER((PyArrayObject *)object);
    }
    return !PySequence_Check(object) || PyArray_IsScalar(object, Bool) ||
           PyArray_IsScalar(object, Number);
}

static int read_crop(const State *state, PyObject *object, Sizing *sizing)
{
    sizing->crops = true;
    sizing->kept = UNSET;
    if (object && !is_flag(object)) {
        sizing->kept = read_place(state, object, "crop, if not a bool,");
        return sizing->kept;
    }
    const int crops = read_flag(object);
    sizing->crops = crops > 0;
    return crops;
}

int refuse_as_scalar(PyObject *object, const char *argument)
{
    return refuse(&python_reporter, ERROR_VALUE,
                  "%s has no axis to pad: NumPy reads a %s as a single element, in a 0-d array; "
                  "make it a list or an ndarray first",
                  argument, Py_TYPE(object)->tp_name);
}

int read_sizing(const State *state, Sizing *sizing, int ndim, PyObject *target,
                PyObject *multiple_of, PyObject *align, PyObject *crop)
{
    static const SizeArgument TARGET = {"target", 0};
    static const SizeArgument MULTIPLE_OF = {"multiple_of", 1};
    sizing->reporter = &python_reporter;
    const bool has_failed =
        read_sizes(state, &TARGET, sizing->targets, target, ndim) < 0 ||
        read_sizes(state, &MULTIPLE_OF, sizing->multiples, multiple_of, ndim) < 0 ||
        read_aligns(state, sizing->aligns, align, ndim) < 0 || read_crop(state, crop, sizing) < 0;
    return has_failed ? -1 : 0;
}
