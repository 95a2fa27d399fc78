/* The Python objects that the recorder uses. padext._fuse hands them over when it is imported, and
   they never change afterwards. */
#pragma once

#include "python/runtime/arrays.h"

/* Each operator, with its ufunc and its function in the operator module. */
#define FOR_EACH_BINARY_OPERATOR(X)                                                                \
    X(add, "add", "add")                                                                           \
    X(subtract, "subtract", "sub")                                                                 \
    X(multiply, "multiply", "mul")                                                                 \
    X(true_divide, "divide", "truediv")                                                            \
    X(floor_divide, "floor_divide", "floordiv")                                                    \
    X(remainder, "remainder", "mod")                                                               \
    X(lshift, "left_shift", "lshift")                                                              \
    X(rshift, "right_shift", "rshift")                                                             \
    X(and, "bitwise_and", "and_")                                                                  \
    X(or, "bitwise_or", "or_")                                                                     \
    X(xor, "bitwise_xor", "xor")                                                                   \
    X(matrix_multiply, "matmul", "matmul")
#define FOR_EACH_UNARY_OPERATOR(X)                                                                 \
    X(negative, "negative", "neg")                                                                 \
    X(positive, "positive", "pos")                                                                 \
    X(absolute, "absolute", "abs")                                                                 \
    X(invert, "invert", "invert")
/* The comparisons are in the order of Py_LT to Py_GE. */
#define FOR_EACH_OPERATOR(X)                                                                       \
    FOR_EACH_BINARY_OPERATOR(X)                                                                    \
    X(power, "power", "pow")                                                                       \
    FOR_EACH_UNARY_OPERATOR(X)                                                                     \
    X(less, "less", "lt")                                                                          \
    X(less_equal, "less_equal", "le")                                                              \
    X(equal, "equal", "eq")                                                                        \
    X(not_equal, "not_equal", "ne")                                                                \
    X(greater, "greater", "gt")                                                                    \
    X(greater_equal, "greater_equal", "ge")

#define OPERATOR_NUMBER(slot, ufunc, function) OPERATOR_##slot,
typedef enum { FOR_EACH_OPERATOR(OPERATOR_NUMBER) OPERATOR_COUNT } Operator;

/* padext/_fuse/tools.py defines each of these under the same name, and says what it is. */
/* clang-format off */
#define FOR_EACH_TOOL(X)                                                                           \
    X(handlers) X(handlers_if_pending) X(where) X(numpy_pad) X(numpy_roll) X(memmap) X(pad)        \
    X(roll) X(getitem) X(setitem) X(contains) X(get_attribute) X(divide_with_remainder)            \
    X(modular_power) X(filters_name) X(implementation_name) X(mode_name) X(out_name) X(array_name) \
    X(array_priority_name) X(numpy_ufuncs) X(shared_keywords) X(takes_dict_widths) X(writers)      \
    X(resolve) X(power_ufunc) X(watched_flags) X(error_state) X(default_error_state)               \
    X(warnings_namespace) X(warnings_context) X(give_warnings) X(restore_deeply) X(square)         \
    X(copy_modes) X(elides_temporaries) X(partial) X(captured_by) X(explain_refusal)               \
    X(route_name) X(find_route_name) X(assign_row) X(may_misread_bytes)
/* clang-format on */

#define DECLARE_TOOL(name) PyObject *name;
typedef struct {
    FOR_EACH_TOOL(DECLARE_TOOL)
    PyObject *ufuncs[OPERATOR_COUNT], *operators[OPERATOR_COUNT];
    PyObject *inplace_operators[OPERATOR_power + 1];
    PyArray_Descr *dtypes[NPY_HALF + 1]; /* by type number, as are the next */
    Number numbers[NPY_HALF + 1];
    int default_flags; /* those that NumPy's default errstate warns of */
} Tools;

extern HIDDEN Tools tools;

int load_tools(PyObject *namespace);

/* The floating-point flags that the present np.errstate warns of. Returns RUNS_AT_ONCE if it does
   more than warn, or -1. */
enum { RUNS_AT_ONCE = 1 << 20 };
int read_error_state(void);

/* Whether the recorder computes with this type: numbers, but for long doubles. */
static inline bool is_fused_type(int type)
{
    return PyTypeNum_ISNUMBER(type) && type != NPY_LONGDOUBLE && type != NPY_CLONGDOUBLE;
}

static inline bool is_fused_dtype(PyArray_Descr *dtype)
{
    return is_fused_type(dtype->type_num) && PyArray_ISNBO(dtype->byteorder) &&
           !PyDataType_METADATA(dtype);
}

/* After a failed attempt to record: clears an ordinary exception, which NumPy will raise in its own
   words, and returns 0. Returns -1 for the others, such as KeyboardInterrupt. */
static inline int leave_to_numpy(void)
{
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) {
        return -1;
    }
    PyErr_Clear();
    return 0;
}
