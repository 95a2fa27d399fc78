#include "python/args/pairs.h"

#include "python/args/call.h"
#include "python/args/plain.h"

static int refuse_shape(const State *state, PyArrayObject *array, int ndim, const char *argument)
{
    /* Let NumPy word the complaint. */
    Py_XDECREF(PyObject_CallFunction(state->broadcast_to, "O(ii)", array, ndim, 2));
    if (!PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "cannot broadcast to shape (%d, 2)", ndim);
    }
    return name_error("%s", argument);
}

static int lay_out(const State *state, Pairs *pairs, int ndim, const char *argument)
{
    PyArrayObject *array = pairs->array;
    const int depth = PyArray_NDIM(array);
    const npy_intp columns = depth > 0 ? PyArray_DIM(array, depth - 1) : 1;
    const npy_intp rows = depth > 1 ? PyArray_DIM(array, depth - 2) : 1;
    if (depth > 2 || (columns != 1 && columns != 2) || (rows != 1 && rows != ndim)) {
        return refuse_shape(state, array, ndim, argument);
    }
    pairs->axis_stride = rows == 1 ? 0 : PyArray_STRIDE(array, 0);
    pairs->side_stride = columns == 1 ? 0 : PyArray_STRIDE(array, depth - 1);
    pairs->is_table = rows != 1;
    return 0;
}

int read_pairs(const State *state, Pairs *pairs, PyObject *object, int ndim, const char *argument)
{
    /* A copy, since converting one item may run code that changes the caller's array. */
    pairs->array = convert_to_array(object, NULL, NPY_ARRAY_ENSURECOPY);
    if (!pairs->array) {
        return name_error("%s", argument);
    }
    if (lay_out(state, pairs, ndim, argument) < 0) {
        Py_CLEAR(pairs->array);
        return -1;
    }
    return 0;
}

static char *item_address(const Pairs *pairs, int axis, int side)
{
    return PyArray_BYTES(pairs->array) + axis * pairs->axis_stride + side * pairs->side_stride;
}

PyObject *pairs_item(const Pairs *pairs, int axis, int side)
{
    char *item = item_address(pairs, axis, side);
    return pairs->is_table ? PyArray_GETITEM(pairs->array, item)
                           : PyArray_ToScalar(item, pairs->array);
}

/* ---- Counts: pad_width and stat_length ---- */

static int refuse_negative(const char *argument, ptrdiff_t value, Negatives negatives)
{
    PyErr_Format(PyExc_ValueError, "%s: index can't contain negative values, got %zd%s", argument,
                 (Py_ssize_t)value,
                 negatives == NO_NEGATIVES_WITHOUT_CROP ? "; pass crop=True to cut" : "");
    return -1;
}

static bool read_plain_counts(Counts *counts, PyObject *object, int ndim, Negatives negatives)
{
    PlainPairs pairs;
    if (!read_plain_pairs(&pairs, object, ndim)) {
        return false;
    }
    counts->is_table = pairs.is_table;
    const int rows = pairs.is_table ? ndim : 1;
    for (int axis = 0; axis < rows; axis++) {
        PyObject *const *items = pairs.items[axis];
        ptrdiff_t *pair = counts->of[axis];
        if (!read_plain_integer(items[BEFORE], &pair[BEFORE])) {
            return false;
        }
        pair[AFTER] = pair[BEFORE];
        if (items[AFTER] != items[BEFORE] && !read_plain_integer(items[AFTER], &pair[AFTER])) {
            return false;
        }
        if (negatives != NEGATIVES_CUT && smaller(pair[BEFORE], pair[AFTER]) < 0) {
            return false;
        }
    }
    for (int axis = rows; axis < ndim; axis++) {
        counts->of[axis][BEFORE] = counts->of[0][BEFORE];
        counts->of[axis][AFTER] = counts->of[0][AFTER];
    }
    return true;
}

static int copy_counts(const State *state, Counts *counts, Pairs *pairs, int ndim,
                       const char *argument, Negatives negatives)
{
    if (PyArray_SIZE(pairs->array) == 0) {
        PyErr_Format(
            PyExc_ValueError,
            "%s is empty: zero-size array to reduction operation minimum which has no identity",
            argument);
        return -1;
    }
    if (lay_out(state, pairs, ndim, argument) < 0) {
        return -1;
    }
    counts->is_table = pairs->is_table;
    for (int axis = 0; axis < larger(ndim, 1); axis++) {
        for (int side = BEFORE; side <= AFTER; side++) {
            ptrdiff_t *count = &counts->of[axis][side];
            memcpy(count, item_address(pairs, axis, side), sizeof *count);
            if (*count < 0 && negatives != NEGATIVES_CUT) {
                return refuse_negative(argument, *count, negatives);
            }
        }
    }
    return 0;
}

/* Consumes `numbers`. */
static int read_array_counts(const State *state, Counts *counts, PyObject *numbers, int ndim,
                             const char *argument, Negatives negatives)
{
    PyArrayObject *array = (PyArrayObject *)numbers;
    if (!PyArray_Check(numbers) || PyArray_TYPE(array) != NPY_INTP ||
        !PyArray_ISNOTSWAPPED(array)) {
        array = (PyArrayObject *)PyArray_FromAny(numbers, PyArray_DescrFromType(NPY_INTP), 0, 0,
                                                 NPY_ARRAY_FORCECAST, NULL);
        Py_DECREF(numbers);
        if (!array) {
            return name_error("%s", argument);
        }
    }
    const int status =
        copy_counts(state, counts, &(Pairs){.array = array}, ndim, argument, negatives);
    Py_DECREF(array);
    return status;
}

