/* A Pad while it is read from an AbiCall. */
#pragma once

#include "numba/abi.h"
#include "core/plan.h"

#include <stdalign.h>

/* Passes an error on to the caller. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const AbiError checked = (call);                                                           \
        if (checked != ABI_OK) {                                                                   \
            return checked;                                                                        \
        }                                                                                          \
    } while (0)

typedef struct {
    alignas(16) char bytes[2 * sizeof(double)];
} Element;

typedef struct {
    const AbiCall *call;
    char *message;
    Element values[MAX_AXES][2];
    Pad pad;
} Job;

/* Words the job's message, and returns `error`. */
__attribute__((cold, format(printf, 3, 4))) AbiError refuse(const Job *job, AbiError error,
                                                            const char *format, ...);

/* An argument with a number for each side of each axis, broadcast as NumPy does. */
typedef struct {
    const AbiArray *array;
    const char *argument;
    ptrdiff_t axis_stride, side_stride;
    bool is_table; /* NumPy makes Python numbers of a table, which convert by other rules */
} SideNumbers;

AbiError read_side_numbers(const Job *job, SideNumbers *numbers, const AbiArray *array,
                           const char *argument);

static inline const char *item_at(const SideNumbers *numbers, int axis, int side)
{
    return numbers->array->data + axis * numbers->axis_stride + side * numbers->side_stride;
}

/* Rounds to an integer, and saturates. */
ptrdiff_t convert_count(const SideNumbers *numbers, int axis, int side);

static inline ptrdiff_t count_at(const SideNumbers *numbers, int axis, int side)
{
    ptrdiff_t count;
    if (numbers->array->kind != 'i' || numbers->array->itemsize != sizeof count) {
        return convert_count(numbers, axis, side);
    }
    memcpy(&count, item_at(numbers, axis, side), sizeof count);
    return count;
}

/* Each gives one side its value, if its mode takes one. */
AbiError set_constant(Job *job, const SideNumbers *numbers, int axis, int side);
AbiError set_end_value(Job *job, const SideNumbers *numbers, int axis, int side);

/* Reads the modes and their keywords. Set the widths first. */
AbiError read_modes(Job *job);

/* Runs the job into `out`, which may overlap the source. */
AbiError write_into(Job *job, const AbiArray *out, const char *argument);
