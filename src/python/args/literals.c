#include "python/args/literals.h"

#include <float.h>
#include <math.h>

/* Integers this small survive being promoted to float64 by a float beside them. */
#define LARGEST_LITERAL_INTEGER 0x1p53

static bool read_literal_real(PyObject *object, double *value)
{
    if (PyFloat_CheckExact(object) || Py_IS_TYPE(object, &PyDoubleArrType_Type)) {
        *value = PyFloat_AS_DOUBLE(object);
        return true;
    }
    ptrdiff_t integer;
    if (!read_literal_integer(object, &integer)) {
        return false;
    }
    *value = (double)integer;
    return fabs(*value) < LARGEST_LITERAL_INTEGER;
}

#define STORE_IF(Type, fits)                                                                       \
    if (fits) {                                                                                    \
        const Type narrowed = (Type)value;                                                         \
        memcpy(element, &narrowed, sizeof narrowed);                                               \
        return true;                                                                               \
    }                                                                                              \
    return false

#define STORE_IF_BETWEEN(Type, low, high)                                                          \
    STORE_IF(Type, isgreaterequal(value, (double)(low)) && value <= (high))

bool store_literal_number(char *element, Number number, PyObject *object)
{
    double value;
    if (!read_literal_real(object, &value)) {
        return false;
    }
    switch (number) {
    case NUMBER_BOOL:
        *element = (char)(value != 0);
        return true;
    case NUMBER_INT8:
        STORE_IF_BETWEEN(int8_t, INT8_MIN, INT8_MAX);
    case NUMBER_UINT8:
        STORE_IF_BETWEEN(uint8_t, 0, UINT8_MAX);
    case NUMBER_INT16:
        STORE_IF_BETWEEN(int16_t, INT16_MIN, INT16_MAX);
    case NUMBER_UINT16:
        STORE_IF_BETWEEN(uint16_t, 0, UINT16_MAX);
    case NUMBER_INT32:
        STORE_IF_BETWEEN(int32_t, INT32_MIN, INT32_MAX);
    case NUMBER_UINT32:
        STORE_IF_BETWEEN(uint32_t, 0, UINT32_MAX);
    case NUMBER_INT64:
        STORE_IF_BETWEEN(int64_t, -LARGEST_LITERAL_INTEGER, LARGEST_LITERAL_INTEGER);
    case NUMBER_UINT64:
        STORE_IF_BETWEEN(uint64_t, 0, LARGEST_LITERAL_INTEGER);
    case NUMBER_FLOAT32:
        STORE_IF(float, !isfinite(value) || value == 0 ||
                            (fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX));
    case NUMBER_FLOAT64:
        memcpy(element, &value, sizeof value);
        return true;
    default:
        return false;
    }
}

static bool read_row(PyObject *row[2], PyObject *object)
{
    if (!is_literal_sequence(object) || Py_SIZE(object) != 2) {
        return false;
    }
    row[BEFORE] = PySequence_Fast_GET_ITEM(object, 0);
    row[AFTER] = PySequence_Fast_GET_ITEM(object, 1);
    return true;
}

bool read_literal_pairs(LiteralPairs *pairs, PyObject *object, int ndim)
{
    pairs->is_table = false;
    if (!is_literal_sequence(object)) {
        pairs->items[0][BEFORE] = pairs->items[0][AFTER] = object;
        return true;
    }
    const Py_ssize_t rows = Py_SIZE(object);
    if (rows == 0) {
        return false;
    }
    PyObject **items = PySequence_Fast_ITEMS(object);
    if (!is_literal_sequence(items[0])) {
        pairs->items[0][BEFORE] = items[0];
        pairs->items[0][AFTER] = items[rows - 1];
        return rows <= 2;
    }
    if (rows != 1 && rows != ndim) {
        return false;
    }
    pairs->is_table = rows > 1;
    for (Py_ssize_t i = 0; i < rows; i++) {
        if (!read_row(pairs->items[i], items[i])) {
            return false;
        }
    }
    return true;
}
