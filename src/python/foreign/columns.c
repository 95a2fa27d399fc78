/* Arrow does not say how large a buffer is, so a length has to be believed. All else is checked.

   Level 0 of a chunk is the chunk itself, level 1 its child array, and so on down to the values. */
#include "python/foreign/columns.h"

#include "python/runtime/arrays.h"

#include <math.h>

/* An array's buffers. CONTENTS holds the values, or the lists' offsets. */
enum { VALIDITY, CONTENTS, SIZES };

/* No position up to this overflows when it is counted in bytes. */
static const int64_t MOST_POSITIONS = PTRDIFF_MAX / 32;

/* ---- The schema ---- */

/* Metadata is a count, and then each key and each value after its length. */
static bool is_extension(const char *metadata)
{
    static const char KEY[] = "ARROW:extension:name";
    int32_t count = 0;
    if (metadata) {
        memcpy(&count, metadata, sizeof count);
        metadata += sizeof count;
    }
    for (int64_t i = 0; i < 2 * (int64_t)count; i++) {
        int32_t length;
        memcpy(&length, metadata, sizeof length);
        metadata += sizeof length;
        if (length < 0 || (i % 2 == 0 && length == sizeof KEY - 1 &&
                           memcmp(metadata, KEY, sizeof KEY - 1) == 0)) {
            return true;
        }
        metadata += length;
    }
    return false;
}

/* The format of a dictionary or of an extension type tells only how it is stored. */
static bool is_plain(const ArrowSchema *schema)
{
    return schema && schema->format && !schema->dictionary && !is_extension(schema->metadata);
}

static bool read_list_format(ListType *type, const char *format)
{
    static const char *const FORMATS[] = {"+l", "+L", "+vl", "+vL"};
    for (int i = 0; i < 4; i++) {
        if (strcmp(format, FORMATS[i]) == 0) {
            *type = (ListType){i < 2 ? LIST_OFFSETS : LIST_VIEW, i % 2 == 0 ? 4 : 8, 0};
            return true;
        }
    }
    if (strncmp(format, "+w:", 3) != 0) {
        return false;
    }
    char *end;
    const long long length = strtoll(format + 3, &end, 10);
    *type = (ListType){LIST_FIXED, 0, (ptrdiff_t)length};
    return end > format + 3 && *end == '\0' && length >= 0 && length <= INT32_MAX;
}

static const ArrowSchema *only_child(const ArrowSchema *schema)
{
    return schema->n_children == 1 && schema->children ? schema->children[0] : NULL;
}

/* Values of the type null become float64, as an empty Python list does. */
static bool read_schema(Column *column, const ArrowSchema *schema)
{
    static const char FORMATS[] = "bcCsSiIlLefgn";
    static const int TYPES[] = {NPY_BOOL,  NPY_INT8,   NPY_UINT8, NPY_INT16,  NPY_UINT16,
                                NPY_INT32, NPY_UINT32, NPY_INT64, NPY_UINT64, NPY_HALF,
                                NPY_FLOAT, NPY_DOUBLE, NPY_DOUBLE};
    for (column->depth = 0; is_plain(schema) && column->depth < MAX_AXES - 1 &&
                            read_list_format(&column->lists[column->depth], schema->format);
         column->depth++) {
        schema = only_child(schema);
    }
    const char *found = is_plain(schema) && schema->n_children == 0 && strlen(schema->format) == 1
                            ? strchr(FORMATS, *schema->format)
                            : NULL;
    column->value_type = found ? TYPES[found - FORMATS] : NPY_NOTYPE;
    column->is_all_null = found && *found == 'n';
    return found != NULL;
}

static void name_format(Column *column, const ArrowSchema *schema)
{
    size_t used = 0;
    for (; schema && used < sizeof column->format; schema = only_child(schema)) {
        const char *kind = schema->dictionary               ? "dictionary "
                           : is_extension(schema->metadata) ? "extension "
                                                            : "";
        used += (size_t)PyOS_snprintf(column->format + used, sizeof column->format - used,
                                      "%s%s'%.20s'", used > 0 ? " of " : "", kind,
                                      schema->format ? schema->format : "");
    }
}

/* ---- The chunks ---- */

static bool has_sound_extent(const ArrowArray *array)
{
    return array && array->length >= 0 && array->length <= MOST_POSITIONS && array->offset >= 0 &&
           array->offset <= MOST_POSITIONS;
}

