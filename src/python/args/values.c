/* Converts constant_values and end_values once, as NumPy would, into bytes for the kernels. */
#include "python/args/plain.h"
#include "python/runtime/request.h"

static const SideValue ZERO;

/* Converts the item for one side. `slot` numbers the sides: 2 * axis + side. */
typedef int Convert(Request *request, Side *side, int slot, PyObject *item);

static Side *side_at(Request *request, int slot)
{
    return &request->pad.axes[slot / 2].sides[slot % 2];
}

static char *storage(Request *request, Mode mode, int slot)
{
    return request->values[mode == MODE_LINEAR_RAMP][slot / 2][slot % 2].bytes;
}

/* An end value that is not in a table is a NumPy float64 or int64, and makes a float64 ramp. */
static bool convert_plainly(Request *request, Mode mode, PyObject *object)
{
    const Pad *pad = &request->pad;
    const bool is_ramp = mode == MODE_LINEAR_RAMP;
    PlainPairs pairs;
    if (!read_plain_pairs(&pairs, object, pad->ndim) ||
        (is_ramp ? pairs.is_table || pad->number > NUMBER_FLOAT64 : pad->is_swapped)) {
        return false;
    }
    const int distinct = pairs.is_table                                    ? 2 * pad->ndim
                         : pairs.items[0][BEFORE] == pairs.items[0][AFTER] ? 1
                                                                           : 2;
    for (int slot = 0; slot < distinct; slot++) {
        PyObject *item = pairs.items[slot / 2][slot % 2];
        if ((is_ramp && Py_IS_TYPE(item, &PyIntArrType_Type)) ||
            !store_plain_number(storage(request, mode, slot),
                                is_ramp ? NUMBER_FLOAT64 : pad->number, item)) {
            return false;
        }
    }
    for (int slot = 0; slot < 2 * pad->ndim; slot++) {
        Side *side = side_at(request, slot);
        if (side->mode == mode) {
            side->value = storage(request, mode, pairs.is_table ? slot : slot & (distinct - 1));
            side->precision = PRECISION_DOUBLE;
        }
    }
    return true;
}

/* Converts the item of each side in `mode`; but one value, or one pair, only once. */
static int convert_pairs(Request *request, Mode mode, const Pairs *pairs, Convert *convert)
{
    const Side *converted[2] = {NULL, NULL};
    for (int slot = 0; slot < 2 * request->pad.ndim; slot++) {
        Side *side = side_at(request, slot);
        if (side->mode != mode) {
            continue;
        }
        const Side **same = &converted[pairs->side_stride == 0 ? 0 : slot % 2];
        if (*same && !pairs->is_table) {
            side->value = (*same)->value;
            side->precision = (*same)->precision;
            continue;
        }
        PyObject *item = pairs_item(pairs, slot / 2, slot % 2);
        const int status = item ? convert(request, side, slot, item) : -1;
        Py_XDECREF(item);
        if (status < 0) {
            return -1;
        }
        *same = side;
    }
    return 0;
}

static int convert_through_numpy(Request *request, Mode mode, PyObject *object,
                                 const char *argument, Convert *convert)
{
    PyObject *given = object ? Py_NewRef(object) : PyLong_FromLong(0);
    Pairs pairs;
    int status =
        given ? read_pairs(request->call->state, &pairs, given, request->pad.ndim, argument) : -1;
    Py_XDECREF(given);
    if (status == 0) {
        status = convert_pairs(request, mode, &pairs, convert) < 0 ? name_error("%s", argument) : 0;
        Py_DECREF(pairs.array);
    }
    return status;
}

static void give_every_side(Request *request, Mode mode, const char *value, Precision precision)
{
    for (int i = 0; i < request->pad.ndim; i++) {
        for (Side *side = request->pad.axes[i].sides; side < request->pad.axes[i].sides + 2;
             side++) {
            if (side->mode == mode) {
                side->value = value;
                side->precision = precision;
            }
        }
    }
}

/* ---- Constants ---- */

/* NumPy would spread such an item over the border, rather than put it in each element. */
static bool is_spread(PyArray_Descr *dtype, PyObject *item)
{
    if (PyUnicode_Check(item) || PyBytes_Check(item) || PyArray_IsScalar(item, Generic) ||
        (PyTuple_Check(item) && PyDataType_HASFIELDS(dtype))) {
        return false;
    }
    return PySequence_Check(item);
}

