/* From a request that has been accepted to its result. */
#pragma once

#include "python/runtime/request.h"

/* Returns a new result, or `out` if that is not NULL. */
PyObject *deliver(Request *request, PyArrayObject *source, PyObject *out);

/* Runs the request from the memory of `source` into `result`, which has the window's shape. */
int write_result(Request *request, Status (*run)(Pad *, Progress *), PyArrayObject *source,
                 PyArrayObject *result);

/* Points the request at the last axes of `result`. */
void aim_at(Pad *pad, PyArrayObject *result);

/* Copies a result that had to be made apart into `out`, and returns that. Consumes `result`. */
PyObject *hand_over(const Call *call, PyArrayObject *result, PyObject *out);

/* Roughly, in bytes copied or their like. */
ptrdiff_t work_of(const Request *request);

static inline bool computes(const Request *request)
{
    return request->modes >= mode_bit(MODE_ODD_REFLECT);
}
