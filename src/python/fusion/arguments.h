/* Replaces the arrays among the arguments of a fused call by deferred ones. */
#pragma once

#include "python/fusion/fused_call.h"
#include "python/fusion/holders.h"

/* The items of a longer holder are neither searched for aliases nor restored quickly. */
enum { MOST_SEARCHED = 4096 };

/* Opens a recording, unless the call is to be part of an outer one. Sets `*args` either way. */
int defer_arguments(const FusedCall *call, Recording **recording, PyObject **args);

/* `*args` gets a new tuple if any positional argument is replaced. */
int visit_arguments(const FusedCall *call, ItemVisitor *visit, void *context, PyObject **args);
