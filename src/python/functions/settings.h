#pragma once

#include "python/runtime/state.h"

/* Adds the functions about threads and tiers, and applies the environment variables. */
int add_settings(PyObject *module);
