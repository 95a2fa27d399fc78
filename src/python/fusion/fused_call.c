#include "python/fusion/fused_call.h"

#include "python/fusion/arguments.h"
#include "python/fusion/overwrite.h"
#include "python/fusion/passes.h"

PyObject *settled_array(PyObject *deferred)
{
    if (recording_of(deferred)) {
        return Py_NewRef(deferred);
    }
    const Use use = ((Deferred *)deferred)->recording->is_open ? USE_KEEP : USE_READ;
    return (PyObject *)real_array((Deferred *)deferred, use, NULL);
}

typedef struct {
    Recording *recording;
    int levels;      /* of holders that are still to be opened */
    Py_ssize_t most; /* of the items of each */
    bool is_result;
} Restoration;

/* NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it */
static int restore_item(void *context, PyObject *item, PyObject **replacement)
{
    Restoration *restoration = context;
    if (is_deferred(item)) {
        /* Another thread's call will restore its own in the arguments that both share. */
        if (restoration->is_result || !((Deferred *)item)->recording->is_open) {
            *replacement = settled_array(item);
            return *replacement ? 0 : -1;
        }
        return 0;
    }
    *replacement = Py_XNewRef(leased_original(restoration->recording, item));
    if (restoration->levels == 0 || !can_hold(item)) {
        return 0;
    }
    restoration->levels--;
    const int status = visit_items(item, restoration->most, restore_item, restoration, replacement);
    restoration->levels++;
    return status;
}

static void restore_arguments(const FusedCall *call, Restoration *restoration)
{
    PyObject *args = NULL;
    visit_arguments(call, restore_item, restoration, &args);
    Py_XDECREF(args);
}

/* The first exception of a call, which waits while the call is wound up. */
typedef struct {
    PyObject *type, *value, *traceback;
} Failure;

/* Takes the exception that is set, if any, and then drops the result. An interruption displaces an
   ordinary exception. */
static void note_failure(Failure *failure, PyObject **result)
{
    if (!PyErr_Occurred()) {
        return;
    }
    if (failure->type && PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
        return;
    }
    const Failure earlier = *failure;
    PyErr_Fetch(&failure->type, &failure->value, &failure->traceback);
    Py_XDECREF(earlier.type);
    Py_XDECREF(earlier.value);
    Py_XDECREF(earlier.traceback);
    Py_CLEAR(*result);
}

static bool is_interrupted(const Failure *failure)
{
    return failure->type && !PyErr_GivenExceptionMatches(failure->type, PyExc_Exception);
}

static const char RECORDING_CAPSULE[] = "padext.recording";

PyObject *has_deferred_arrays(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const Recording *recording = PyCapsule_GetPointer(capsule, RECORDING_CAPSULE);
    return recording ? PyBool_FromLong(recording->references > 1) : NULL;
}

static void restore(const FusedCall *call, Recording *recording, PyObject **result,
                    Failure *failure)
{
    enum { FEW_ITEMS = 8 };
    PyObject *real = NULL;
    if (*result &&
        restore_item(&(Restoration){recording, 2, MOST_SEARCHED, true}, *result, &real) == 0 &&
        real) {
        Py_SETREF(*result, real);
    }
    note_failure(failure, result);
    restore_arguments(call, &(Restoration){recording, 1, MOST_SEARCHED, false});
    note_failure(failure, result);
    if (recording->references > 1) { /* most likely at the end of a history */
        restore_arguments(call, &(Restoration){recording, 3, FEW_ITEMS, false});
        note_failure(failure, result);
    }

    lock_recording(recording);
    end_exposures(recording);
    unlock_recording(recording);
    if (recording->references > 1) { /* some deferred array is still alive */
        /* After Ctrl-C, what lies outside the arguments is computed only on demand. */
        real = PyObject_CallFunction(
            tools.restore_deeply, "NOOON", PyCapsule_New(recording, RECORDING_CAPSULE, NULL),
            *result ? *result : Py_None, call->args, call->keywords ? call->keywords : Py_None,
            is_interrupted(failure) ? PyTuple_New(0) : Py_NewRef(call->named));
        if (real && *result) {
            Py_SETREF(*result, Py_NewRef(real));
        }
        Py_XDECREF(real);
        note_failure(failure, result);
    }
}

/* Consumes `result`, which is NULL after an error, and the recording. */
static PyObject *end_call(const FusedCall *call, Recording *recording, PyObject *result)
{
    Failure failure = {0};
    note_failure(&failure, &result);
    lock_recording(recording);
    recording->is_open = false;
    /* After Ctrl-C, only what the arguments hold is computed now. The rest can be on demand. */
    if (!is_interrupted(&failure)) {
        compute_buffers(recording, 0, NULL);
        note_failure(&failure, &result);
    }
    unlock_recording(recording);

    restore(call, recording, &result, &failure);
    if (failure.type) {
        lock_recording(recording);
        detach_readers(recording);
        unlock_recording(recording);
        note_failure(&failure, &result);
    }
    if (recording->warnings) {
        Py_XDECREF(PyObject_CallOneArg(tools.give_warnings, recording->warnings));
        note_failure(&failure, &result);
    }
    release_recording(recording);
    if (failure.type) {
        PyErr_NormalizeException(&failure.type, &failure.value, &failure.traceback);
        Py_XDECREF(PyObject_CallOneArg(tools.explain_refusal, failure.value));
        note_failure(&failure, &result);
        PyErr_Restore(failure.type, failure.value, failure.traceback);
    }
    return result;
}

PyObject *call_fused(const FusedCall *call)
{
    Recording *recording = NULL;
    PyObject *args = NULL;
    PyObject *result = defer_arguments(call, &recording, &args) == 0
                           ? PyObject_Call(call->function, args, call->keywords)
                           : NULL;
    Py_DECREF(args);
    return recording ? end_call(call, recording, result) : result;
}
