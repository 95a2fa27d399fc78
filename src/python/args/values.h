/* Converts constant_values and end_values once, as NumPy would, into bytes for the kernels. */
#pragma once

#include "python/runtime/request.h"

/* Gives their values to the sides that take this keyword. `object` is NULL for the default. */
int read_values(ArrayRequest *request, Keyword keyword, PyObject *object, const char *argument);
