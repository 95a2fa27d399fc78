/* A request while it is read from an AbiCall. */
#pragma once

#include "numba/abi.h"
#include "request/request.h"

typedef struct {
    Reporter base; /* first, so that its callback can find the rest */
    AbiError error;
    char *message;
} AbiReporter;

typedef struct {
    Request base; /* first, likewise */
    const AbiCall *call;
    AbiReporter reporter;
} AbiRequest;

static inline Layout layout_of(const AbiArray *array)
{
    return (Layout){array->data, array->shape, array->strides, array->ndim, array->itemsize};
}
