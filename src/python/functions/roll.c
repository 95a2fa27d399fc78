#include "python/runtime/arrays.h"
#include "python/runtime/deliver.h"
#include "python/runtime/execution.h"
#include "python/runtime/generic.h"
#include "python/args/plain.h"

const char roll_doc[] =
    "roll($module, /, a, shift, axis=None, *, out=None)\n"
    "--\n\n"
    "Roll array elements along axes, with exactly the result of `numpy.roll`.\n\n"
    "`out` receives the result; `out=a` rotates in place.\n\n"
    ">>> padext.roll([1, 2, 3, 4], 1)\n"
    "array([4, 1, 2, 3])\n";

enum { ARRAY, SHIFT, AXIS, OUT, PARAMETER_COUNT, NUMPY_PARAMETERS = OUT };

static const Signature signature = {
    "roll", 2, 3, PARAMETER_COUNT, false, {NAME_a, NAME_shift, NAME_axis, NAME_out}};

/* The lengths of the axes that roll, and how far each does: from 0 up to its length. */
typedef struct {
    int ndim;
    npy_intp lengths[MAX_AXES];
    ptrdiff_t shifts[MAX_AXES];
} Rolls;

static ptrdiff_t plain_count(PyObject *object)
{
    return is_plain_sequence(object) ? Py_SIZE(object) : 1;
}

static bool read_plain_entry(PyObject *object, ptrdiff_t index, ptrdiff_t *value)
{
    if (is_plain_sequence(object)) {
        object = PySequence_Fast_GET_ITEM(object, Py_SIZE(object) == 1 ? 0 : index);
    }
    return read_plain_integer(object, value);
}

/* `axis` is NULL for axis 0. */
static bool read_plain_shifts(Rolls *rolls, PyObject *shift, PyObject *axis)
{
    const ptrdiff_t shift_count = plain_count(shift);
    const ptrdiff_t axis_count = axis ? plain_count(axis) : 1;
    const ptrdiff_t count = larger(shift_count, axis_count);
    if (smaller(shift_count, axis_count) != 1 && (shift_count != axis_count || count == 0)) {
        return false;
    }
    for (int i = 0; i < rolls->ndim; i++) {
        rolls->shifts[i] = 0;
    }
    for (ptrdiff_t i = 0; i < count; i++) {
        ptrdiff_t by;
        ptrdiff_t index = 0;
        if (!read_plain_entry(shift, i, &by) || (axis && !read_plain_entry(axis, i, &index)) ||
            index < -rolls->ndim || index >= rolls->ndim) {
            return false;
        }
        index += index < 0 ? rolls->ndim : 0;
        const ptrdiff_t length = larger(rolls->lengths[index], 1);
        by = by > -length && by < length ? by : by % length;
        by = rolls->shifts[index] + (by > 0 ? by - length : by);
        rolls->shifts[index] = by < 0 ? by + length : by;
    }
    return true;
}

static int read_shifts(Rolls *rolls, PyObject *shift, PyObject *axis)
{
    if (read_plain_shifts(rolls, shift, axis)) {
        return 0;
    }
    PyArrayObject *amounts = as_array(shift);
    if (!amounts) {
        return name_error("shift");
    }
    PyObject *lengths = PyArray_IntTupleFromIntp(rolls->ndim, rolls->lengths);
    PyObject *shifts = lengths ? call_python("padext._roll", "shift_of_each_axis", "OOO", lengths,
                                             amounts, axis ? axis : Py_None)
                               : NULL;
    for (int i = 0; shifts && i < rolls->ndim; i++) {
        rolls->shifts[i] = PyLong_AsSsize_t(PyList_GET_ITEM(shifts, i));
    }
    Py_DECREF(amounts);
    Py_XDECREF(lengths);
    Py_XDECREF(shifts);
    return shifts ? 0 : -1;
}

static PyObject *run_rolls(Request *request, PyArrayObject *array, const ptrdiff_t *shifts,
                           PyObject *out)
{
    request->modes = mode_bit(MODE_WRAP);
    for (int i = 0; i < request->pad.ndim; i++) {
        request->pad.axes[i].first = -shifts[i];
        request->pad.axes[i].sides[BEFORE].mode = MODE_WRAP;
    }
    if (out || is_contiguous(array)) {
        return deliver(request, array, out);
    }
    /* Unlike np.pad, np.roll follows any order of axes. */
    PyObject *like = PyArray_NewLikeArray(array, NPY_KEEPORDER, NULL, 0);
    PyObject *result = like ? deliver(request, array, like) : NULL;
    Py_XDECREF(like);
    return result;
}

static PyObject *roll_axes(const Call *call, PyArrayObject *array, PyObject *axis, PyObject *out)
{
    Request request;
    request_start_from(&request, call, array);
    Rolls rolls;
    rolls.ndim = request.pad.ndim;
    for (int i = 0; i < rolls.ndim; i++) {
        rolls.lengths[i] = request.pad.axes[i].length;
    }
    PyObject *result = read_shifts(&rolls, call->values[SHIFT], axis) == 0
                           ? run_rolls(&request, array, rolls.shifts, out)
                           : NULL;
    request_release(&request);
    return result;
}

