/* A holder is a tuple, a list, a dict or an object with attributes. For the length of a call, the
   arrays that the arguments hold are replaced by deferred ones. */
#pragma once

#include "python/fusion/deferred.h"

/* Sets `*replacement` to a new reference, or leaves it NULL. Returns 0 or -1. */
typedef int ItemVisitor(void *context, PyObject *item, PyObject **replacement);

/* Visits what a holder holds. If that is more than `most` items, it visits only the ends of a list,
   and nothing of the others. A tuple with replaced items is made anew, in `*replacement`. Other
   holders are changed in place. */
int visit_items(PyObject *holder, Py_ssize_t most, ItemVisitor *visit, void *context,
                PyObject **replacement);

/* A function, a method or a partial, any of which may carry arrays with it. */
bool is_callback(PyObject *object);

/* Whether an object can be a holder. */
bool can_hold(PyObject *object);
