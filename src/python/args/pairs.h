/* NumPy's rule for arguments that give a value for each side of each axis. */
#pragma once

#include "python/module.h"

typedef struct {
    PyArrayObject *array;
    ptrdiff_t axis_stride, side_stride;
    /* A table yields Python scalars; one value or one pair yields NumPy scalars. */
    bool is_table;
} Pairs;

/* On success, release pairs->array. */
int read_pairs(const State *state, Pairs *pairs, PyObject *object, int ndim, const char *argument);

/* A new reference. */
PyObject *pairs_item(const Pairs *pairs, int axis, int side);

typedef struct {
    bool is_table;
    ptrdiff_t of[MAX_AXES][2];
} Counts;

typedef enum { NO_NEGATIVES, NO_NEGATIVES_WITHOUT_CROP, NEGATIVES_CUT } Negatives;

int read_widths(const State *state, Counts *widths, PyObject *object, int ndim,
                Negatives negatives);

/* `object` may be NULL or None, for the whole axis. */
int read_stat_lengths(const State *state, Counts *lengths, PyObject *object, int ndim);