static int read_integral_widths(const State *state, Counts *widths, PyObject *object, int ndim,
                                Negatives negatives)
{
    if (read_plain_counts(widths, object, ndim, negatives)) {
        return 0;
    }
    PyArrayObject *array = as_array(object);
    if (!array) {
        return name_error("pad_width");
    }
    if (PyArray_DESCR(array)->kind != 'i') {
        PyErr_Format(PyExc_TypeError,
                     "`pad_width` must be of integral type. It must make an array of signed "
                     "integers, but makes one of %S.",
                     PyArray_DESCR(array));
        Py_DECREF(array);
        return -1;
    }
    return read_array_counts(state, widths, (PyObject *)array, ndim, "pad_width", negatives);
}

/* ---- A dict of widths ---- */

static bool read_plain_dict(Counts *widths, PyObject *dict, int ndim, Negatives negatives)
{
#ifdef Py_GIL_DISABLED
    (void)widths, (void)dict, (void)ndim, (void)negatives;
    return false;
#else
    memset(widths->of, 0, (size_t)ndim * sizeof widths->of[0]);
    widths->is_table = ndim > 1;
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
        PyObject *items[] = {value, value};
        if (is_plain_sequence(value) && Py_SIZE(value) == 2) {
            memcpy((void *)items, (void *)PySequence_Fast_ITEMS(value), sizeof items);
        }
        ptrdiff_t axis;
        if (!read_plain_integer(key, &axis) || axis < -ndim || axis >= ndim) {
            return false;
        }
        ptrdiff_t *pair = widths->of[axis < 0 ? axis + ndim : axis];
        if (!read_plain_integer(items[BEFORE], &pair[BEFORE]) ||
            !read_plain_integer(items[AFTER], &pair[AFTER]) ||
            (negatives != NEGATIVES_CUT && smaller(pair[BEFORE], pair[AFTER]) < 0)) {
            return false;
        }
    }
    return ndim > 0;
#endif
}

/* A bool stays one, as in NumPy, where a dict of nothing else is refused. */
static PyObject *as_width(PyObject *object)
{
    return PyBool_Check(object) ? Py_NewRef(object) : PyNumber_Index(object);
}

static PyObject *as_width_pair(PyObject *value)
{
    const bool is_pair = PyTuple_Check(value) || PyList_Check(value);
    PyObject *given = is_pair ? PySequence_Tuple(value) : PyTuple_Pack(2, value, value);
    if (!given) {
        return NULL;
    }
    PyObject *pair = NULL;
    if (PyTuple_GET_SIZE(given) != 2) {
        PyErr_Format(PyExc_TypeError, "expected an int or a (before, after) pair, got %zd items",
                     PyTuple_GET_SIZE(given));
    } else {
        PyObject *before = as_width(PyTuple_GET_ITEM(given, BEFORE));
        PyObject *after = before ? as_width(PyTuple_GET_ITEM(given, AFTER)) : NULL;
        pair = after ? PyTuple_Pack(2, before, after) : NULL;
        Py_XDECREF(before);
        Py_XDECREF(after);
    }
    Py_DECREF(given);
    return pair;
}

static int fill_table(const State *state, PyObject *table, PyObject *entries, int ndim)
{
    for (int axis = 0; axis < ndim; axis++) {
        PyObject *zeros = Py_BuildValue("(ii)", 0, 0);
        if (!zeros || PyList_SetItem(table, axis, zeros) < 0) {
            return -1;
        }
    }
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(entries); i++) {
        PyObject *entry = PyList_GET_ITEM(entries, i);
        int axis;
        /* The part in brackets is NumPy's message. */
        if (read_axis(state, PyTuple_GET_ITEM(entry, 0), ndim,
                      "pad_width key (list assignment index out of range)", &axis) < 0) {
            return -1;
        }
        PyObject *pair = as_width_pair(PyTuple_GET_ITEM(entry, 1));
        if (!pair) {
            return name_error("pad_width for axis %d", axis);
        }
        PyList_SetItem(table, axis, pair);
    }
    return 0;
}

int read_widths(const State *state, Counts *widths, PyObject *object, int ndim, Negatives negatives)
{
    if (!PyDict_Check(object)) {
        return read_integral_widths(state, widths, object, ndim, negatives);
    }
    if (read_plain_dict(widths, object, ndim, negatives)) {
        return 0;
    }
    PyObject *entries = PyDict_Items(object);
    PyObject *table = entries ? PyList_New(ndim) : NULL;
    int status = table ? fill_table(state, table, entries, ndim) : -1;
    if (status == 0) {
        status = read_integral_widths(state, widths, table, ndim, negatives);
    }
    Py_XDECREF(entries);
    Py_XDECREF(table);
    return status;
}

int read_stat_lengths(const State *state, Counts *lengths, PyObject *object, int ndim)
{
    if (!unless_none(object)) {
        for (int axis = 0; axis < ndim; axis++) {
            lengths->of[axis][BEFORE] = lengths->of[axis][AFTER] = PTRDIFF_MAX;
        }
        return 0;
    }
    if (read_plain_counts(lengths, object, ndim, NO_NEGATIVES)) {
        return 0;
    }
    PyArrayObject *array = as_array(object);
    PyObject *rounded = array ? PyArray_Round(array, 0, NULL) : NULL;
    Py_XDECREF(array);
    /* By way of an array, so that a scalar is cast as an element would be. */
    PyObject *numbers = rounded ? (PyObject *)as_array(rounded) : NULL;
    Py_XDECREF(rounded);
    if (!numbers) {
        return name_error("stat_length");
    }
    return read_array_counts(state, lengths, numbers, ndim, "stat_length", NO_NEGATIVES);
}
