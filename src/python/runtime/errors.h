#pragma once

#include "python/runtime/state.h"

/* Turns the request layer's refusals into exceptions. */
extern HIDDEN Reporter python_reporter;

/* Puts a name in front of the pending exception's message, as "name: message". Returns -1. */
int name_error(const char *format, ...);
