/* One call of a fused function. */
#pragma once

#include "python/fusion/deferred.h"

typedef struct {
    PyObject *function;
    PyObject *args, *keywords; /* a tuple; and a dict of the call's own, or NULL */
    PyObject *named; /* a tuple of the globals that it names, as (dict, key), and of its cells */
    bool is_method;
    PyObject *log; /* a list for explain, or NULL */
} FusedCall;

PyObject *call_fused(const FusedCall *call);

/* The array to leave in place of a deferred one when a call ends, as a new reference. It is the
   deferred array itself if that belongs to a call that this thread has yet to end. */
PyObject *settled_array(PyObject *deferred);

/* For restore_deeply, while it runs: whether any deferred array of its call is still alive. */
PyObject *has_deferred_arrays(PyObject *module, PyObject *capsule);
