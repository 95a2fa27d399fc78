/* A Pad, and what it needs kept alive while it is read from arguments and run. */
#pragma once

#include "python/runtime/arrays.h"
#include "python/args/call.h"
#include "python/args/pairs.h"

#include <stdalign.h>

enum { LARGEST_NUMBER = 2 * sizeof(long double) };

typedef struct {
    alignas(16) char bytes[LARGEST_NUMBER];
} SideValue;

typedef struct {
    const Call *call;
    PyArray_Descr *dtype;
    Watch source;
    unsigned modes;           /* a bit for each Mode on any side */
    bool is_generic;          /* the kernels cannot serve it */
    PyObject *callable;       /* the mode, if it is one; borrowed */
    bool widths_are_table;    /* a callable sees how they were spelled */
    PyArrayObject *constants; /* holds those that do not fit in `values` or own references */
    SideValue values[2][MAX_AXES][2]; /* constants, then end values */
    Pad pad;
} Request;

/* Begins a request for elements of `dtype`, with no source yet. */
void request_start(Request *request, const Call *call, PyArray_Descr *dtype, int ndim);

/* Begins a request whose source is `array`, with the data as its window. */
void request_start_from(Request *request, const Call *call, PyArrayObject *array);

/* Makes `array`, which has the request's dtype and axes, the source, and its data the window. */
void request_set_source(Request *request, PyArrayObject *array);

void request_release(Request *request);

int request_set_widths(Request *request, const Counts *widths);

/* Reads `mode`, which may be NULL, and the keywords that go with it. Set the widths first, or pass
   false for `has_widths` and call check_empty_axes for each source. */
int request_read_mode(Request *request, PyObject *mode, bool has_widths);

/* Only the constant and empty modes can extend an axis of length 0. */
int check_empty_axes(const Pad *pad);

/* Gives the constant sides, or the ramps, their values. `object` is NULL for the default. */
int read_constants(Request *request, PyObject *object, const char *argument);
int read_end_values(Request *request, PyObject *object);

Name name_of_mode(Mode mode);

static inline unsigned mode_bit(Mode mode)
{
    return 1U << mode;
}

static inline bool owns_references(PyArray_Descr *dtype)
{
    return PyDataType_FLAGCHK(dtype, NPY_ITEM_REFCOUNT);
}
