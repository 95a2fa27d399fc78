/* Routes NumPy's functions, ufuncs and methods: to the recorder, to a handler in padext._fuse, or
   to NumPy itself with real arrays. */
#pragma once

#include "python/fusion/handover.h"

PyObject *dispatch_ufunc(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *dispatch_function(PyObject *self, PyObject *const *args, Py_ssize_t nargs);

/* Has the handler for a function take a call, if there is one. Returns as those in operations.h. */
int dispatch_to_handler(PyObject *function, Arguments arguments, PyObject **result);

/* Any attribute of ndarray that the deferred array does not answer itself. */
PyObject *dispatch_attribute(PyObject *self, PyObject *name);
