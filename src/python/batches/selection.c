#include "python/batches/selection.h"

#include "python/args/objects.h"
#include "python/runtime/guard.h"
#include "python/runtime/array_likes.h"
#include "core/batch/origins.h"
#include "request/jobs/batch_job.h"

/* ---- starts, index and flip ---- */

/* Whether a list holds a Python integer that intp cannot hold. The error that is set is kept. */
static bool holds_huge_integers(PyObject *object)
{
    PyObject *error[3];
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    PyArray_Descr *dtype = PyArray_DescrFromType(NPY_INTP);
    PyArrayObject *exact = is_array_like(object) ? NULL : convert_to_array(object, dtype, 0);
    Py_DECREF(dtype);
    const bool overflows = !exact && PyErr_ExceptionMatches(PyExc_OverflowError);
    Py_XDECREF(exact);
    PyErr_Restore(error[0], error[1], error[2]);
    return overflows;
}

PyArrayObject *read_entries(PyObject *object, EntriesKind kind)
{
    static const char *const NAMES[] = {"starts", "index", "flip"};
    const bool is_flip = kind == ENTRIES_FLIP;
    PyArrayObject *array = as_array(object);
    const bool is_right = array && (is_flip ? PyArray_ISBOOL(array) : PyArray_ISINTEGER(array));
    if (is_right && PyArray_ISNOTSWAPPED(array)) {
        return array;
    }
    PyArrayObject *native = NULL;
    /* An empty list has no type of its own. */
    if (is_right || (array && PyArray_SIZE(array) == 0 && !is_array_like(object))) {
        const int type = is_right ? PyArray_TYPE(array) : is_flip ? NPY_BOOL : NPY_INTP;
        native = (PyArrayObject *)PyArray_CastToType(array, PyArray_DescrFromType(type), 0);
    } else if (!is_flip &&
               (array ? PyArray_ISFLOAT(array) : PyErr_ExceptionMatches(PyExc_TypeError)) &&
               holds_huge_integers(object)) {
        PyErr_Format(kind == ENTRIES_INDEX ? PyExc_IndexError : PyExc_ValueError,
                     "%s has an integer out of range: it must fit in 64 bits with its sign",
                     NAMES[kind]);
    } else if (!array) {
        name_error("%s", NAMES[kind]);
    } else {
        PyErr_Format(PyExc_TypeError, "%s must be %s, got %S", NAMES[kind],
                     is_flip ? "booleans" : "integers", PyArray_DESCR(array));
    }
    Py_XDECREF(array);
    return native;
}

/* ---- index ---- */

