#include "python/fusion/handover.h"

#include "python/fusion/passes.h"

/* A deferred array in a longer or deeper list is passed as it is, and acts as an array-like. */
enum { MOST_ITEMS = 1024, MOST_LEVELS = 3, MOST_LENT = 32 };

typedef struct {
    PyObject *callable;
    Recording *recording; /* of the first deferred argument that is being recorded; it holds one */
    bool is_trusted;      /* no argument can run code that might keep an array */
    int count;
    Deferred *lent[MOST_LENT]; /* the arguments that were handed over with no exposure */
} Handover;

static bool is_inert(PyObject *object)
{
    return object == Py_None || PyLong_CheckExact(object) || PyFloat_CheckExact(object) ||
           PySlice_Check(object) || PyBool_Check(object) || PyUnicode_CheckExact(object) ||
           object == Py_Ellipsis || PyComplex_CheckExact(object) || PyBytes_CheckExact(object) ||
           is_array_of_numbers(object) || PyArray_CheckAnyScalarExact(object) ||
           PyArray_DescrCheck(object) ||
           (PyType_Check(object) && !(((PyTypeObject *)object)->tp_flags & Py_TPFLAGS_HEAPTYPE));
}

enum { FOUND_DEFERRED = 1, FOUND_UNKNOWN = 2 };

/* NOLINTBEGIN(misc-no-recursion): MOST_LEVELS bounds it */

static unsigned inspect(PyObject *object, int level)
{
    if (is_deferred(object)) {
        return FOUND_DEFERRED;
    }
    if (!is_exact_list_or_tuple(object)) {
        return is_inert(object) ? 0 : FOUND_UNKNOWN;
    }
    if (level == MOST_LEVELS || Py_SIZE(object) > MOST_ITEMS) {
        return FOUND_UNKNOWN;
    }
    PyObject *items = is_literal_sequence(object) ? Py_NewRef(object) : PySequence_Tuple(object);
    unsigned found = items ? 0 : FOUND_UNKNOWN;
    for (Py_ssize_t i = 0; items && i < Py_SIZE(items); i++) {
        found |= inspect(PySequence_Fast_GET_ITEM(items, i), level + 1);
    }
    if (!items) {
        PyErr_Clear();
    }
    Py_XDECREF(items);
    return found;
}

bool holds_deferred(PyObject *argument)
{
    return !PyArray_CheckExact(argument) && inspect(argument, 0) & FOUND_DEFERRED;
}

static PyObject *hand_over_array(Handover *handover, Deferred *deferred, Use use)
{
    Recording *recording = recording_of((PyObject *)deferred);
    if (recording && !handover->recording) {
        handover->recording = recording;
        recording->references++;
    }
    if (recording && recording == handover->recording && handover->count < MOST_LENT) {
        handover->lent[handover->count++] = (Deferred *)Py_NewRef(deferred);
        use = handover->is_trusted ? use : USE_HOLD;
    } else {
        use = USE_HOLD;
    }
    return (PyObject *)real_array(deferred, use, handover->callable);
}

static PyObject *hand_over(Handover *handover, PyObject *object, Use use, int level)
{
    if (is_deferred(object)) {
        return hand_over_array(handover, (Deferred *)object, use);
    }
    if (!is_exact_list_or_tuple(object) || !(inspect(object, level) & FOUND_DEFERRED)) {
        return Py_NewRef(object);
    }
    PyObject *items = PySequence_List(object);
    for (Py_ssize_t i = 0; items && i < PyList_GET_SIZE(items); i++) {
        PyObject *item = hand_over(handover, PyList_GET_ITEM(items, i), use, level + 1);
        if (!item || PyList_SetItem(items, i, item) < 0) {
            Py_CLEAR(items);
        }
    }
    if (items && PyTuple_CheckExact(object)) {
        Py_SETREF(items, PyList_AsTuple(items));
    }
    return items;
}

/* ---- The result ---- */

/* Whether nothing but the one reference to this array leads to its memory. */
static bool is_fresh(PyArrayObject *array)
{
    while (Py_REFCNT(array) == 1 && PyArray_BASE(array) && PyArray_Check(PyArray_BASE(array))) {
        array = (PyArrayObject *)PyArray_BASE(array);
    }
    return Py_REFCNT(array) == 1 && PyArray_CHKFLAGS(array, NPY_ARRAY_OWNDATA);
}

/* The result may hold on to the arguments, as an iterator or a subclass's view does. */
static PyObject *expose_lent(const Handover *handover, PyObject *result)
{
    for (int i = 0; i < handover->count && handover->is_trusted; i++) {
        PyArrayObject *array = real_array(handover->lent[i], USE_KEEP, NULL);
        if (!array) {
            return NULL;
        }
        Py_DECREF(array);
    }
    return Py_NewRef(result);
}

static PyObject *take_back_array(const Handover *handover, PyArrayObject *array)
{
    Recording *recording = handover->recording;
    const bool can_be_deferred = can_defer((PyObject *)array);
    if (is_fresh(array)) {
        recording->new_bytes += PyArray_NBYTES(array);
        return can_be_deferred ? defer_array(recording, array) : Py_NewRef(array);
    }
    PyArrayObject *original = leased_original(recording, (PyObject *)array);
    for (int i = 0; i < handover->count; i++) {
        if (handover->lent[i]->array == (original ? original : array)) {
            return Py_NewRef(handover->lent[i]);
        }
    }
    const Bounds bounds = array_bounds(array);
    for (int i = 0; i < handover->count; i++) {
        if (bounds_overlap(bounds, array_bounds(handover->lent[i]->array))) {
            /* An array with other references is an argument that was real, such as an `out`. */
            return !can_be_deferred ? expose_lent(handover, (PyObject *)array)
                   : Py_REFCNT(array) == 1 || !is_exposed(recording, array)
                       ? defer_array(recording, array)
                       : Py_NewRef(array);
        }
    }
    return Py_NewRef(array);
}