static int convert_constant(Request *request, Side *side, int slot, PyObject *item)
{
    PyArray_Descr *dtype = request->dtype;
    if (is_spread(dtype, item)) {
        request->is_generic = true;
        return 0;
    }
    char *element = storage(request, MODE_CONSTANT, slot);
    memset(element, 0, sizeof(SideValue));
    if (owns_references(dtype) || request->pad.itemsize > (ptrdiff_t)sizeof(SideValue)) {
        if (!request->constants) {
            const npy_intp count = 2 * (npy_intp)request->pad.ndim;
            request->constants =
                (PyArrayObject *)PyArray_Zeros(1, &count, (PyArray_Descr *)Py_NewRef(dtype), 0);
            if (!request->constants) {
                return -1;
            }
        }
        dtype = PyArray_DESCR(request->constants); /* a StringDType is each array's own */
        element = PyArray_GETPTR1(request->constants, slot);
    }
    side->value = element;
    return PyArray_Pack(dtype, element, item);
}

int read_constants(Request *request, PyObject *object, const char *argument)
{
    const bool is_number = request->pad.number != NOT_A_NUMBER;
    if (is_number && !object) {
        give_every_side(request, MODE_CONSTANT, ZERO.bytes, PRECISION_DOUBLE);
        return 0;
    }
    if (is_number && convert_plainly(request, MODE_CONSTANT, object)) {
        return 0;
    }
    if (is_number && PyArray_IsScalar(object, Number) && request->pad.ndim > 0) {
        Side only = {.value = NULL};
        if (convert_constant(request, &only, 0, object) < 0) {
            return name_error("%s", argument);
        }
        give_every_side(request, MODE_CONSTANT, only.value, PRECISION_DOUBLE);
        return 0;
    }
    return convert_through_numpy(request, MODE_CONSTANT, object, argument, convert_constant);
}

/* ---- End values ---- */

/* What NumPy promotes the elements and an end value to; NOT_A_NUMBER if it is nothing usual. */
static int promote(const Request *request, PyObject *item, Number *promoted)
{
    const Number own = request->pad.number;
    *promoted = NOT_A_NUMBER;
    /* Python's own numbers take on the array's type. */
    if (PyLong_CheckExact(item) || PyBool_Check(item) || PyFloat_CheckExact(item) ||
        (PyComplex_CheckExact(item) && is_complex(own))) {
        *promoted = own;
    } else if (PyArray_IsScalar(item, Generic)) {
        PyArray_Descr *dtype = PyArray_DescrFromScalar(item);
        if (!dtype) {
            return -1;
        }
        PyArray_Descr *common = number_of(dtype) == NOT_A_NUMBER
                                    ? (PyArray_Descr *)Py_NewRef(dtype)
                                    : PyArray_PromoteTypes(request->dtype, dtype);
        Py_DECREF(dtype);
        if (!common) {
            return -1;
        }
        *promoted = number_of(common);
        Py_DECREF(common);
    }
    return 0;
}

static int convert_end_value(Request *request, Side *side, int slot, PyObject *item)
{
    static const int TYPES[2][PRECISION_COUNT] = {
        {NPY_HALF, NPY_FLOAT, NPY_DOUBLE, NPY_LONGDOUBLE},
        {NPY_NOTYPE, NPY_CFLOAT, NPY_CDOUBLE, NPY_CLONGDOUBLE},
    };
    Number promoted = NOT_A_NUMBER;
    if (!request->is_generic && promote(request, item, &promoted) < 0) {
        return -1;
    }
    if (promoted == NOT_A_NUMBER || is_complex(promoted) != is_complex(request->pad.number)) {
        request->is_generic = true;
        return 0;
    }
    char *element = storage(request, MODE_LINEAR_RAMP, slot);
    side->value = element;
    side->precision = precision_of(promoted);
    PyArray_Descr *dtype = PyArray_DescrFromType(TYPES[is_complex(promoted)][side->precision]);
    const int status = PyArray_Pack(dtype, element, item);
    Py_DECREF(dtype);
    return status;
}

int read_end_values(Request *request, PyObject *object)
{
    if (!object) {
        const Precision own = precision_of(request->pad.number);
        give_every_side(request, MODE_LINEAR_RAMP, ZERO.bytes,
                        own == PRECISION_EXTENDED ? own : PRECISION_DOUBLE);
        return 0;
    }
    if (convert_plainly(request, MODE_LINEAR_RAMP, object)) {
        return 0;
    }
    return convert_through_numpy(request, MODE_LINEAR_RAMP, object, "end_values",
                                 convert_end_value);
}
