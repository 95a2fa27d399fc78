/* An array can be deferred only if the function has no real array for the same memory, through
   which it could write unseen. So the arrays that would be deferred are listed first, and those
   that overlap any other within the function's reach are struck off. */
#include "python/fusion/arguments.h"

enum {
    SHORT_HOLDER = 64, /* the items of a longer tuple, list or dict are not deferred */
    DEEPEST_SEARCHED = 5,
    MOST_DEFERRED = 256,
};

typedef struct {
    PyObject *array;
    Bounds bounds;
    bool is_aliased;
    PyObject *deferred;
} Candidate;

typedef struct {
    const FusedCall *call;
    Recording *recording;
    bool joins_outer_call; /* an argument is deferred already */
    int level;             /* 0 for an argument, and 1 for what it holds */
    int deep_holders;      /* searched below level 1, which is bounded to keep a call quick */
    int count;
    Candidate candidates[MOST_DEFERRED];
} Survey;

static Candidate *find_candidate(Survey *survey, const PyObject *array)
{
    for (int i = 0; i < survey->count; i++) {
        if (survey->candidates[i].array == array) {
            return &survey->candidates[i];
        }
    }
    return NULL;
}

/* A sparse matrix or a table passes its own arrays to compiled code, so they are left real. */
static bool is_open_holder(const Survey *survey, PyObject *object)
{
    const FusedCall *call = survey->call;
    if (PyTuple_Check(object) || PyList_Check(object) || PyDict_Check(object)) {
        return (PyDict_Check(object) ? PyDict_GET_SIZE(object) : Py_SIZE(object)) <= SHORT_HOLDER;
    }
    return can_hold(object) && ((call->is_method && PyTuple_GET_SIZE(call->args) > 0 &&
                                 PyTuple_GET_ITEM(call->args, 0) == object) ||
                                (!_PyType_Lookup(Py_TYPE(object), tools.array_name) &&
                                 !_PyType_Lookup(Py_TYPE(object), tools.array_priority_name)));
}

/* NOLINTBEGIN(misc-no-recursion): `level` bounds it */

static int visit_deeper(Survey *survey, PyObject *holder, Py_ssize_t most, ItemVisitor *visit,
                        PyObject **replacement)
{
    survey->level++;
    const int status = visit_items(holder, most, visit, survey, replacement);
    survey->level--;
    return status;
}

static int list_candidate(void *context, PyObject *item, PyObject **replacement)
{
    Survey *survey = context;
    survey->joins_outer_call |= recording_of(item) != NULL;
    if (can_defer(item) && survey->count < MOST_DEFERRED && !find_candidate(survey, item)) {
        survey->candidates[survey->count++] =
            (Candidate){Py_NewRef(item), array_bounds((PyArrayObject *)item), false, NULL};
    }
    return survey->level == 0 && is_open_holder(survey, item)
               ? visit_deeper(survey, item, SHORT_HOLDER, list_candidate, replacement)
               : 0;
}

static void strike_off(Survey *survey, Bounds bounds)
{
    for (int i = 0; i < survey->count; i++) {
        Candidate *candidate = &survey->candidates[i];
        if (!candidate->is_aliased && bounds_overlap(candidate->bounds, bounds)) {
            candidate->is_aliased = true;
            strike_off(survey, candidate->bounds);
        }
    }
}

/* Whether the arrays in a holder are replaced where they lie, whichever way it is reached. */
static bool is_changed_in_place(const Survey *survey, PyObject *holder)
{
    bool is_argument = false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(survey->call->args); i++) {
        is_argument = is_argument || PyTuple_GET_ITEM(survey->call->args, i) == holder;
    }
    return is_argument && !PyTuple_Check(holder) && is_open_holder(survey, holder);
}

static int find_alias(void *context, PyObject *item, PyObject **replacement);

static int find_alias_in_callback(Survey *survey, PyObject *callback)
{
    PyObject *captured = PyObject_CallOneArg(tools.captured_by, callback);
    const int status =
        captured ? visit_deeper(survey, captured, MOST_SEARCHED, find_alias, &(PyObject *){NULL})
                 : -1;
    Py_XDECREF(captured);
    return status;
}