static PyObject *take_back(const Handover *handover, PyObject *result, int level)
{
    if (PyArray_Check(result) && !PyArray_ISOBJECT((PyArrayObject *)result)) {
        return take_back_array(handover, (PyArrayObject *)result);
    }
    if (is_inert(result) || result == Py_NotImplemented || PyType_Check(result) ||
        is_deferred(result)) {
        return Py_NewRef(result);
    }
    if (level > MAX_AXES || Py_REFCNT(result) > 1 ||
        (!PyList_CheckExact(result) && !is_plain_tuple(result))) {
        const bool is_harmless = is_exact_list_or_tuple(result) && Py_SIZE(result) == 0;
        return is_harmless ? Py_NewRef(result) : expose_lent(handover, result);
    }
    /* Nothing else has seen this list or tuple, so its items can be replaced. */
    PyObject **items = PySequence_Fast_ITEMS(result);
    for (Py_ssize_t i = 0; i < Py_SIZE(result); i++) {
        PyObject *taken = take_back(handover, items[i], level + 1);
        if (!taken) {
            return NULL;
        }
        Py_SETREF(items[i], taken);
    }
    return Py_NewRef(result);
}

/* NOLINTEND(misc-no-recursion) */

/* ---- The call ---- */

static bool is_trusted(Arguments arguments)
{
    unsigned found = 0;
    for (Py_ssize_t i = 0; i < arguments.count; i++) {
        found |= inspect(arguments.positional[i], 0);
    }
    PyObject *value;
    for (Py_ssize_t i = 0;
         arguments.keywords && PyDict_Next(arguments.keywords, &i, NULL, &value);) {
        found |= inspect(value, 0);
    }
    return !(found & FOUND_UNKNOWN);
}

static PyObject *hand_over_keywords(Handover *handover, PyObject *keywords)
{
    PyObject *real = PyDict_New();
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t i = 0; real && PyDict_Next(keywords, &i, &key, &value);) {
        PyObject *given = hand_over(handover, value, USE_WRITE, 0);
        if (!given || PyDict_SetItem(real, key, given) < 0) {
            Py_CLEAR(real);
        }
        Py_XDECREF(given);
    }
    return real;
}

static PyObject *call_handed_over(Handover *handover, Arguments arguments, unsigned written)
{
    PyObject *positional = PyTuple_New(arguments.count);
    for (Py_ssize_t i = 0; positional && i < arguments.count; i++) {
        const Use use = written >> smaller(i, 7) & 1 ? USE_WRITE : USE_READ;
        PyObject *given = hand_over(handover, arguments.positional[i], use, 0);
        if (given) {
            PyTuple_SET_ITEM(positional, i, given);
        } else {
            Py_CLEAR(positional);
        }
    }
    const bool has_keywords =
        positional && arguments.keywords && PyDict_GET_SIZE(arguments.keywords) > 0;
    PyObject *keywords = has_keywords ? hand_over_keywords(handover, arguments.keywords) : NULL;
    if (has_keywords && !keywords) {
        Py_CLEAR(positional);
    }
    PyObject *result = positional ? PyObject_Call(handover->callable, positional, keywords) : NULL;
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return result;
}

/* Taking a view or an attribute is no work. Nor is a conversion that changes nothing, or the
   assignment that ends `a[i] += b`. */
static int log_call(Recording *recording, PyObject *callable, PyObject *result, bool is_unchanged)
{
    if (!recording->log || is_unchanged || callable == tools.setitem ||
        callable == tools.get_attribute) {
        return 0;
    }
    PyArrayObject *array = is_deferred(result) ? ((Deferred *)result)->array : NULL;
    const bool is_view = array && PyArray_BASE(array) && !is_fresh(array);
    return is_view ? 0 : log_event(recording, "eager", PyTuple_Pack(1, callable));
}

PyObject *call_on_arrays(PyObject *callable, Arguments arguments, unsigned written)
{
    Handover handover;
    handover.callable = callable;
    handover.recording = NULL;
    handover.is_trusted = is_trusted(arguments);
    handover.count = 0;
    PyObject *result = call_handed_over(&handover, arguments, written);
    Recording *recording = handover.recording;
    if (result && recording) {
        lock_recording(recording);
        Py_SETREF(result, take_back(&handover, result, 0));
        const bool is_unchanged = PyCFunction_Check(callable) && written == WRITES_NOTHING &&
                                  arguments.count > 0 && result == arguments.positional[0];
        if (result && (trim_graphs(recording, 2) < 0 ||
                       log_call(recording, callable, result, is_unchanged) < 0)) {
            Py_CLEAR(result);
        }
        unlock_recording(recording);
    }
    for (int i = 0; i < handover.count; i++) {
        Py_DECREF(handover.lent[i]);
    }
    if (recording) {
        release_recording(recording);
    }
    return result;
}
