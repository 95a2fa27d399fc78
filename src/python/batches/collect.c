/* Finds the items that a call uses: in a sequence or an iterable, in a flat array that `offsets`
   cuts, or in an Arrow column. */
#include "python/args/objects.h"
#include "python/batches/items.h"
#include "python/foreign/columns.h"
#include "python/foreign/tensors.h"
#include "python/runtime/array_likes.h"

/* A data frame, an Arrow or astropy table, or an xarray or Hugging Face dataset. */
static bool is_table(PyObject *object)
{
    return !PyArray_Check(object) &&
           (type_has(object, "columns") || type_has(object, "column_names") ||
            type_has(object, "colnames") || type_has(object, "data_vars"));
}

static int refuse_table(const Items *items, PyObject *object)
{
    return refuse(&python_reporter, ERROR_TYPE,
                  "%s is a table (%s), and not a sequence of items; pass one column, or its "
                  ".to_numpy()",
                  items->argument, Py_TYPE(object)->tp_name);
}

static bool is_series(PyObject *object)
{
    return type_has(object, "iloc") && !is_table(object);
}

/* What to index in place of the object: a Series would look its items up by their labels. */
static PyObject *by_positions(PyObject *object)
{
    return !is_exact_list_or_tuple(object) && is_series(object)
               ? PyObject_GetAttrString(object, "iloc")
               : Py_NewRef(object);
}

static bool is_indexable(PyObject *object)
{
    return is_exact_list_or_tuple(object) ||
           (type_has(object, "__len__") && type_has(object, "__getitem__"));
}

bool holds_separate_items(PyObject *object)
{
    if (PyArray_Check(object)) {
        return PyArray_ISOBJECT((PyArrayObject *)object) &&
               PyArray_NDIM((PyArrayObject *)object) == 1;
    }
    if (PyList_Check(object) || PyTuple_Check(object)) {
        return true;
    }
    if (is_table(object)) {
        return false;
    }
    return is_series(object) || is_arrow_column(object) ||
           (is_indexable(object) && !is_array_like(object) && !type_has(object, "__dlpack__") &&
            !PyObject_HasAttrString(object, "__array_interface__"));
}

/* ---- Sequences and iterables ---- */

/* As list(iterable), but Ctrl-C ends an endless one. */
static PyObject *list_of(PyObject *iterable)
{
    if (is_exact_list_or_tuple(iterable)) {
        return PySequence_List(iterable);
    }
    PyObject *iterator = PyObject_GetIter(iterable);
    PyObject *list = iterator ? PyList_New(0) : NULL;
    while (list) {
        PyObject *item = is_interrupted_at(PyList_GET_SIZE(list)) ? NULL : PyIter_Next(iterator);
        const bool is_added = item && PyList_Append(list, item) == 0;
        Py_XDECREF(item);
        if (!is_added) {
            break;
        }
    }
    Py_XDECREF(iterator);
    if (PyErr_Occurred()) {
        Py_CLEAR(list);
    }
    return list;
}

/* `positions` gives an item for its number. */
static int pick_items(Items *items, PyObject *positions)
{
    items->arrays = PyList_New(0);
    int status = items->arrays ? 0 : -1;
    for (ptrdiff_t i = 0; i < items->selection.count && status == 0; i++) {
        PyObject *key =
            is_interrupted_at(i) ? NULL : PyLong_FromSsize_t(items->selection.numbers[i]);
        PyObject *item = key ? PyObject_GetItem(positions, key) : NULL;
        status = item ? PyList_Append(items->arrays, item) : name_item(items, i);
        Py_XDECREF(key);
        Py_XDECREF(item);
    }
    return status;
}

/* Returns a private list, unless `picks` and the object can be indexed as it is. */
static PyObject *open_sequence(const Items *items, PyObject *object, bool picks)
{
    if (picks && is_indexable(object)) {
        return Py_NewRef(object);
    }
    /* Some arrays can be converted, but not iterated. */
    const bool is_opaque = !Py_TYPE(object)->tp_iter && !PySequence_Check(object) &&
                           (is_array_like(object) || type_has(object, "__dlpack__"));
    PyObject *iterable =
        is_opaque ? (PyObject *)as_lasting_array(object, items->given_dtype) : Py_NewRef(object);
    PyObject *list = iterable ? list_of(iterable) : NULL;
    Py_XDECREF(iterable);
    return list;
}