/* Replaces each entry of the index by its item's position among the distinct items. */
static int renumber(Selection *selection, ptrdiff_t available, bool is_unsigned)
{
    const ptrdiff_t size = PyArray_SIZE(selection->index);
    const ptrdiff_t most = clamp(size, 1, available);
    /* A hash table with linear probing, at most half full. A slot holds a position plus one. */
    int bits = 1;
    while ((ptrdiff_t)1 << (bits - 1) < most) {
        bits++;
    }
    ptrdiff_t *slots = PyMem_Calloc((size_t)1 << bits, sizeof *slots);
    ptrdiff_t *numbers = selection->numbers = PyMem_Calloc((size_t)most, sizeof *numbers);
    int status = slots && numbers ? 0 : -1;
    if (status < 0) {
        PyErr_NoMemory();
    }
    npy_intp *entries = PyArray_DATA(selection->index);
    ptrdiff_t count = 0;
    for (ptrdiff_t i = 0; i < size && status == 0; i++) {
        const ptrdiff_t number =
            entries[i] < 0 && !is_unsigned ? entries[i] + available : entries[i];
        if (number < 0 || number >= available) {
            status = refuse_index(&python_reporter, entries[i], is_unsigned, available);
            break;
        }
        size_t slot = (size_t)((uint64_t)number * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
        while (slots[slot] != 0 && numbers[slots[slot] - 1] != number) {
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        }
        if (slots[slot] == 0) {
            numbers[count] = number;
            slots[slot] = ++count;
        }
        entries[i] = slots[slot] - 1;
    }
    selection->count = larger(count, 1);
    PyMem_Free(slots);
    return status;
}

int select_items(Selection *selection, PyArrayObject *index, ptrdiff_t available,
                 const char *argument)
{
    selection->count = available;
    if (available == 0) {
        return refuse(&python_reporter, ERROR_VALUE, "%s must have at least one item, got none",
                      argument);
    }
    if (!index) {
        return 0;
    }
    if (!PyArray_ISINTEGER(index)) {
        return refuse_changed_input();
    }
    const bool is_unsigned = PyArray_ISUNSIGNED(index);
    selection->index =
        (PyArrayObject *)PyArray_CastToType(index, PyArray_DescrFromType(NPY_INTP), 0);
    return selection->index ? renumber(selection, available, is_unsigned) : -1;
}

void release_selection(Selection *selection)
{
    PyMem_Free(selection->numbers);
    Py_XDECREF(selection->index);
}

/* ---- offsets ---- */

static PyObject *offsets_as_array(PyObject *object)
{
    PyArrayObject *array = as_array(object);
    PyObject *offsets = NULL;
    if (!array) {
        name_error("offsets");
    } else if (PyArray_NDIM(array) != 1) {
        refuse(&python_reporter, ERROR_VALUE, "offsets must have 1 axis, got a %s with %d",
               Py_TYPE(object)->tp_name, PyArray_NDIM(array));
    } else if (PyArray_ISINTEGER(array) || PyArray_ISOBJECT(array)) {
        offsets = Py_NewRef(array);
    } else {
        PyErr_Format(PyExc_ValueError, "offsets must be integers, got dtype %S from position 0 on",
                     PyArray_DESCR(array));
    }
    Py_XDECREF(array);
    return offsets;
}

PyObject *open_offsets(PyObject *object)
{
    const bool is_listed = is_exact_list_or_tuple(object) || PyRange_Check(object);
    PyObject *offsets = is_listed ? Py_NewRef(object) : offsets_as_array(object);
    const Py_ssize_t count = offsets ? PyObject_Size(offsets) : -1;
    if (count == 0 || count == 1) {
        refuse(&python_reporter, ERROR_VALUE,
               "offsets must have at least 2 entries, for at least one item, got %td",
               (ptrdiff_t)count);
    }
    if (count < 2) {
        Py_CLEAR(offsets);
    }
    return offsets;
}

/* An offset that is too large for ptrdiff_t becomes the nearest that is not. */
static int read_offset_object(PyObject *offsets, ptrdiff_t position, ptrdiff_t *offset)
{
    PyObject *entry = PySequence_GetItem(offsets, position);
    if (entry && (PyBool_Check(entry) || !PyIndex_Check(entry))) {
        PyErr_Format(PyExc_ValueError,
                     "offsets must be integers along 1 axis, got %R at position %zd", entry,
                     (Py_ssize_t)position);
    } else if (entry && PyArray_Check(entry) &&
               (check_no_units(entry) < 0 || check_nothing_masked(entry) < 0)) {
        name_error("offsets");
    } else if (entry) {
        *offset = PyNumber_AsSsize_t(entry, NULL);
    }
    Py_XDECREF(entry);
    return PyErr_Occurred() ? -1 : 0;
}

static int refuse_range(PyObject *offsets, ptrdiff_t position, Span range, ptrdiff_t length,
                        const char *argument)
{
    const bool starts_inside = range.start >= 0 && range.start <= length;
    if (starts_inside && range.stop >= 0 && range.stop <= length) {
        return refuse(&python_reporter, ERROR_VALUE,
                      "offsets must never fall, but go from %td to %td at position %td",
                      range.start, range.stop, position + 1);
    }
    PyObject *entry = PySequence_GetItem(offsets, position + starts_inside);
    if (entry) {
        PyErr_Format(PyExc_ValueError,
                     "offsets must be from 0 to %zd, the length of %s, got %S at position %zd",
                     (Py_ssize_t)length, argument, entry, (Py_ssize_t)(position + starts_inside));
        Py_DECREF(entry);
    }
    return -1;
}

/* Reads an array's integers in place, or with NOT_A_NUMBER reads Python objects. */
static ALWAYS_INLINE int read_ranges(PyObject *offsets, Number number, const Selection *selection,
                                     ptrdiff_t length, const char *argument, ItemRange *ranges)
{
    const char *data = number == NOT_A_NUMBER ? NULL : PyArray_BYTES((PyArrayObject *)offsets);
    const ptrdiff_t stride = data ? PyArray_STRIDE((PyArrayObject *)offsets, 0) : 0;
    const Selection used = *selection;
    Span range = {0, 0};
    for (ptrdiff_t i = 0; i < used.count; i++) {
        const ptrdiff_t position = selected_number(&used, i);
        range.start = range.stop;
        const bool follows = i > 0 && !used.numbers;
        if (number != NOT_A_NUMBER) {
            range.start = follows ? range.start : read_entry(data + position * stride, number);
            range.stop = read_entry(data + (position + 1) * stride, number);
        } else if ((!follows && read_offset_object(offsets, position, &range.start) < 0) ||
                   read_offset_object(offsets, position + 1, &range.stop) < 0) {
            return -1;
        }
        if (range.start < 0 || range.stop < range.start || range.stop > length) {
            return refuse_range(offsets, position, range, length, argument);
        }
        ranges[i] = (ItemRange){0, range.start, span_length(range)};
    }
    return 0;
}

int read_offsets(PyObject *offsets, const Selection *selection, ptrdiff_t length,
                 const char *argument, ItemRange *ranges)
{
    PyArrayObject *array = (PyArrayObject *)offsets;
    const bool is_native =
        PyArray_Check(offsets) && PyArray_ISINTEGER(array) && PyArray_ISNOTSWAPPED(array);
    const Number number = is_native ? number_of(PyArray_DESCR(array)) : NOT_A_NUMBER;
    /* Arrow's two types of offsets get loops of their own. */
    switch (number) {
    case NUMBER_INT32:
        return read_ranges(offsets, NUMBER_INT32, selection, length, argument, ranges);
    case NUMBER_INT64:
        return read_ranges(offsets, NUMBER_INT64, selection, length, argument, ranges);
    default:
        return read_ranges(offsets, number, selection, length, argument, ranges);
    }
}
