/* Reads `mode` and the keywords that go with it. */
#include "python/runtime/request.h"

enum {
    MIRRORS = 1U << MODE_REFLECT | 1U << MODE_SYMMETRIC,
    ODD_MIRRORS = 1U << MODE_ODD_REFLECT | 1U << MODE_ODD_SYMMETRIC,
    EXTREMES = 1U << MODE_MAXIMUM | 1U << MODE_MINIMUM,
    STATISTICS = EXTREMES | 1U << MODE_MEAN | 1U << MODE_MEDIAN,
    VALUE_MODES = ODD_MIRRORS | 1U << MODE_LINEAR_RAMP | STATISTICS,
    TO_ODD = MODE_ODD_REFLECT - MODE_REFLECT,
};

/* The modes that take each keyword, in the order of the keywords' names. */
static const unsigned TAKERS[MODE_KEYWORD_COUNT] = {1U << MODE_CONSTANT, 1U << MODE_LINEAR_RAMP,
                                                    STATISTICS, MIRRORS};

Name name_of_mode(Mode mode)
{
    return (Name)(mode < MODE_ODD_REFLECT ? mode : mode - TO_ODD);
}

static int read_name(Request *request, PyObject *object, Mode *mode)
{
    const int name = find_name(request->call->state, object, NAME_constant, NAME_median);
    if (name < 0) {
        /* NumPy looks the mode up in a dict, so what cannot be hashed is a TypeError. */
        if (PyObject_Hash(object) == -1) {
            return name_error("mode");
        }
        PyErr_Format(PyExc_ValueError, "mode '%S' is not supported", object);
        return -1;
    }
    *mode = (Mode)(name < NAME_linear_ramp ? name : name + TO_ODD);
    request->modes |= mode_bit(*mode);
    return 0;
}

static bool is_mode_sequence(PyObject *object)
{
    return PyTuple_Check(object) || PyList_Check(object);
}

static int read_axis_modes(Request *request, PyObject *entry, int index)
{
    Side *sides = request->pad.axes[index].sides;
    if (!is_mode_sequence(entry)) {
        const int status = read_name(request, entry, &sides[BEFORE].mode);
        sides[AFTER].mode = sides[BEFORE].mode;
        return status;
    }
    PyObject *pair = PySequence_Tuple(entry);
    if (!pair) {
        return -1;
    }
    int status = -1;
    if (PyTuple_GET_SIZE(pair) != 2) {
        PyErr_Format(
            PyExc_ValueError,
            "mode for axis %d must be a name or a (before, after) pair of names, got %zd items",
            index, PyTuple_GET_SIZE(pair));
    } else if (read_name(request, PyTuple_GET_ITEM(pair, BEFORE), &sides[BEFORE].mode) == 0) {
        status = read_name(request, PyTuple_GET_ITEM(pair, AFTER), &sides[AFTER].mode);
    }
    Py_DECREF(pair);
    return status;
}

static int read_mode_sequence(Request *request, PyObject *object)
{
    PyObject *entries = PySequence_Tuple(object);
    if (!entries) {
        return -1;
    }
    int status = 0;
    if (PyTuple_GET_SIZE(entries) != request->pad.ndim) {
        PyErr_Format(PyExc_ValueError,
                     "mode '%S' is not supported: it has %zd entries, but the array has %d axes",
                     object, PyTuple_GET_SIZE(entries), request->pad.ndim);
        status = -1;
    }
    for (int i = 0; i < request->pad.ndim && status == 0; i++) {
        status = read_axis_modes(request, PyTuple_GET_ITEM(entries, i), i);
    }
    Py_DECREF(entries);
    return status;
}

static int read_names(Request *request, PyObject *object)
{
    if (is_mode_sequence(object)) {
        return read_mode_sequence(request, object);
    }
    Mode mode = MODE_CONSTANT;
    if (read_name(request, object, &mode) < 0) {
        return -1;
    }
    for (int i = 0; i < request->pad.ndim; i++) {
        request->pad.axes[i].sides[BEFORE].mode = request->pad.axes[i].sides[AFTER].mode = mode;
    }
    return 0;
}