static int collect_from_iterable(Items *items, PyObject *object, PyArrayObject *index)
{
    PyObject *sequence = open_sequence(items, object, index != NULL);
    const Py_ssize_t length = sequence ? PyObject_Size(sequence) : -1;
    int status = length < 0 ? name_error("%s", items->argument)
                            : select_items(&items->selection, index, length, items->argument);
    if (status == 0 && !index) {
        items->arrays = Py_NewRef(sequence);
    } else if (status == 0) {
        PyObject *positions = by_positions(sequence);
        status = positions ? pick_items(items, positions) : -1;
        Py_XDECREF(positions);
    }
    Py_XDECREF(sequence);
    return status;
}

/* ---- Ranges ---- */

static int allocate_ranges(Items *items)
{
    items->ranges = PyMem_New(ItemRange, (size_t)items->selection.count);
    if (!items->ranges) {
        PyErr_NoMemory();
        return -1;
    }
    return 0;
}

/* Selects the items, and sets their ranges within flat values of this length. */
static int cut_by_offsets(Items *items, PyObject *object, PyArrayObject *index, ptrdiff_t length)
{
    PyObject *offsets = open_offsets(object);
    const bool is_cut =
        offsets &&
        select_items(&items->selection, index, PyObject_Size(offsets) - 1, items->argument) == 0 &&
        allocate_ranges(items) == 0 &&
        read_offsets(offsets, &items->selection, length, items->argument, items->ranges) == 0;
    Py_XDECREF(offsets);
    return is_cut ? 0 : -1;
}

static int append_slice(PyObject *list, PyObject *values, ptrdiff_t start, ptrdiff_t stop)
{
    PyObject *positions = by_positions(values);
    PyObject *slice = positions ? PySequence_GetSlice(positions, start, stop) : NULL;
    Py_XDECREF(positions);
    const int status = slice ? PyList_Append(list, slice) : -1;
    Py_XDECREF(slice);
    return status;
}

/* Values that still need converting are sliced first, so that the unused ones cost nothing. */
static int collect_slices(Items *items, PyObject *values)
{
    ItemRange *ranges = items->ranges;
    const ptrdiff_t count = items->selection.count;
    items->arrays = PyList_New(0);
    int status = items->arrays ? 0 : -1;
    if (items->selection.numbers) {
        for (ptrdiff_t i = 0; i < count && status == 0; i++) {
            status = is_interrupted_at(i) ? -1
                                          : append_slice(items->arrays, values, ranges[i].start,
                                                         ranges[i].start + ranges[i].length);
        }
        PyMem_Free(ranges);
        items->ranges = NULL;
    } else if (status == 0) {
        const ptrdiff_t first = ranges[0].start;
        status = append_slice(items->arrays, values, first,
                              ranges[count - 1].start + ranges[count - 1].length);
        for (ptrdiff_t i = 0; i < count; i++) {
            ranges[i].start -= first;
        }
    }
    return status < 0 ? name_error("%s", items->argument) : 0;
}

/* Whether a slice is cheaper to convert than the whole: a list, a masked array, a dataset on disk.
 */
static bool is_sliced_first(PyObject *object)
{
    if (is_exact_list_or_tuple(object) || PyArray_Check(object)) {
        return !PyArray_Check(object) || has_mask(object);
    }
    if (is_series(object)) {
        /* With a dtype of pandas's own, it may have nulls outside the items. */
        PyObject *dtype = PyObject_GetAttrString(object, "dtype");
        const bool is_nullable = dtype && !PyArray_DescrCheck(dtype);
        Py_XDECREF(dtype);
        PyErr_Clear();
        return is_nullable;
    }
    return PyMapping_Check(object) && type_has(object, "shape") && !is_table(object) &&
           !type_has(object, "__dlpack__");
}

/* Some arrays on disk have a shape but no len(). Returns -1 after an error. */
static ptrdiff_t length_of_values(const Items *items, PyObject *values, PyObject *given)
{
    if (is_exact_list_or_tuple(values)) {
        return PyObject_Size(values);
    }
    npy_intp lengths[MAX_AXES];
    PyObject *shape = PyObject_GetAttrString(values, "shape");
    const int ndim = shape ? PyArray_IntpFromSequence(shape, lengths, MAX_AXES) : -1;
    Py_XDECREF(shape);
    if (ndim < 0) {
        return name_error("%s", items->argument);
    }
    return ndim > 0 && lengths[0] >= 0
               ? lengths[0]
               : refuse(&python_reporter, ERROR_VALUE,
                        "with offsets, %s must have at least 1 axis, got a %s with none",
                        items->argument, Py_TYPE(given)->tp_name);
}

/* The caller could reshape its array, but cannot reach this view of it. */
static PyObject *guarded_view(Items *items, PyObject *object)
{
    PyArrayObject *array = as_array_for(object, items->given_dtype);
    if (!array) {
        return NULL;
    }
    items->flat = guard_array(array);
    return (PyObject *)view_of(array, PyArray_NDIM(array), PyArray_DIMS(array),
                               PyArray_STRIDES(array), PyArray_BYTES(array));
}

