/* What a call asks for, in plain C. Every public function is a Pad, or a few of them. */
#pragma once

#include "kernels/kernels.h"

#include <string.h>

enum { MAX_AXES = 64 };

typedef enum { STATUS_OK, STATUS_NO_MEMORY, STATUS_STOPPED } Status;

/* Passes a failure on to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const Status tried = (call);                                                               \
        if (tried != STATUS_OK) {                                                                  \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

typedef enum {
    MODE_CONSTANT,
    MODE_EMPTY,
    MODE_EDGE,
    MODE_WRAP,
    MODE_REFLECT,
    MODE_SYMMETRIC,
    /* The value modes compute their border. Those above only copy bytes. */
    MODE_ODD_REFLECT,
    MODE_ODD_SYMMETRIC,
    MODE_LINEAR_RAMP,
    MODE_MAXIMUM,
    MODE_MINIMUM,
    MODE_MEAN,
    MODE_MEDIAN,
    MODE_COUNT,
} Mode;

enum { BEFORE, AFTER };

typedef struct {
    Mode mode;
    Precision precision;   /* of a ramp */
    ptrdiff_t width;       /* before any cut, so never negative */
    ptrdiff_t stat_length; /* may exceed the axis */
    const char *value;     /* a constant, as one element; or a ramp's end value */
} Side;

/* Positions count from the first element of the data, so the border before it is negative.
   The result is the window of `extent` positions from `first`: cropping only moves the window. */
typedef struct {
    ptrdiff_t length;
    ptrdiff_t first, extent;
    ptrdiff_t spacing; /* positions from one element to the next; above 1 only with a constant */
    ptrdiff_t src_stride, dst_stride;
    Side sides[2];
} Axis;

/* Copies elements that are more than their bytes. It stops the call's Progress if it fails. */
typedef struct Mover {
    void (*move)(struct Mover *self, char *dst, const char *src, const Nest *nest, ptrdiff_t cell);
} Mover;

typedef struct {
    char *dst;
    const char *src;
    ptrdiff_t itemsize;
    int ndim;
    Number number;       /* for the value modes */
    bool is_swapped;     /* the numbers are not in native byte order */
    bool keeps_interior; /* `src` is the interior of `dst`, and is not written */
    bool is_reused;      /* `dst` has been written before, so its pages are in memory */
    Mover *mover;        /* NULL for plain bytes */
    Axis axes[MAX_AXES];
} Pad;

/* The positions from `start` up to, but without, `stop`. */
typedef struct {
    ptrdiff_t start, stop;
} Span;

static inline ptrdiff_t span_length(Span span)
{
    return span.stop - span.start;
}

static inline bool is_value_mode(Mode mode)
{
    return mode >= MODE_ODD_REFLECT;
}

static inline bool is_statistic(Mode mode)
{
    return mode >= MODE_MAXIMUM;
}

static inline bool is_odd_reflection(Mode mode)
{
    return mode == MODE_ODD_REFLECT || mode == MODE_ODD_SYMMETRIC;
}

static inline Span window_of(const Axis *axis)
{
    return (Span){axis->first, axis->first + axis->extent};
}

/* The part of the window that lies in the border on one side. */
static inline Span border_span(const Axis *axis, int side)
{
    const ptrdiff_t stop = axis->first + axis->extent;
    if (side == BEFORE) {
        return (Span){axis->first, clamp(0, axis->first, stop)};
    }
    return (Span){clamp(axis->length, axis->first, stop), stop};
}

/* The part of the window that lies in the data. */
static inline Span kept_span(const Axis *axis)
{
    return (Span){border_span(axis, BEFORE).stop, border_span(axis, AFTER).start};
}

static inline bool reaches(const Axis *axis, int side)
{
    return side == BEFORE ? axis->first < 0 : axis->first + axis->extent > axis->length;
}

static inline bool has_border(const Axis *axis)
{
    return reaches(axis, BEFORE) || reaches(axis, AFTER);
}

static inline bool computes_side(const Axis *axis, int side)
{
    return is_value_mode(axis->sides[side].mode) && reaches(axis, side);
}

/* Whether the window reaches a value mode's border on any of the first `count` axes. */
static inline bool computes_any(const Pad *pad, int count)
{
    for (int i = 0; i < count; i++) {
        if (computes_side(&pad->axes[i], BEFORE) || computes_side(&pad->axes[i], AFTER)) {
            return true;
        }
    }
    return false;
}

/* Whether an axis has length 0 even when padded. */
static inline bool stays_empty(const Pad *pad)
{
    for (int i = 0; i < pad->ndim; i++) {
        const Axis *axis = &pad->axes[i];
        if (axis->length == 0 && axis->sides[BEFORE].width == 0 && axis->sides[AFTER].width == 0) {
            return true;
        }
    }
    return false;
}

/* Saturates. */
static inline ptrdiff_t result_bytes(const Pad *pad)
{
    ptrdiff_t bytes = pad->itemsize;
    for (int i = 0; i < pad->ndim; i++) {
        bytes = saturating_product(bytes, pad->axes[i].extent);
    }
    return bytes;
}

/* Sets the widths and the window. Negative widths cut. Returns false if a position overflows. */
static inline bool axis_set_widths(Axis *axis, ptrdiff_t before, ptrdiff_t after)
{
    ptrdiff_t uncut;
    axis->sides[BEFORE].width = larger(before, 0);
    axis->sides[AFTER].width = larger(after, 0);
    if (before == PTRDIFF_MIN || add_overflows(axis->length, larger(before, 0), &uncut) ||
        add_overflows(uncut, larger(after, 0), &uncut)) {
        return false;
    }
    axis->first = -before;
    if (add_overflows(axis->length + after, before, &axis->extent)) {
        axis->extent = -1;
    }
    return true;
}

static inline void set_window(Axis *axis, Span span)
{
    axis->first = span.start;
    axis->extent = span_length(span);
}

/* Shrinks the window to a part of itself, which stays where it was in the result. */
static inline void narrow_window(Pad *pad, int index, Span span)
{
    Axis *axis = &pad->axes[index];
    pad->dst += (span.start - axis->first) * axis->dst_stride;
    set_window(axis, span);
}

/* Plain assignment would copy all MAX_AXES axes. */
static inline void pad_assign(Pad *pad, const Pad *from)
{
    memcpy(pad, from, offsetof(Pad, axes) + (size_t)from->ndim * sizeof(Axis));
}

/* Lists the axes from the largest stride in the result to the smallest. */
void order_axes(const Pad *pad, int order[MAX_AXES]);

/* Gives the result dense strides in its present order of axes. Returns result_bytes(). */
ptrdiff_t lay_out_densely(Pad *pad);

/* Makes `pad` a plain copy into its own window, from the result of `from`. */
void read_result_of(Pad *pad, const Pad *from);

/* Whether np.pad gives this source a result in Fortran order. */
bool source_is_fortran(const Pad *pad);