static bool is_well_formed(const ArrowArray *array, int buffers, int children)
{
    bool is_sound = has_sound_extent(array) && array->n_buffers == buffers && array->buffers &&
                    (array->null_count <= 0 || array->buffers[VALIDITY]) &&
                    array->n_children == children && (children == 0 || array->children);
    for (int i = CONTENTS; is_sound && i < buffers; i++) {
        is_sound = array->length == 0 || array->buffers[i];
    }
    return is_sound;
}

static bool is_chunk_well_formed(const Column *column, const ArrowArray *array)
{
    static const int BUFFERS[] = {[LIST_OFFSETS] = 2, [LIST_VIEW] = 3, [LIST_FIXED] = 1};
    for (int level = 0; level < column->depth; level++, array = array->children[0]) {
        if (!is_well_formed(array, BUFFERS[column->lists[level].kind], 1)) {
            return false;
        }
    }
    return column->is_all_null ? has_sound_extent(array) : is_well_formed(array, 2, 0);
}

static int add_chunk(Column *column, const ArrowArray *array, PyObject *owner)
{
    if (!is_chunk_well_formed(column, array) || array->length > MOST_POSITIONS - column->length) {
        return refuse(&python_reporter, ERROR_VALUE,
                      "the Arrow array that begins at row %td is malformed", column->length);
    }
    const Py_ssize_t count = PyList_GET_SIZE(column->owners);
    if ((count & (count - 1)) == 0) {
        ColumnChunk *chunks =
            PyMem_Realloc(column->chunks, (size_t)larger(2 * count, 1) * sizeof *chunks);
        if (!chunks) {
            PyErr_NoMemory();
            return -1;
        }
        column->chunks = chunks;
    }
    column->chunks[count] = (ColumnChunk){array, column->length};
    column->length += array->length;
    return PyList_Append(column->owners, owner);
}

static int take_chunks(Column *column, ArrowExport *export)
{
    column->owners = PyList_New(0);
    int status = column->owners ? 0 : -1;
    while (status == 0) {
        const ArrowArray *array;
        PyObject *owner = PyErr_CheckSignals() < 0 ? NULL : next_chunk(export, &array);
        if (!owner) {
            return PyErr_Occurred() ? -1 : 0;
        }
        status = array->length == 0 ? 0 : add_chunk(column, array, owner);
        Py_DECREF(owner);
    }
    return status;
}

/* pandas and xarray export any array, by a copy with guessed types in which NaN has become null. So
   an object with a dtype of NumPy's is no column, and nor is a Series without an ArrowDtype. */
bool is_arrow_column(PyObject *object)
{
    if (is_exact_list_or_tuple(object) || PyArray_Check(object)) {
        return false;
    }
    PyObject *dtype = type_has(object, "dtype") ? PyObject_GetAttrString(object, "dtype") : NULL;
    PyErr_Clear();
    const bool is_arrow = !(dtype && PyArray_DescrCheck(dtype)) &&
                          (dtype && PyObject_HasAttrString(dtype, "pyarrow_dtype")
                               ? offers_arrow(object) || type_has(object, "array") ||
                                     type_has(object, "__arrow_array__")
                               : offers_arrow(object) && !type_has(object, "iloc"));
    Py_XDECREF(dtype);
    return is_arrow;
}

/* The arrays of pandas, and before version 3 its Series, export only by way of pyarrow. */
static PyObject *exporter_of(PyObject *object)
{
    if (offers_arrow(object)) {
        return Py_NewRef(object);
    }
    PyObject *array =
        type_has(object, "array") ? PyObject_GetAttrString(object, "array") : Py_NewRef(object);
    PyObject *exporter = array ? PyObject_CallMethod(array, "__arrow_array__", NULL) : NULL;
    Py_XDECREF(array);
    return exporter;
}

int open_column(Column *column, PyObject *object)
{
    column->length = 0;
    column->chunks = NULL;
    column->owners = NULL;
    PyObject *exporter = exporter_of(object);
    if (!exporter) {
        return -1;
    }
    ArrowExport export;
    int outcome = open_export(&export, exporter);
    Py_DECREF(exporter);
    if (outcome == 0) {
        name_format(column, &export.schema);
    }
    if (outcome == 0 && read_schema(column, &export.schema)) {
        outcome = take_chunks(column, &export) < 0 ? -1 : 1;
    }
    close_export(&export);
    return outcome;
}

void close_column(Column *column)
{
    Py_XDECREF(column->owners);
    PyMem_Free(column->chunks);
}

