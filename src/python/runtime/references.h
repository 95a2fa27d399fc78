/* Elements that own references are never copied as bytes. The walk is the same, but NumPy carries
   out each of its moves. */
#pragma once

#include "python/module.h"

typedef struct {
    Mover mover; /* first, so that its callback can find the rest */
    PyArrayObject *source, *result, *constants;
    Progress *progress;
} ReferenceMover;

void move_references(Mover *mover, char *dst, const char *src, const Nest *nest, ptrdiff_t cell);