static int collect_from_flat(Items *items, PyObject *object, PyObject *offsets,
                             PyArrayObject *index)
{
    PyObject *values = is_sliced_first(object) ? Py_NewRef(object) : guarded_view(items, object);
    const ptrdiff_t length =
        values ? length_of_values(items, values, object) : name_error("%s", items->argument);
    int status = length < 0 || cut_by_offsets(items, offsets, index, length) < 0
                     ? -1
                     : check_guard(&items->flat);
    if (status == 0 && items->flat.array &&
        (items->keeps_dtype || !items->given_dtype ||
         is_readable_as((PyArrayObject *)values, items->given_dtype))) {
        items->arrays = Py_BuildValue("[O]", values);
        status = items->arrays ? 0 : -1;
    } else if (status == 0) {
        status = collect_slices(items, values);
    }
    Py_XDECREF(values);
    return status;
}

/* ---- Arrow ---- */

static int read_from_column(Items *items, const Column *column, PyObject *offsets,
                            PyArrayObject *index)
{
    if (offsets ? cut_by_offsets(items, offsets, index, column->length) < 0
                : select_items(&items->selection, index, column->length, items->argument) < 0 ||
                      allocate_ranges(items) < 0) {
        return -1;
    }
    ColumnItems read = {items->selection.count, items->selection.numbers, items->ranges,
                        .dtype = items->given_dtype};
    const int status = (offsets ? read_row_ranges : read_rows)(column, &read);
    items->arrays = read.arrays;
    items->shapes = read.shapes;
    items->ndim = read.ndim;
    return status < 0 ? name_error("%s", items->argument) : 0;
}

static int collect_from_arrow(Items *items, PyObject *object, PyObject *offsets,
                              PyArrayObject *index)
{
    Column column;
    int status = open_column(&column, object);
    if (status < 0) {
        name_error("%s", items->argument);
    } else if (status > 0 && (offsets || column.depth > 0)) {
        status = read_from_column(items, &column, offsets, index);
    } else if (offsets) {
        /* Flat values of another type, such as times, are an array like any other. */
        status = collect_from_flat(items, object, offsets, index);
    } else {
        status =
            refuse(&python_reporter, ERROR_TYPE,
                   "%s has the Arrow format %s, which is no list of numbers or booleans; %s",
                   items->argument, column.format,
                   status > 0 ? "to cut flat values into items, pass offsets="
                   : strncmp(column.format, "'+s'", 4) == 0 ? "pass one column"
                                                            : "convert it to Python lists first");
    }
    close_column(&column);
    return status;
}

static int collect_by_kind(Items *items, PyObject *object, PyObject *offsets, PyArrayObject *index)
{
    if (!is_exact_list_or_tuple(object) && !PyArray_CheckExact(object)) {
        const bool is_tabular = is_table(object);
        if (is_tabular && !offsets) {
            return refuse_table(items, object);
        }
        if (!is_tabular && is_arrow_column(object)) {
            return collect_from_arrow(items, object, offsets, index);
        }
        if (!is_tabular && !type_has(object, "shape") && is_mapping(object)) {
            return refuse(&python_reporter, ERROR_TYPE,
                          "%s: a %s would give its keys; pass its values", items->argument,
                          Py_TYPE(object)->tp_name);
        }
    }
    return offsets ? collect_from_flat(items, object, offsets, index)
                   : collect_from_iterable(items, object, index);
}

int collect_items(Items *items, PyObject *object, PyObject *offsets, PyArrayObject *index)
{
    /* The code that yields the items could free the memory that the index views. */
    PyArrayObject *copy = index ? (PyArrayObject *)PyArray_NewCopy(index, NPY_CORDER) : NULL;
    const int status = index && !copy ? -1 : collect_by_kind(items, object, offsets, copy);
    Py_XDECREF(copy);
    return status;
}

int name_item(const Items *items, ptrdiff_t item)
{
    return name_error("item %zd of %s", (Py_ssize_t)selected_number(&items->selection, item),
                      items->argument);
}

void release_items(Items *items)
{
    Py_XDECREF(items->given_dtype);
    release_selection(&items->selection);
    Py_XDECREF(items->arrays);
    PyMem_Free(items->ranges);
    PyMem_Free(items->shapes);
    Py_XDECREF(items->flat.array);
    Py_XDECREF(items->dtype);
    Py_XDECREF(items->scalar);
    Py_XDECREF(items->tensors);
    PyMem_Free(items->layouts);
    PyMem_Free(items->guards);
}
