/* Arguments that hold several entries, however they are spelled. */
#pragma once

#include "python/runtime/state.h"

/* A new tuple of the entries, by position, or of the first `most` + 1 if there are more, so that an
   endless iterable is refused like any other that is too long. */
PyObject *take_entries(PyObject *iterable, Py_ssize_t most);

/* The same for a sequence or an array of any library. Returns NULL without an exception for
   anything else, which is a single value. */
PyObject *entries_of(PyObject *object, Py_ssize_t most);

/* For messages: the number of entries in `object`, which gave `entries`, as "3" or "at least 3". */
typedef struct {
    char text[32];
} EntryCount;

EntryCount count_entries(PyObject *object, PyObject *entries, Py_ssize_t most);

/* A dict, or another mapping that is no array. */
bool is_mapping(PyObject *object);

/* Whether the object says what its elements are, as arrays and buffers do and lists do not. */
bool is_array_like(PyObject *object);
