#include "python/fusion/operators.h"

#include "python/args/objects.h"
#include "python/fusion/handover.h"
#include "python/fusion/operations.h"

#include <frameobject.h>
#include <opcode.h>

static bool is_temporary(PyObject *operand)
{
#if PY_VERSION_HEX >= 0x030E0000
    return PyUnstable_Object_IsUniqueReferencedTemporary(operand);
#else
    return Py_REFCNT(operand) == 1;
#endif
}

/* The instruction that the interpreter is running, or -1. */
static int running_opcode(void)
{
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame) {
        return -1;
    }
    PyCodeObject *code = PyFrame_GetCode(frame);
    PyObject *bytecode = PyCode_GetCode(code);
    const int offset = PyFrame_GetLasti(frame);
    const int opcode = bytecode && offset >= 0 ? (uint8_t)PyBytes_AS_STRING(bytecode)[offset] : -1;
    PyErr_Clear();
    Py_XDECREF(bytecode);
    Py_DECREF(code);
    return opcode;
}

/* Whether the running operator or assignment is the interpreter's own, and not that of compiled
   code which it has called. */
static bool is_interpreted(void)
{
    const int opcode = running_opcode();
#ifdef STORE_SLICE
    if (opcode == STORE_SLICE) {
        return true;
    }
#endif
    return opcode == BINARY_OP || opcode == STORE_SUBSCR;
}

/* `operand`, if it is a temporary that the interpreter drops after this operator; else NULL. An
   argument that only such a temporary still reads can be overwritten with no copy. Compiled code
   may hold its only reference, and use it again. */
static PyObject *spent_operand(PyObject *target, PyObject *operand)
{
    const bool is_unique = is_temporary(operand);
    PyArrayObject *array = recording_of(target) ? ((Deferred *)target)->array : NULL;
    return is_unique && recording_of(operand) && array && PyArray_NBYTES(array) > L1_BLOCK_BYTES &&
                   is_interpreted()
               ? operand
               : NULL;
}

/* ---- Arithmetic ---- */

/* `ufunc` takes the first `taken` of the operands. It may be None, to leave the work to NumPy. */
static PyObject *operate(Operator operator, PyObject *ufunc, int taken, Arguments operands,
                         bool is_in_place)
{
    PyObject *const *given = operands.positional;
    PyObject *result = NULL;
    if (ufunc != Py_None &&
        record_ufunc(ufunc, given, taken, is_in_place ? given[0] : NULL,
                     is_in_place ? spent_operand(given[0], given[1]) : NULL, &result) != DECLINED) {
        return result;
    }
    return is_in_place ? call_on_arrays(tools.inplace_operators[operator], operands, WRITES_FIRST)
                       : call_on_arrays(tools.operators[operator], operands, WRITES_NOTHING);
}

/* Where it can, NumPy writes a result over a large temporary, and so keeps that one's order. */
static void keep_order_of_temporary(Operator operator, PyObject *a, PyObject *b, PyObject *result)
{
    const bool commutes = operator == OPERATOR_add || operator == OPERATOR_multiply ||
                          (operator >= OPERATOR_and && operator <= OPERATOR_xor);
    if (tools.elides_temporaries == Py_True && operator <= OPERATOR_xor &&
        operator != OPERATOR_remainder && !(is_temporary(a) && take_order(result, a, b)) &&
        commutes && is_temporary(b)) {
        take_order(result, b, a);
    }
}

static PyObject *binary(Operator operator, PyObject *a, PyObject *b, bool is_in_place)
{
    PyObject *result = operate(operator, tools.ufuncs[operator], 2,
                               (Arguments){(PyObject *[]){a, b}, 2, NULL}, is_in_place);
    if (result && !is_in_place) {
        keep_order_of_temporary(operator, a, b, result);
    }
    return result;
}

/* The commonest power, for which every version of NumPy calls np.square. */
static bool squares_floats(PyObject *base, PyObject *exponent)
{
    ptrdiff_t whole;
    if (!is_deferred(base) || !PyLong_CheckExact(exponent) ||
        !read_literal_integer(exponent, &whole) || whole != 2) {
        return false;
    }
    const Deferred *deferred = (Deferred *)base;
    return PyTypeNum_ISFLOAT(deferred->array ? PyArray_TYPE(deferred->array) : deferred->type);
}

