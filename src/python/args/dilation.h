/* The padding_config of lax_pad and of its adjoint. */
#pragma once

#include "python/module.h"

typedef struct {
    ptrdiff_t low, high, interior;
} Dilation;

/* Reads one triple for each axis. */
int read_padding_config(Dilation config[MAX_AXES], PyObject *object, int ndim);

/* Sets the mode, the spacing and the window of an axis whose length is known. */
int dilate_axis(Axis *axis, Dilation dilation, int index);