static ptrdiff_t chunk_of_row(const Column *column, ptrdiff_t row)
{
    Span found = {0, PyList_GET_SIZE(column->owners)};
    while (span_length(found) > 1) {
        const ptrdiff_t middle = found.start + span_length(found) / 2;
        *(row < column->chunks[middle].first_row ? &found.stop : &found.start) = middle;
    }
    return found.start;
}

/* ---- Lists ---- */

/* Stands for the row in an error about a column that is read whole. */
static const ptrdiff_t NO_ROW = -1;

typedef struct {
    char text[32];
} RowName;

static COLD RowName name_row(ptrdiff_t row)
{
    RowName name = {"it"};
    if (row != NO_ROW) {
        PyOS_snprintf(name.text, sizeof name.text, "row %zd", (Py_ssize_t)row);
    }
    return name;
}

static bool bit_at(const uint8_t *bits, ptrdiff_t index)
{
    return bits[index >> 3] >> (index & 7) & 1;
}

/* NULL if nothing in the array is null. */
static const uint8_t *validity_of(const ArrowArray *array)
{
    return array->null_count == 0 ? NULL : array->buffers[VALIDITY];
}

static ALWAYS_INLINE ptrdiff_t offset_at(const char *offsets, int bytes, ptrdiff_t index)
{
    if (bytes == 4) {
        int32_t offset;
        memcpy(&offset, offsets + index * 4, sizeof offset);
        return offset;
    }
    int64_t offset;
    memcpy(&offset, offsets + index * 8, sizeof offset);
    return (ptrdiff_t)offset;
}

/* What find_list reads of an array of lists, copied so that a loop can keep it in registers. */
typedef struct {
    ListType type;
    const uint8_t *validity;
    const char *offsets, *sizes;
    ptrdiff_t first, child_length;
} ListReader;

static ALWAYS_INLINE ListReader reader_of(ListType type, const ArrowArray *lists)
{
    const bool has_offsets = type.kind != LIST_FIXED;
    const bool has_sizes = has_offsets && type.kind != LIST_OFFSETS;
    return (ListReader){type,
                        validity_of(lists),
                        has_offsets ? lists->buffers[CONTENTS] : NULL,
                        has_sizes ? lists->buffers[SIZES] : NULL,
                        lists->offset,
                        lists->children[0]->length};
}

/* Sets `list` to the range of the child array that one list holds. A null list is empty. `row` is
   for the error message. */
static ALWAYS_INLINE int find_list(const ListReader *reader, ptrdiff_t index, ptrdiff_t row,
                                   Span *list)
{
    const ListType type = reader->type;
    index += reader->first;
    if (reader->validity && !bit_at(reader->validity, index)) {
        *list = (Span){0, 0};
        return 0;
    }
    if (type.kind == LIST_FIXED) {
        *list = (Span){saturating_product(index, type.fixed_length),
                       saturating_product(index + 1, type.fixed_length)};
    } else if (type.kind == LIST_OFFSETS) {
        *list = (Span){offset_at(reader->offsets, type.offset_bytes, index),
                       offset_at(reader->offsets, type.offset_bytes, index + 1)};
    } else {
        list->start = offset_at(reader->offsets, type.offset_bytes, index);
        if (add_overflows(list->start, offset_at(reader->sizes, type.offset_bytes, index),
                          &list->stop)) {
            list->stop = PTRDIFF_MAX;
        }
    }
    if (list->start < 0 || list->stop < list->start || list->stop > reader->child_length) {
        return refuse(&python_reporter, ERROR_VALUE,
                      "%s has the offsets %td and %td, which must not fall or leave the %td "
                      "values",
                      name_row(row).text, list->start, list->stop, reader->child_length);
    }
    return 0;
}

/* Sets a range of level 1 for each of these rows of one chunk. */
static ALWAYS_INLINE int find_lists_of_type(ListType type, const Column *column, ptrdiff_t chunk,
                                            Span rows, ItemRange *ranges)
{
    const ListReader reader = reader_of(type, column->chunks[chunk].array);
    const ptrdiff_t first_row = column->chunks[chunk].first_row;
    for (ptrdiff_t row = rows.start; row < rows.stop; row++) {
        Span list;
        if (find_list(&reader, row - first_row, row, &list) < 0) {
            return -1;
        }
        *ranges++ = (ItemRange){chunk, list.start, span_length(list)};
    }
    return 0;
}