/* Visits what stays real. */
static int find_alias(void *context, PyObject *item, PyObject **replacement)
{
    Survey *survey = context;
    if (PyArray_Check(item)) {
        strike_off(survey, array_bounds((PyArrayObject *)item));
    } else if (PyMemoryView_Check(item) && PyMemoryView_GET_BUFFER(item)->buf) {
        const Py_buffer *view = PyMemoryView_GET_BUFFER(item);
        strike_off(survey, bounds_of(&(Layout){view->buf, view->shape, view->strides, view->ndim,
                                               view->itemsize}));
    } else if (is_callback(item)) {
        return survey->level < 2 && survey->count > 0 ? find_alias_in_callback(survey, item) : 0;
    } else if (survey->level < DEEPEST_SEARCHED && can_hold(item) &&
               !is_changed_in_place(survey, item) &&
               (survey->level < 2 || ++survey->deep_holders <= SHORT_HOLDER)) {
        return visit_deeper(survey, item, survey->level == 0 ? MOST_SEARCHED : SHORT_HOLDER,
                            find_alias, replacement);
    }
    return 0;
}

static int find_alias_in_argument(void *context, PyObject *item, PyObject **replacement)
{
    Survey *survey = context;
    if (can_defer(item) && find_candidate(survey, item)) {
        return 0;
    }
    return survey->level == 0 && is_open_holder(survey, item)
               ? visit_deeper(survey, item, SHORT_HOLDER, find_alias_in_argument, replacement)
               : find_alias(survey, item, replacement);
}

static int defer_item(void *context, PyObject *item, PyObject **replacement)
{
    Survey *survey = context;
    Candidate *candidate = PyArray_Check(item) ? find_candidate(survey, item) : NULL;
    if (candidate && !candidate->is_aliased) {
        if (!candidate->deferred) {
            candidate->deferred = defer_array(survey->recording, (PyArrayObject *)item);
        }
        *replacement = Py_XNewRef(candidate->deferred);
        return *replacement ? 0 : -1;
    }
    if (PyArray_Check(item) && survey->recording->log && PyArray_SIZE((PyArrayObject *)item) > 0) {
        return log_event(survey->recording, candidate ? "aliased" : "untouched",
                         Py_BuildValue("(O)", item));
    }
    return survey->level == 0 && is_open_holder(survey, item)
               ? visit_deeper(survey, item, SHORT_HOLDER, defer_item, replacement)
               : 0;
}

/* NOLINTEND(misc-no-recursion) */

int visit_arguments(const FusedCall *call, ItemVisitor *visit, void *context, PyObject **args)
{
    if (visit_items(call->args, PY_SSIZE_T_MAX, visit, context, args) < 0) {
        return -1;
    }
    return call->keywords ? visit_items(call->keywords, PY_SSIZE_T_MAX, visit, context, args) : 0;
}

static int find_named_aliases(Survey *survey)
{
    PyObject *named = survey->call->named;
    int status = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(named) && status == 0; i++) {
        PyObject *place = PyTuple_GET_ITEM(named, i);
        PyObject *value = PyCell_Check(place) ? PyCell_Get(place)
                                              : PyObject_GetItem(PyTuple_GET_ITEM(place, 0),
                                                                 PyTuple_GET_ITEM(place, 1));
        status = value ? find_alias(survey, value, &(PyObject *){NULL}) : leave_to_numpy();
        Py_XDECREF(value);
    }
    return status;
}

NEVER_INLINE int defer_arguments(const FusedCall *call, Recording **recording, PyObject **args)
{
    Survey survey;
    survey.call = call;
    survey.joins_outer_call = false;
    survey.level = survey.count = survey.deep_holders = 0;
    int status = visit_arguments(call, list_candidate, &survey, args);
    if (status == 0 && !survey.joins_outer_call) {
        *recording = survey.recording = open_recording(call->log);
        status = !*recording || visit_arguments(call, find_alias_in_argument, &survey, args) < 0 ||
                         find_named_aliases(&survey) < 0
                     ? -1
                     : visit_arguments(call, defer_item, &survey, args);
    }
    for (int i = 0; i < survey.count; i++) {
        Py_DECREF(survey.candidates[i].array);
        Py_XDECREF(survey.candidates[i].deferred);
    }
    *args = *args ? *args : Py_NewRef(call->args);
    return status;
}
