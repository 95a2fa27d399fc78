#include "python/args/plain.h"

#include <float.h>
#include <math.h>

Number number_of(PyArray_Descr *dtype)
{
    switch (dtype->type_num) {
    case NPY_BOOL:
        return NUMBER_BOOL;
    case NPY_BYTE:
        return NUMBER_INT8;
    case NPY_UBYTE:
        return NUMBER_UINT8;
    case NPY_SHORT:
        return NUMBER_INT16;
    case NPY_USHORT:
        return NUMBER_UINT16;
    case NPY_INT:
    case NPY_LONG:
    case NPY_LONGLONG:
        return PyDataType_ELSIZE(dtype) == 4 ? NUMBER_INT32 : NUMBER_INT64;
    case NPY_UINT:
    case NPY_ULONG:
    case NPY_ULONGLONG:
        return PyDataType_ELSIZE(dtype) == 4 ? NUMBER_UINT32 : NUMBER_UINT64;
    case NPY_HALF:
        return NUMBER_FLOAT16;
    case NPY_FLOAT:
        return NUMBER_FLOAT32;
    case NPY_DOUBLE:
        return NUMBER_FLOAT64;
    case NPY_LONGDOUBLE: /* only a double, on some platforms */
        return PyDataType_ELSIZE(dtype) == 8 ? NUMBER_FLOAT64 : NUMBER_LONGDOUBLE;
    case NPY_CFLOAT:
        return NUMBER_COMPLEX64;
    case NPY_CDOUBLE:
        return NUMBER_COMPLEX128;
    case NPY_CLONGDOUBLE:
        return PyDataType_ELSIZE(dtype) == 16 ? NUMBER_COMPLEX128 : NUMBER_CLONGDOUBLE;
    default:
        return NOT_A_NUMBER;
    }
}

/* Integers this small survive being promoted to float64 by a float beside them. */
#define LARGEST_PLAIN_INTEGER 0x1p53

static bool read_plain_real(PyObject *object, double *value)
{
    if (PyFloat_CheckExact(object) || Py_IS_TYPE(object, &PyDoubleArrType_Type)) {
        *value = PyFloat_AS_DOUBLE(object);
        return true;
    }
    ptrdiff_t integer;
    if (!read_plain_integer(object, &integer)) {
        return false;
    }
    *value = (double)integer;
    return fabs(*value) < LARGEST_PLAIN_INTEGER;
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

bool store_plain_number(char *element, Number number, PyObject *object)
{
    double value;
    if (!read_plain_real(object, &value)) {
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
        STORE_IF_BETWEEN(int64_t, -LARGEST_PLAIN_INTEGER, LARGEST_PLAIN_INTEGER);
    case NUMBER_UINT64:
        STORE_IF_BETWEEN(uint64_t, 0, LARGEST_PLAIN_INTEGER);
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
    if (!is_plain_sequence(object) || Py_SIZE(object) != 2) {
        return false;
    }
    row[BEFORE] = PySequence_Fast_GET_ITEM(object, 0);
    row[AFTER] = PySequence_Fast_GET_ITEM(object, 1);
    return true;
}

bool read_plain_pairs(PlainPairs *pairs, PyObject *object, int ndim)
{
    pairs->is_table = false;
    if (!is_plain_sequence(object)) {
        pairs->items[0][BEFORE] = pairs->items[0][AFTER] = object;
        return true;
    }
    const Py_ssize_t rows = Py_SIZE(object);
    if (rows == 0) {
        return false;
    }
    PyObject **items = PySequence_Fast_ITEMS(object);
    if (!is_plain_sequence(items[0])) {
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