/* The two commonest types of list get loops of their own. */
static int find_lists(const Column *column, ptrdiff_t chunk, Span rows, ItemRange *ranges)
{
    const ListType type = column->lists[0];
    if (type.kind != LIST_OFFSETS) {
        return find_lists_of_type(type, column, chunk, rows, ranges);
    }
    return type.offset_bytes == 4
               ? find_lists_of_type((ListType){LIST_OFFSETS, 4, 0}, column, chunk, rows, ranges)
               : find_lists_of_type((ListType){LIST_OFFSETS, 8, 0}, column, chunk, rows, ranges);
}

/* ---- Values that NumPy can view in place ---- */

static const ArrowArray *level_of(const Column *column, ptrdiff_t chunk, int level)
{
    const ArrowArray *array = column->chunks[chunk].array;
    while (level-- > 0) {
        array = array->children[0];
    }
    return array;
}

/* Whether a level of a chunk is a plain array: numbers, in lists of fixed sizes, with no null. */
static bool is_viewable(const Column *column, ptrdiff_t chunk, int level)
{
    const ArrowArray *array = level_of(column, chunk, level);
    for (; level < column->depth; level++, array = array->children[0]) {
        const ListType type = column->lists[level];
        if (type.kind != LIST_FIXED || validity_of(array) ||
            saturating_product(array->offset + array->length, type.fixed_length) >
                array->children[0]->length) {
            return false;
        }
    }
    return column->value_type != NPY_BOOL && !column->is_all_null && !validity_of(array);
}

/* The view keeps the chunk alive. */
static PyObject *view_level(const Column *column, ptrdiff_t chunk, int level)
{
    const ArrowArray *array = level_of(column, chunk, level);
    npy_intp shape[MAX_AXES] = {array->length};
    int ndim = 1;
    ptrdiff_t first = array->offset;
    for (; level < column->depth; level++) {
        array = array->children[0];
        shape[ndim++] = column->lists[level].fixed_length;
        first = first * column->lists[level].fixed_length + array->offset;
    }
    if (array->length == 0) {
        return PyArray_SimpleNew(ndim, shape, column->value_type);
    }
    PyArray_Descr *dtype = PyArray_DescrFromType(column->value_type);
    char *data = (char *)array->buffers[CONTENTS] + first * PyDataType_ELSIZE(dtype);
    PyObject *view = PyArray_NewFromDescr(&PyArray_Type, dtype, ndim, shape, NULL, data, 0, NULL);
    PyObject *owner = PyList_GET_ITEM(column->owners, chunk);
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(owner)) < 0) {
        Py_CLEAR(view);
    }
    return view;
}

/* ---- Values that have to be copied ---- */

enum { UNKNOWN_LENGTH = -1 };

/* Goes through the values of the items twice: to learn their shapes, and then to copy them. */
typedef struct {
    const Column *column;
    PyArray_Descr *dtype;  /* that the values will have */
    ptrdiff_t row;         /* of the current item, for messages */
    ptrdiff_t *lengths;    /* of the current item's lists, by level */
    ptrdiff_t position;    /* how many values have been passed */
    PyArrayObject *values; /* NULL on the first pass */
    PyArrayObject *nulls;  /* true for each null value; NULL until one is met */
} ValueCopy;

static int note_null(ValueCopy *copy, ptrdiff_t position)
{
    if (!PyDataType_ISFLOAT(copy->dtype) && !PyDataType_ISCOMPLEX(copy->dtype)) {
        PyErr_Format(PyExc_ValueError,
                     "%s has a null value, which %S cannot hold; fill or drop it first, or "
                     "pass a floating dtype= to get NaN",
                     name_row(copy->row).text, copy->dtype);
        return -1;
    }
    if (!copy->nulls) {
        copy->nulls = (PyArrayObject *)PyArray_ZEROS(1, PyArray_DIMS(copy->values), NPY_BOOL, 0);
        if (!copy->nulls) {
            return -1;
        }
    }
    PyArray_BYTES(copy->nulls)[position] = true;
    /* Any bytes may lie under a null, and their cast could warn. */
    memset(PyArray_GETPTR1(copy->values, position), 0, (size_t)PyArray_ITEMSIZE(copy->values));
    return 0;
}

