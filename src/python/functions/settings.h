#pragma once

#include "python/runtime/state.h"

/* Adds the functions about threads and tiers, and chooses their defaults. */
int add_settings(PyObject *module);
