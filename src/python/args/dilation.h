#pragma once

#include "python/runtime/state.h"
#include "request/dilation.h"

/* Reads one triple for each axis. */
int read_padding_config(Dilation config[MAX_AXES], PyObject *object, int ndim);