static int copy_values(ValueCopy *copy, const ArrowArray *array, Span span)
{
    const ptrdiff_t position = copy->position;
    const ptrdiff_t count = span_length(span);
    copy->position = smaller(position + count, MOST_POSITIONS);
    if (!copy->values || count == 0) {
        return 0;
    }
    const bool is_all_null = copy->column->is_all_null;
    const ptrdiff_t first = array->offset + span.start;
    const ptrdiff_t size = PyArray_ITEMSIZE(copy->values);
    char *to = PyArray_GETPTR1(copy->values, position);
    if (copy->column->value_type == NPY_BOOL) {
        const uint8_t *bits = array->buffers[CONTENTS];
        for (ptrdiff_t i = 0; i < count; i++) {
            to[i] = (char)bit_at(bits, first + i);
        }
    } else if (!is_all_null) {
        memcpy(to, (const char *)array->buffers[CONTENTS] + first * size, (size_t)(count * size));
    }
    const uint8_t *validity = is_all_null ? NULL : validity_of(array);
    for (ptrdiff_t i = 0; (is_all_null || validity) && i < count; i++) {
        if ((is_all_null || !bit_at(validity, first + i)) && note_null(copy, position + i) < 0) {
            return -1;
        }
    }
    return 0;
}

/* Goes through all the values below a range of `array`, which is at this level of its chunk. */
static int copy_level(ValueCopy *copy, const ArrowArray *array, int level, Span span)
{
    if (level == copy->column->depth) {
        return copy_values(copy, array, span);
    }
    const ListReader reader = reader_of(copy->column->lists[level], array);
    ptrdiff_t *length = &copy->lengths[level];
    for (ptrdiff_t i = span.start; i < span.stop; i++) {
        Span list;
        if (((i + 1) % ITEMS_BETWEEN_POLLS == 0 && PyErr_CheckSignals() < 0) ||
            find_list(&reader, i, copy->row, &list) < 0) {
            return -1;
        }
        *length = *length == UNKNOWN_LENGTH ? span_length(list) : *length;
        if (span_length(list) != *length) {
            return refuse(&python_reporter, ERROR_VALUE,
                          "%s is no rectangular array: it holds lists of the lengths %td and "
                          "%td; stack the inner lists first, and then group them with offsets=",
                          name_row(copy->row).text, *length, span_length(list));
        }
        if (copy_level(copy, array->children[0], level + 1, list) < 0) {
            return -1;
        }
    }
    return 0;
}

/* A range of level 0 counts the column's rows, and may span several chunks. */
static int copy_item(ValueCopy *copy, int level, ItemRange range)
{
    const Column *column = copy->column;
    const Span span = {range.start, range.start + range.length};
    if (level > 0) {
        return copy_level(copy, level_of(column, range.array, level), level, span);
    }
    for (ptrdiff_t row = span.start; row < span.stop;) {
        const ColumnChunk chunk = column->chunks[chunk_of_row(column, row)];
        const ptrdiff_t stop = smaller(span.stop, chunk.first_row + chunk.array->length);
        const Span part = {row - chunk.first_row, stop - chunk.first_row};
        if (copy_level(copy, chunk.array, 0, part) < 0) {
            return -1;
        }
        row = stop;
    }
    return 0;
}

/* One pass over the items. The second moves each range to the item's place in the copy. */
static int copy_items(ValueCopy *copy, ColumnItems *items, int level)
{
    const Column *column = copy->column;
    ptrdiff_t lengths[MAX_AXES];
    copy->lengths = lengths;
    copy->position = 0;
    int status = 0;
    for (ptrdiff_t i = 0; i < items->count && status == 0; i++) {
        const ItemRange range = items->ranges[i];
        if (copy->values) {
            items->ranges[i] = (ItemRange){0, copy->position, range.length};
        }
        for (int inner = level; inner < column->depth; inner++) {
            const ListType type = column->lists[inner];
            lengths[inner] = type.kind == LIST_FIXED ? type.fixed_length : UNKNOWN_LENGTH;
        }
        copy->row = items->numbers ? items->numbers[i] : i;
        status = (i + 1) % ITEMS_BETWEEN_POLLS == 0 && PyErr_CheckSignals() < 0
                     ? -1
                     : copy_item(copy, level, range);
        for (int axis = 0; items->shapes && axis < items->ndim; axis++) {
            items->shapes[i * items->ndim + axis] =
                axis == 0 ? range.length : lengths[level + axis - 1];
        }
    }
    copy->lengths = NULL;
    return status;
}

/* An empty item has no inner list to show their length, so it takes the length from another item.
 */
static void complete_shapes(const ColumnItems *items)
{
    for (int axis = 1; items->shapes && axis < items->ndim; axis++) {
        ptrdiff_t *lengths = items->shapes + axis;
        ptrdiff_t known = UNKNOWN_LENGTH;
        for (ptrdiff_t i = 0; i < items->count && known == UNKNOWN_LENGTH; i++) {
            known = lengths[i * items->ndim];
        }
        for (ptrdiff_t i = 0; i < items->count; i++, lengths += items->ndim) {
            *lengths = *lengths == UNKNOWN_LENGTH ? larger(known, 0) : *lengths;
        }
    }
}

