/* pad and fill_border for compiled callers, which have no Python objects and may lack the GIL.

   padext/_numba/_abi.py mirrors these declarations, and Numba's disk cache keeps code that was
   compiled against them. So they use none of the core's types, and must not change: add a
   function under a new name instead. */
#pragma once

#include <stddef.h>

/* Booleans, integers, or single or double precision numbers, in native byte order. */
typedef struct {
    char *data;
    const ptrdiff_t *shape, *strides;
    ptrdiff_t ndim;
    ptrdiff_t kind; /* NumPy's letter: one of "biufc" */
    ptrdiff_t itemsize;
} AbiArray;

typedef struct {
    const void *data;
    ptrdiff_t length;
    ptrdiff_t character_size; /* 1, 2 or 4 */
} AbiText;

/* An argument that was not given is NULL. */
typedef struct {
    const AbiArray *array;
    const AbiArray *pad_width; /* integers */
    const AbiArray *out;       /* has the dtype of `array`, and as many axes */
    const AbiArray *constant_values, *end_values, *stat_length;
    const AbiText *reflect_type;
    const AbiText *modes;
    ptrdiff_t mode_count; /* 1, or one for each side of each axis */
    ptrdiff_t crops;
    ptrdiff_t out_is_new;
} AbiCall;

typedef enum {
    ABI_OK,
    ABI_VALUE_ERROR,
    ABI_TYPE_ERROR,
    ABI_OVERFLOW_ERROR,
    ABI_MEMORY_ERROR,
} AbiError;

enum { ABI_MESSAGE_BYTES = 256 };

/* Each returns an AbiError, and unless that is ABI_OK, explains it in `message`, in ASCII. */

/* Reads only `array`, `pad_width` and `crops`. */
int abi_result_shape(const AbiCall *call, char *message, ptrdiff_t *shape);

int abi_pad(const AbiCall *call, char *message);

/* `array` is the padded one. */
int abi_fill_border(const AbiCall *call, char *message);