/* ---- Without an axis ---- */

static PyArrayObject *flat_view(PyArrayObject *array)
{
    const npy_intp size = PyArray_SIZE(array);
    return view_of(array, 1, &size, NULL, PyArray_BYTES(array));
}

static int roll_contiguous(const Call *call, PyArrayObject *array, ptrdiff_t shift,
                           PyArrayObject *result)
{
    PyArrayObject *flat = flat_view(array);
    PyArrayObject *flat_result = !flat             ? NULL
                                 : array == result ? (PyArrayObject *)Py_NewRef(flat)
                                                   : flat_view(result);
    PyObject *rolled = NULL;
    if (flat_result) {
        Request request;
        request_start_from(&request, call, flat);
        rolled = run_rolls(&request, flat, &shift, (PyObject *)flat_result);
        request_release(&request);
    }
    Py_XDECREF(flat);
    Py_XDECREF(flat_result);
    Py_XDECREF(rolled);
    return rolled ? 0 : -1;
}

static int roll_strided(const Call *call, PyArrayObject *array, ptrdiff_t shift,
                        PyArrayObject *result)
{
    Request request;
    request_start_from(&request, call, array);
    aim_at(&request.pad, result);
    Execution execution;
    begin_execution(&execution, work_of(&request), false);
    const int status = end_execution(
        &execution, run_flat_roll(&request.pad, shift, &execution.progress), signature.function);
    request_release(&request);
    return status;
}

static bool is_plain_bytes(PyArrayObject *array)
{
    return !owns_references(PyArray_DESCR(array)) && PyArray_ITEMSIZE(array) > 0;
}

static bool is_in_place(PyArrayObject *array, PyArrayObject *result)
{
    return PyArray_BYTES(array) == PyArray_BYTES(result) && is_plain_bytes(array) &&
           PyArray_CompareLists(PyArray_STRIDES(array), PyArray_STRIDES(result),
                                PyArray_NDIM(array));
}

/* `result` is C-contiguous, or in place. */
static int roll_flattening(const Call *call, PyArrayObject *array, ptrdiff_t shift,
                           PyArrayObject *result)
{
    if (PyArray_IS_C_CONTIGUOUS(array)) {
        return roll_contiguous(call, array, shift, result);
    }
    if (is_in_place(array, result) || (is_plain_bytes(array) && !may_overlap(array, result))) {
        return roll_strided(call, array, shift, result);
    }
    PyArrayObject *copy = (PyArrayObject *)PyArray_NewCopy(array, NPY_CORDER);
    const int status = copy ? roll_contiguous(call, copy, shift, result) : -1;
    Py_XDECREF(copy);
    return status;
}

static PyObject *roll_without_axis(const Call *call, PyArrayObject *array, PyObject *out)
{
    const Watch source = watch(array);
    Rolls rolls;
    rolls.ndim = 1;
    rolls.lengths[0] = PyArray_SIZE(array);
    if (read_shifts(&rolls, call->values[SHIFT], NULL) < 0 || check_watch(&source) < 0 ||
        (out &&
         check_out(out, PyArray_DESCR(array), PyArray_NDIM(array), PyArray_DIMS(array)) < 0)) {
        return NULL;
    }
    const bool is_direct = out && (PyArray_IS_C_CONTIGUOUS((PyArrayObject *)out) ||
                                   is_in_place(array, (PyArrayObject *)out));
    PyArrayObject *result = is_direct ? (PyArrayObject *)Py_NewRef(out)
                                      : new_array(PyArray_DESCR(array), PyArray_NDIM(array),
                                                  PyArray_DIMS(array), false);
    if (result && roll_flattening(call, array, rolls.shifts[0], result) < 0) {
        Py_CLEAR(result);
    }
    return result && out && !is_direct ? hand_over(call, result, out) : (PyObject *)result;
}

static PyObject *roll_subclass(const Call *call, PyObject *axis)
{
    call->state->generic_calls++;
    PyArrayObject *amounts = as_array(call->values[SHIFT]);
    if (!amounts) {
        name_error("shift");
        return NULL;
    }
    PyObject *result = call_python("padext._roll", "roll_subclass", "OOO", call->values[ARRAY],
                                   amounts, axis ? axis : Py_None);
    Py_DECREF(amounts);
    return result;
}

PyObject *py_roll(PyObject *module, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames)
{
    Call call;
    if (parse_call(&call, &signature, module, args, nargs, kwnames) < 0) {
        return NULL;
    }
    PyObject *given = call.values[ARRAY];
    PyObject *axis = unless_none(call.values[AXIS]);
    PyObject *out = unless_none(call.values[OUT]);
    PyObject *result = NULL;
    if (!out && dispatch(&call, call.state->numpy_roll, NUMPY_PARAMETERS, &result) != 0) {
        return result;
    }
    if (!out && PyArray_Check(given) && !PyArray_CheckExact(given)) {
        return roll_subclass(&call, axis);
    }
    PyArrayObject *array = as_array(given);
    if (array) {
        result = axis || PyArray_NDIM(array) == 1 ? roll_axes(&call, array, axis, out)
                                                  : roll_without_axis(&call, array, out);
        Py_DECREF(array);
    }
    return result;
}