static int refuse_keywords(const Request *request, PyObject *mode)
{
    const Call *call = request->call;
    PyObject *keywords = keywords_except(call, 0, call->signature->count);
    PyObject *unsupported = keywords ? PySet_New(keywords) : NULL;
    for (int i = 0; i < MODE_KEYWORD_COUNT && unsupported; i++) {
        if ((request->modes & TAKERS[i]) &&
            PySet_Discard(unsupported, call->state->names[NAME_constant_values + i]) < 0) {
            Py_CLEAR(unsupported);
        }
    }
    if (unsupported) {
        PyErr_Format(PyExc_ValueError, "unsupported keyword arguments for mode '%S': %R", mode,
                     unsupported);
    }
    Py_XDECREF(keywords);
    Py_XDECREF(unsupported);
    return -1;
}

static int check_keywords(const Request *request, PyObject *mode)
{
    bool is_refused = request->call->has_unknown_keyword;
    for (int i = 0; i < MODE_KEYWORD_COUNT && request->call->kwnames; i++) {
        is_refused |= request->call->mode_keywords[i] && !(request->modes & TAKERS[i]);
    }
    return is_refused ? refuse_keywords(request, mode) : 0;
}

static int read_reflect_type(Request *request, PyObject *object)
{
    const int is_odd =
        PyObject_RichCompareBool(object, request->call->state->names[NAME_odd], Py_EQ);
    if (is_odd <= 0) {
        return is_odd < 0 ? name_error("reflect_type") : 0;
    }
    for (int i = 0; i < request->pad.ndim; i++) {
        for (int side = BEFORE; side <= AFTER; side++) {
            Mode *mode = &request->pad.axes[i].sides[side].mode;
            *mode = mode_bit(*mode) & MIRRORS ? (Mode)(*mode + TO_ODD) : *mode;
        }
    }
    request->modes = (request->modes & ~(unsigned)MIRRORS) | (request->modes & MIRRORS) << TO_ODD;
    return 0;
}

static int read_stat_length(Request *request, PyObject *object)
{
    Counts lengths;
    if (read_stat_lengths(request->call->state, &lengths, object, request->pad.ndim) < 0) {
        return -1;
    }
    unsigned over_nothing = 0;
    for (int i = 0; i < request->pad.ndim; i++) {
        for (int side = BEFORE; side <= AFTER; side++) {
            Side *border = &request->pad.axes[i].sides[side];
            border->stat_length = lengths.of[i][side];
            over_nothing |= border->stat_length == 0 ? mode_bit(border->mode) : 0;
        }
    }
    if (over_nothing & EXTREMES) {
        PyErr_SetString(PyExc_ValueError, "stat_length of 0 yields no value for padding");
        return -1;
    }
    return over_nothing & STATISTICS ? PyErr_WarnEx(PyExc_RuntimeWarning, "Mean of empty slice", 1)
                                     : 0;
}

static int read_keywords(Request *request, bool has_widths)
{
    const Call *call = request->call;
    if ((request->modes & mode_bit(MODE_CONSTANT)) &&
        read_constants(request, mode_keyword(call, NAME_constant_values), "constant_values") < 0) {
        return -1;
    }
    /* Like NumPy, look no further if there is nothing to compute from. */
    if (!(request->modes & (MIRRORS | VALUE_MODES)) || (has_widths && stays_empty(&request->pad))) {
        return 0;
    }
    PyObject *reflect_type = mode_keyword(call, NAME_reflect_type);
    if (reflect_type && read_reflect_type(request, reflect_type) < 0) {
        return -1;
    }
    request->is_generic |= (request->modes & VALUE_MODES) && request->pad.number == NOT_A_NUMBER;
    if ((request->modes & STATISTICS) &&
        read_stat_length(request, mode_keyword(call, NAME_stat_length)) < 0) {
        return -1;
    }
    if (request->modes & mode_bit(MODE_LINEAR_RAMP)) {
        return read_end_values(request, mode_keyword(call, NAME_end_values));
    }
    return 0;
}

int request_read_mode(Request *request, PyObject *mode, bool has_widths)
{
    if (!mode) {
        mode = request->call->state->names[NAME_constant];
    } else if (!PyUnicode_CheckExact(mode) && PyCallable_Check(mode)) {
        request->callable = mode;
        request->is_generic = true;
        return 0;
    }
    if (read_names(request, mode) < 0 || check_keywords(request, mode) < 0 ||
        (has_widths && check_empty_axes(&request->pad) < 0)) {
        return -1;
    }
    return read_keywords(request, has_widths);
}
