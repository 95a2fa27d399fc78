/* Arguments that give a value for each side of each axis, read through NumPy. */
#pragma once

#include "python/runtime/request.h"
#include "request/widths.h"

/* A copy of the argument as an array, which `pairs` points into. `object` is NULL for 0. */
PyArrayObject *read_pairs(const ArrayRequest *request, Pairs *pairs, PyObject *object,
                          const char *argument);

/* A new reference: a Python scalar from a table, and else a NumPy scalar. */
PyObject *pair_object(PyArrayObject *array, const Pairs *pairs, int slot);

/* These two leave negative numbers to the request layer. */
int read_widths(const ArrayRequest *request, Counts *widths, PyObject *object);
int read_stat_lengths(const ArrayRequest *request, Counts *lengths, PyObject *object);