/* The values in the floating dtype that was asked for, with NaN in place of each null. */
static PyObject *with_nans(const ValueCopy *copy)
{
    PyObject *floats = PyArray_FromArray(copy->values, (PyArray_Descr *)Py_NewRef(copy->dtype),
                                         NPY_ARRAY_FORCECAST);
    PyObject *nan = floats ? PyFloat_FromDouble(NAN) : NULL;
    if (!nan || PyObject_SetItem(floats, (PyObject *)copy->nulls, nan) < 0) {
        Py_CLEAR(floats);
    }
    Py_XDECREF(nan);
    return floats;
}

/* Copies the items' values into one flat array. */
static PyObject *copy_of_items(const Column *column, ColumnItems *items, int level)
{
    if (items->ndim > 1) {
        items->shapes = PyMem_Calloc((size_t)items->count, (size_t)items->ndim * sizeof(ptrdiff_t));
        if (!items->shapes) {
            return PyErr_NoMemory();
        }
    }
    PyArray_Descr *own = PyArray_DescrFromType(column->value_type);
    ValueCopy copy = {column, .dtype = items->dtype ? items->dtype : own};
    PyObject *values = NULL;
    if (copy_items(&copy, items, level) == 0) {
        copy.values = new_array(own, 1, (npy_intp[]){copy.position}, false);
    }
    if (copy.values && copy_items(&copy, items, level) == 0) {
        complete_shapes(items);
        values = copy.nulls ? with_nans(&copy) : Py_NewRef(copy.values);
    }
    Py_DECREF(own);
    Py_XDECREF(copy.values);
    Py_XDECREF(copy.nulls);
    return values;
}

/* ---- Items ---- */

/* The items are ranges of this level. NumPy would cast all of a view, and not only the items, so
   there are views only if the kernels do the cast. */
static int read_level(const Column *column, ColumnItems *items, int level)
{
    const ptrdiff_t chunks = PyList_GET_SIZE(column->owners);
    bool is_viewed = (level > 0 ? chunks > 0 : chunks == 1) &&
                     (!items->dtype || number_of(items->dtype) != NOT_A_NUMBER);
    for (ptrdiff_t chunk = 0; chunk < chunks && is_viewed; chunk++) {
        is_viewed = is_viewable(column, chunk, level);
    }
    items->ndim = column->depth - level + 1;
    items->arrays = PyList_New(0);
    int status = items->arrays ? 0 : -1;
    for (ptrdiff_t i = 0; i < (is_viewed ? chunks : 1) && status == 0; i++) {
        PyObject *array =
            is_viewed ? view_level(column, i, level) : copy_of_items(column, items, level);
        status = array ? PyList_Append(items->arrays, array) : -1;
        Py_XDECREF(array);
    }
    return status;
}

int read_rows(const Column *column, ColumnItems *items)
{
    for (ptrdiff_t i = 0; i < items->count;) {
        /* Picked rows are found one at a time, and all the rows one chunk at a time. */
        const ptrdiff_t row = items->numbers ? items->numbers[i] : i;
        const ptrdiff_t chunk = chunk_of_row(column, row);
        const ptrdiff_t count = items->numbers ? 1 : column->chunks[chunk].array->length;
        if (find_lists(column, chunk, (Span){row, row + count}, items->ranges + i) < 0) {
            return -1;
        }
        i += count;
    }
    return read_level(column, items, 1);
}

int read_row_ranges(const Column *column, ColumnItems *items)
{
    return read_level(column, items, 0);
}

PyArrayObject *read_whole_column(const Column *column, PyArray_Descr *dtype)
{
    ColumnItems whole = {1, &NO_ROW, .ranges = &(ItemRange){0, 0, column->length}, .dtype = dtype};
    PyObject *array = NULL;
    if (read_row_ranges(column, &whole) == 0) {
        PyObject *values = PyList_GET_ITEM(whole.arrays, 0);
        array = whole.shapes
                    ? PyArray_Newshape((PyArrayObject *)values,
                                       &(PyArray_Dims){whole.shapes, whole.ndim}, NPY_CORDER)
                    : Py_NewRef(values);
    }
    Py_XDECREF(whole.arrays);
    PyMem_Free(whole.shapes);
    return (PyArrayObject *)array;
}
