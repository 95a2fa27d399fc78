/* The padding_config of lax_pad and of its adjoint. */
#pragma once

#include "request/request.h"

typedef struct {
    ptrdiff_t low, high, interior;
} Dilation;

/* Sets the modes, the spacings and the windows of axes whose lengths are known. */
int set_dilations(Request *request, const Dilation *config);

/* For a source that is dilated already: gives each axis the length that it had before. */
int undo_dilations(Request *request, const Dilation *config);
