/* The way to padext._generic, which serves what has no kernel. */
#pragma once

#include "python/runtime/request.h"

/* Calls a function of a private module. `format` builds its tuple of arguments. */
PyObject *call_python(const char *module, const char *function, const char *format, ...);

/* The source padded by the request's widths, without any cut. The keywords for a callable mode are
   all but those of the first `own_parameters` parameters. */
PyArrayObject *pad_generically(const Request *request, PyArrayObject *source, int own_parameters);