/* For some scalar exponents, `**` calls another ufunc than np.power. */
static PyObject *power(PyObject *base, PyObject *exponent, PyObject *modulus, bool is_in_place)
{
    PyObject *const given[] = {base, exponent, modulus};
    if (modulus != Py_None) {
        return call_on_arrays(tools.modular_power, (Arguments){given, 3, NULL}, WRITES_NOTHING);
    }
    PyObject *ufunc = !recording_of(base) && !recording_of(exponent) ? Py_NewRef(Py_None)
                      : squares_floats(base, exponent)
                          ? Py_NewRef(tools.square)
                          : PyObject_Vectorcall(tools.power_ufunc, given, 2, NULL);
    PyObject *result =
        ufunc ? operate(OPERATOR_power, ufunc, ufunc == tools.ufuncs[OPERATOR_power] ? 2 : 1,
                        (Arguments){given, 2, NULL}, is_in_place)
              : NULL;
    Py_XDECREF(ufunc);
    return result;
}

#define DEFINE_BINARY(slot, ufunc, function)                                                       \
    static PyObject *deferred_##slot(PyObject *a, PyObject *b)                                     \
    {                                                                                              \
        return binary(OPERATOR_##slot, a, b, false);                                               \
    }                                                                                              \
    static PyObject *deferred_inplace_##slot(PyObject *a, PyObject *b)                             \
    {                                                                                              \
        return binary(OPERATOR_##slot, a, b, true);                                                \
    }
FOR_EACH_BINARY_OPERATOR(DEFINE_BINARY)

#define DEFINE_UNARY(slot, ufunc, function)                                                        \
    static PyObject *deferred_##slot(PyObject *a)                                                  \
    {                                                                                              \
        return operate(OPERATOR_##slot, tools.ufuncs[OPERATOR_##slot], 1,                          \
                       (Arguments){&a, 1, NULL}, false);                                           \
    }
FOR_EACH_UNARY_OPERATOR(DEFINE_UNARY)

static PyObject *deferred_power(PyObject *base, PyObject *exponent, PyObject *modulus)
{
    return power(base, exponent, modulus, false);
}

static PyObject *deferred_inplace_power(PyObject *base, PyObject *exponent, PyObject *modulus)
{
    return power(base, exponent, modulus, true);
}

static PyObject *deferred_divmod(PyObject *a, PyObject *b)
{
    return call_on_arrays(tools.divide_with_remainder, (Arguments){(PyObject *[]){a, b}, 2, NULL},
                          WRITES_NOTHING);
}

PyObject *compare_deferred(PyObject *self, PyObject *other, int comparison)
{
    return binary((Operator)(OPERATOR_less + comparison), self, other, false);
}

/* ---- Conversions ---- */

PyObject *convert_deferred(PyObject *self, PyObject *(*function)(PyObject *))
{
    PyObject *array = (PyObject *)real_array((Deferred *)self, USE_READ, NULL);
    PyObject *result = array ? function(array) : NULL;
    Py_XDECREF(array);
    return result;
}

static PyObject *truth_of(PyObject *array)
{
    const int truth = PyObject_IsTrue(array);
    return truth < 0 ? NULL : PyBool_FromLong(truth);
}

static int deferred_bool(PyObject *self)
{
    PyObject *truth = convert_deferred(self, truth_of);
    Py_XDECREF(truth);
    return truth ? truth == Py_True : -1;
}

static PyObject *deferred_int(PyObject *self)
{
    return convert_deferred(self, PyNumber_Long);
}

static PyObject *deferred_float(PyObject *self)
{
    return convert_deferred(self, PyNumber_Float);
}

static PyObject *deferred_index(PyObject *self)
{
    return convert_deferred(self, PyNumber_Index);
}

#define BINARY_SLOTS(slot, ufunc, function)                                                        \
    .nb_##slot = deferred_##slot, .nb_inplace_##slot = deferred_inplace_##slot,
#define UNARY_SLOT(slot, ufunc, function) .nb_##slot = deferred_##slot,

PyNumberMethods deferred_as_number = {.nb_power = deferred_power,
                                      .nb_inplace_power = deferred_inplace_power,
                                      .nb_divmod = deferred_divmod,
                                      .nb_bool = deferred_bool,
                                      .nb_int = deferred_int,
                                      .nb_float = deferred_float,
                                      .nb_index = deferred_index,
                                      FOR_EACH_BINARY_OPERATOR(BINARY_SLOTS)
                                          FOR_EACH_UNARY_OPERATOR(UNARY_SLOT)};

/* ---- Indexing ---- */

static bool is_basic_entry(PyObject *entry)
{
    return PySlice_Check(entry) || PyLong_CheckExact(entry) || entry == Py_None ||
           entry == Py_Ellipsis || PyArray_IsScalar(entry, Integer);
}

/* Whether an index gives a view or a scalar. */
static bool is_basic_index(PyObject *index)
{
    if (!PyTuple_CheckExact(index)) {
        return is_basic_entry(index);
    }
    bool is_basic = true;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(index) && is_basic; i++) {
        is_basic = is_basic_entry(PyTuple_GET_ITEM(index, i));
    }
    return is_basic;
}

/* See assign_row in padext._fuse. Returns a new reference, or NULL. */
static PyObject *exchange_begun_swap(PyObject *self, PyObject *next)
{
    Recording *recording = ((Deferred *)self)->recording;
    lock_recording(recording);
    PyObject *begun = recording->begun_swap;
    recording->begun_swap = next;
    unlock_recording(recording);
    return begun;
}

static PyObject *get_item(PyObject *self, PyObject *index)
{
    if (((Deferred *)self)->recording->begun_swap) { /* a swap reads both rows before it writes */
        Py_XDECREF(exchange_begun_swap(self, NULL));
    }
    Recording *recording = recording_of(self);
    PyObject *result = NULL;
    if (recording && is_basic_index(index)) {
        PyObject *array = (PyObject *)((Deferred *)self)->array;
        if (array) {
            result = PyObject_GetItem(array, index);
            if (result && can_defer(result)) {
                Py_SETREF(result, defer_array(recording, (PyArrayObject *)result));
            }
            return result;
        }
        if (record_index(self, index, false, &result) != DECLINED) {
            return result;
        }
    }
    return call_on_arrays(tools.getitem, (Arguments){(PyObject *[]){self, index}, 2, NULL},
                          WRITES_NOTHING);
}

static bool is_number(PyObject *object)
{
    return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
           PyComplex_CheckExact(object) || PyArray_CheckAnyScalarExact(object);
}

static int assign_to_view(PyObject *self, PyObject *index, PyObject *content)
{
    PyObject *view = NULL;
    if (!((Deferred *)self)->array && record_index(self, index, is_number(content), &view) < 0) {
        return -1;
    }
    if (!view && recording_of(content) && !((Deferred *)content)->array) {
        view = get_item(self, index);
    }
    const int outcome = !view
                            ? leave_to_numpy()
                            : record_assignment(view, NULL, content, spent_operand(view, content));
    Py_XDECREF(view);
    return outcome;
}

static int assign_row(PyObject *self, PyObject *index, PyObject *content)
{
    PyObject *begun = exchange_begun_swap(self, NULL);
    PyObject *const given[] = {self, index, content, begun ? begun : Py_None};
    PyObject *next = call_on_arrays(tools.assign_row, (Arguments){given, 4, NULL}, WRITES_FIRST);
    Py_XDECREF(begun);
    Py_XDECREF(exchange_begun_swap(self, next));
    return next ? 0 : -1;
}

static int set_item(PyObject *self, PyObject *index, PyObject *content)
{
    if (content && PyLong_CheckExact(index) && (is_deferred(content) || PyArray_Check(content)) &&
        !is_interpreted()) {
        return assign_row(self, index, content);
    }
    const bool is_basic = is_basic_index(index);
    if (content && recording_of(self)) {
        const int outcome =
            is_basic ? assign_to_view(self, index, content)
                     : record_assignment(self, index, content, spent_operand(self, index));
        if (outcome != DECLINED) {
            return outcome < 0 ? -1 : 0;
        }
    }
    if (!content || (is_basic && is_number(content))) {
        PyObject *array = (PyObject *)real_array((Deferred *)self, USE_WRITE, tools.setitem);
        const int status = !array    ? -1
                           : content ? PyObject_SetItem(array, index, content)
                                     : PyObject_DelItem(array, index);
        Py_XDECREF(array);
        return status;
    }
    PyObject *none = call_on_arrays(
        tools.setitem, (Arguments){(PyObject *[]){self, index, content}, 3, NULL}, WRITES_FIRST);
    Py_XDECREF(none);
    return none ? 0 : -1;
}

Py_ssize_t deferred_length(PyObject *self)
{
    const Deferred *deferred = (Deferred *)self;
    return deferred->array ? PyObject_Length((PyObject *)deferred->array)
                           : deferred->view.shape.lengths[0];
}

/* Iteration ends by asking for the item after the last, which must not compute the array. */
static PyObject *get_nth_item(PyObject *self, Py_ssize_t position)
{
    if (!((Deferred *)self)->array && position >= deferred_length(self)) {
        return PyErr_Format(PyExc_IndexError, "index %zd is out of bounds for axis 0 with size %zd",
                            position, deferred_length(self));
    }
    PyObject *index = PyLong_FromSsize_t(position);
    PyObject *item = index ? get_item(self, index) : NULL;
    Py_XDECREF(index);
    return item;
}

static int contains(PyObject *self, PyObject *item)
{
    PyObject *found = call_on_arrays(
        tools.contains, (Arguments){(PyObject *[]){self, item}, 2, NULL}, WRITES_NOTHING);
    Py_XDECREF(found);
    return found ? found == Py_True : -1;
}

PyMappingMethods deferred_as_mapping = {deferred_length, get_item, set_item};

PySequenceMethods deferred_as_sequence = {
    .sq_length = deferred_length,
    .sq_item = get_nth_item,
    .sq_contains = contains,
};
