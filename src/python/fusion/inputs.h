/* Reads the operands of a recorded operation. Each function needs the recording's lock.

   Recording is always optional. A function that returns an int gives RECORDED; or DECLINED, having
   changed nothing, so that NumPy can do the work or raise its own error; or -1. */
#pragma once

#include "python/fusion/deferred.h"

enum { DECLINED = 0, RECORDED = 1 };

/* Python's own numbers, which take on the type of the arrays beside them. These follow NumPy's type
   numbers. */
enum { WEAK_INT = NPY_HALF + 1, WEAK_FLOAT, WEAK_COMPLEX };

typedef struct {
    PyObject *object; /* borrowed */
    int type;
    Shape shape; /* a scalar has no axes */
    Strided layout;
    PyArrayObject *array; /* borrowed; NULL for a pending array or a scalar object */
    bool is_volatile;     /* an array that code out of sight may write */
} Input;

int read_input(Recording *recording, PyObject *object, Input *input);

static inline bool is_pending_input(const Input *input)
{
    return !input->array && input->shape.ndim > 0;
}

/* Whether a volatile input is better read at once than copied, for a result of this shape. */
bool is_worth_reading_now(const Input *input, const Shape *shape);

/* The input's present elements, in `type` and broadcast to `shape`. The node is a new reference. A
   volatile array is copied, unless the value `runs_now`: before any other Python code. */
int access_input(Recording *recording, const Input *input, int type, const Shape *shape,
                 bool runs_now, Access *access);

/* Casts one number. Returns whether that raised no floating-point flag, and leaves none raised. */
bool cast_element(void *dst, Number to, const void *src, Number from);

/* Replaces a value by its cast. `name` is the operation's in warnings. */
int cast_access(Recording *recording, Access *access, const Shape *shape, int type,
                const char *name, int watched);

/* Widens `shape`, or returns false if the two do not broadcast. */
bool broadcast_with(Shape *shape, const Shape *other);

/* Whether an array of shape `from` can be assigned to one of shape `to`. */
bool broadcasts_to(const Shape *from, const Shape *to);

/* The strides of a new array, by NumPy's rules: for the result of a ufunc, and for np.empty_like
   with an order of 'C', 'F', 'A' or 'K'. */
void lay_out_result(Strided *layout, const Shape *shape, int type, const Input *inputs, int count);
void lay_out_like(Strided *layout, const Input *like, int type, char order);

/* Wraps a new value as a deferred array, and consumes the reference to its node. */
int finish_value(Recording *recording, const Access *value, const Shape *shape,
                 const Strided *layout, PyObject **result);

/* Stores the largest graphs, if `node` has made one too large. */
int bound_graph(Recording *recording, Node *node);
