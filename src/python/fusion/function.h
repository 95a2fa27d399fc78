/* What padext.fuse returns. */
#pragma once

#include "python/fusion/tools.h"

extern HIDDEN PyTypeObject FusedBaseType;

/* `keywords` may be NULL. `log` is a list for explain, or NULL. */
PyObject *call_by_route(PyObject *route, PyObject *args, PyObject *keywords, PyObject *log);
