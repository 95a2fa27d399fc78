/* Records ufuncs, copies, casts, assignments and reductions. */
#include "python/fusion/loops.h"
#include "python/fusion/operations.h"
#include "python/fusion/passes.h"
#include "python/fusion/strength.h"
#include "python/fusion/writes.h"
#include "core/settings.h"

static int read_watched_flags(Recording *recording, int *watched)
{
    *watched = watched_flags(recording);
    return *watched < 0 ? -1 : *watched != RUNS_AT_ONCE;
}

/* ---- Ufuncs ---- */

typedef struct {
    const ResolvedLoop *loop;
    Input inputs[MAX_INPUTS];
    int count;
    Shape shape;
    int watched;
} UfuncCall;

/* The integer loops raise an exception for a negative exponent. The float loops take short cuts,
   with other bits, for an exponent at stride 0. */
static bool is_safe_exponent(const UfuncCall *call, const Access *exponent)
{
    const Input *given = &call->inputs[1];
    const Node *node = exponent->node;
    if (!is_signed_integer(node->number)) {
        return given->shape.ndim == 0 || shapes_are_equal(&given->shape, &call->shape);
    }
    const ptrdiff_t highest = PY_LITTLE_ENDIAN ? number_size(node->number) - 1 : 0;
    return node->kind == NODE_CONSTANT && !(node->constant.bytes[highest] & 0x80);
}

static int access_operand(Recording *recording, const UfuncCall *call, int index, bool runs_now,
                          Access *access)
{
    const ResolvedLoop *loop = call->loop;
    const Input *input = &call->inputs[index];
    PROCEED_IF(access_input(recording, input, loop->types[index], &call->shape, runs_now, access));
    if (index == 1 && loop->ufunc == tools.ufuncs[OPERATOR_power] &&
        !is_safe_exponent(call, access)) {
        return DECLINED;
    }
    /* A loop may run other code for a scalar, so an array that is full of one number must not
       look like one. The condition of `where` never may. */
    const bool is_array = input->shape.ndim > 0 || (index == 0 && loop->ufunc == tools.where);
    if (is_array && access->node->kind == NODE_CONSTANT && loop->operation.opcode == LINK_NONE) {
        return cast_access(recording, access, &call->shape, loop->types[index], "cast", 0);
    }
    return RECORDED;
}

static int make_operation(Recording *recording, const UfuncCall *call, bool runs_now, Access *value)
{
    const ResolvedLoop *loop = call->loop;
    Access accesses[MAX_INPUTS];
    accesses[0].node = NULL;
    int outcome = RECORDED;
    int count = 0;
    for (; count < call->count && outcome == RECORDED; count++) {
        const bool reads_now = runs_now || is_worth_reading_now(&call->inputs[count], &call->shape);
        outcome = access_operand(recording, call, count, reads_now, &accesses[count]);
    }
    if (outcome == RECORDED && count == 2 && call->inputs[1].shape.ndim == 0) {
        outcome = reduce_strength(&loop, accesses[1].node);
    }
    if (outcome == RECORDED) {
        Value *made = new_pending(recording, NODE_OPERATION, call->loop->types[count], &call->shape,
                                  accesses, count, loop->cost);
        outcome = made ? RECORDED : -1;
        if (made) {
            made->node.operation = loop->operation;
            made->node.operation.watched_flags = call->watched;
            if (loop->ufunc == tools.where) {
                const int size = size_class(number_size(made->node.number));
                made->node.operation.loop = active_kernels()->elementwise->where[size];
            }
            made->name = call->loop->name;
            value->node = &made->node;
            set_identity(&value->map, &call->shape);
        }
    }
    for (int i = 0; i < count; i++) {
        release(recording, accesses[i].node);
    }
    return outcome;
}

static int read_call(Recording *recording, PyObject *ufunc, PyObject *const *operands, int count,
                     UfuncCall *call)
{
    int types[MAX_INPUTS];
    call->count = count;
    call->shape.ndim = 0;
    PROCEED_IF(read_watched_flags(recording, &call->watched));
    for (int i = 0; i < count; i++) {
        PROCEED_IF(read_input(recording, operands[i], &call->inputs[i]));
        PROCEED_IF(broadcast_with(&call->shape, &call->inputs[i].shape));
        types[i] = call->inputs[i].type;
    }
    return resolve_loop(ufunc, types, count, &call->loop);
}

static bool has_pending_input(const UfuncCall *call)
{
    bool has = false;
    for (int i = 0; i < call->count; i++) {
        has = has || is_pending_input(&call->inputs[i]);
    }
    return has;
}

static bool must_run_now(const UfuncCall *call)
{
    bool must = false;
    for (int i = 0; i < call->count; i++) {
        must = must || is_worth_reading_now(&call->inputs[i], &call->shape);
    }
    return must;
}

/* Stores a value that reads a volatile array. Drops it after an error. */
static int store_now(Recording *recording, const Access *value)
{
    const char *reason = "it reads an array that fuse cannot watch, which may be written later";
    if (store_node(recording, value->node, reason) < 0) {
        release(recording, value->node);
        return -1;
    }
    return RECORDED;
}

static int make_result(Recording *recording, const UfuncCall *call, PyObject **result)
{
    const bool runs_now = must_run_now(call);
    if (call->shape.ndim == 0 || (runs_now && !has_pending_input(call))) {
        return DECLINED;
    }
    Access value;
    PROCEED_IF(make_operation(recording, call, runs_now, &value));
    Strided layout;
    lay_out_result(&layout, &call->shape, call->loop->types[call->count], call->inputs,
                   call->count);
    if (runs_now) {
        value.node->array = layout;
        PROCEED_IF(store_now(recording, &value));
    }
    return finish_value(recording, &value, &call->shape, &layout, result);
}

/* Whether the content is a view of the target's own Buffer. */
static bool shares_buffer(const Input *target, const Input *content)
{
    return is_pending_input(target) && is_pending_input(content) &&
           ((Deferred *)target->object)->buffer == ((Deferred *)content->object)->buffer;
}

/* Whether an operand other than the target itself may lie in the target's memory. */
static bool reads_target_otherwise(const UfuncCall *call, const Input *target)
{
    bool reads = false;
    for (const Input *input = call->inputs; input < call->inputs + call->count; input++) {
        reads |= input->object != target->object &&
                 (shares_buffer(target, input) ||
                  (input->array && target->array &&
                   bounds_overlap(array_bounds(input->array), array_bounds(target->array))));
    }
    return reads;
}

static int write_result(Recording *recording, UfuncCall *call, PyObject *out, PyObject *spent)
{
    Input target;
    PROCEED_IF(read_input(recording, out, &target));
    const int type = call->loop->types[call->count];
    /* With real arrays alone there is nothing to fuse. */
    PROCEED_IF(
        can_assign(&target) && broadcasts_to(&call->shape, &target.shape) &&
        (!target.array || has_pending_input(call)) &&
        (type == target.type || PyArray_CanCastTypeTo(tools.dtypes[type], tools.dtypes[target.type],
                                                      NPY_SAME_KIND_CASTING)));
    /* NumPy may then cast a copy afterwards, which warns in other words. */
    PROCEED_IF(type == target.type || !reads_target_otherwise(call, &target));
    call->shape = target.shape;
    Access value;
    PROCEED_IF(make_operation(recording, call, target.array, &value));
    if (type != target.type) {
        PROCEED_IF(cast_access(recording, &value, &call->shape, target.type, call->loop->name,
                               call->watched));
    }
    if (!target.array && must_run_now(call)) {
        lay_out_like(&value.node->array, &target, target.type, 'K');
        PROCEED_IF(store_now(recording, &value));
    }
    return assign_value(recording, &target, &value, spent);
}

static int record_call(Recording *recording, PyObject *ufunc, PyObject *const *operands, int count,
                       PyObject *out, PyObject *spent, PyObject **result)
{
    UfuncCall call;
    PROCEED_IF(read_call(recording, ufunc, operands, count, &call));
    if (!out) {
        return make_result(recording, &call, result);
    }
    PROCEED_IF(write_result(recording, &call, out, spent));
    *result = Py_NewRef(out);
    return RECORDED;
}

/* A new array for a list or a tuple of Python's numbers, such as a colour; else the operand itself.
 */
static PyObject *as_operand(PyObject *operand)
{
    if (!is_exact_list_or_tuple(operand)) {
        return operand;
    }
    PyObject *items = PySequence_Tuple(operand);
    bool are_numbers = items;
    for (Py_ssize_t i = 0; are_numbers && i < PyTuple_GET_SIZE(items); i++) {
        PyObject *item = PyTuple_GET_ITEM(items, i);
        are_numbers = PyFloat_CheckExact(item) || PyLong_CheckExact(item);
    }
    PyObject *array = are_numbers ? PyArray_FROM_O(items) : NULL;
    Py_XDECREF(items);
    PyErr_Clear(); /* NumPy will meet the same error */
    return array ? array : operand;
}

int record_ufunc(PyObject *ufunc, PyObject *const *operands, int count, PyObject *out,
                 PyObject *spent, PyObject **result)
{
    Recording *recording = out ? recording_of(out) : NULL;
    for (int i = 0; i < count && !recording; i++) {
        recording = recording_of(operands[i]);
    }
    PROCEED_IF(recording && count <= MAX_INPUTS);
    PyObject *arrays[MAX_INPUTS] = {NULL};
    for (int i = 0; i < count; i++) {
        arrays[i] = as_operand(operands[i]);
    }
    lock_recording(recording);
    const int outcome = record_call(recording, ufunc, arrays, count, out, spent, result);
    unlock_recording(recording);
    for (int i = 0; i < count; i++) {
        if (arrays[i] != operands[i]) {
            Py_DECREF(arrays[i]);
        }
    }
    return outcome;
}

/* ---- Copies and assignments ---- */

/* The content, cast as astype or an assignment would, and broadcast to `shape`. */
static int access_content(Recording *recording, const Input *content, int type, const Shape *shape,
                          bool runs_now, Access *value)
{
    if (content->shape.ndim == 0 || content->type == type) {
        return access_input(recording, content, type, shape, runs_now, value);
    }
    int watched;
    PROCEED_IF(read_watched_flags(recording, &watched));
    PROCEED_IF(!PyTypeNum_ISCOMPLEX(content->type) || PyTypeNum_ISCOMPLEX(type)); /* it warns */
    PROCEED_IF(access_input(recording, content, content->type, shape, runs_now, value));
    return cast_access(recording, value, shape, type, "cast", watched);
}

static int make_copy(Recording *recording, PyObject *like_object, PyObject *content_object,
                     int type, char order, PyObject **result)
{
    Input like;
    Input content;
    PROCEED_IF(read_input(recording, like_object, &like));
    PROCEED_IF(read_input(recording, content_object, &content));
    /* A copy of a memmap is of that subclass. */
    PROCEED_IF(
        like.shape.ndim > 0 && (!like.array || PyArray_CheckExact(like.array)) &&
        (content.shape.ndim == 0 || (content_object == like_object && !content.is_volatile)));
    Access value;
    PROCEED_IF(access_content(recording, &content, type, &like.shape, false, &value));
    Strided layout;
    lay_out_like(&layout, &like, type, order);
    return finish_value(recording, &value, &like.shape, &layout, result);
}

int record_copy(PyObject *like, PyObject *content, PyArray_Descr *dtype, char order,
                PyObject **result)
{
    Recording *recording = recording_of(like);
    PROCEED_IF(recording && is_fused_dtype(dtype));
    RETURN_LOCKED(recording, make_copy(recording, like, content, dtype->type_num, order, result));
}

static int assign_whole(Recording *recording, PyObject *view, PyObject *content_object,
                        PyObject *spent)
{
    Input target;
    Input content;
    PROCEED_IF(read_input(recording, view, &target));
    PROCEED_IF(read_input(recording, content_object, &content));
    PROCEED_IF(can_assign(&target) && broadcasts_to(&content.shape, &target.shape) &&
               (target.array ? is_pending_input(&content)
                             : !is_worth_reading_now(&content, &content.shape) ||
                                   shape_size(&content.shape) <=
                                       shape_size(&((Deferred *)view)->buffer->shape) / 2));
    if (shares_buffer(&target, &content)) {
        const Deferred *own = (Deferred *)view;
        /* `a[i] += b` ends by assigning a view to itself. */
        if (shapes_are_equal(&content.shape, &target.shape) &&
            maps_are_equal(&own->view.map, &((Deferred *)content_object)->view.map,
                           own->buffer->shape.ndim)) {
            return RECORDED;
        }
        /* Along one axis NumPy copies in place, which shows if the strides differ. */
        PROCEED_IF(target.shape.ndim > 1 || target.layout.strides[0] == content.layout.strides[0]);
    }
    Access value;
    PROCEED_IF(access_content(recording, &content, target.type, &target.shape, false, &value));
    return assign_value(recording, &target, &value, spent);
}

/* array[mask] = scalar is array[...] = np.where(mask, scalar, array). */
static int assign_masked(Recording *recording, PyObject *array, PyObject *mask, PyObject *scalar,
                         PyObject *spent)
{
    UfuncCall call = {.count = 3};
    PyObject *const operands[] = {mask, scalar, array};
    for (int i = 0; i < call.count; i++) {
        PROCEED_IF(read_input(recording, operands[i], &call.inputs[i]));
    }
    const Input *target = &call.inputs[2];
    Input *condition = &call.inputs[0];
    PROCEED_IF(can_assign(target) && condition->type == NPY_BOOL && condition->shape.ndim > 0 &&
               condition->shape.ndim <= target->shape.ndim && call.inputs[1].shape.ndim == 0 &&
               (!target->array || is_pending_input(condition)));
    call.shape = target->shape;
    call.shape.ndim = condition->shape.ndim;
    PROCEED_IF(shapes_are_equal(&call.shape, &condition->shape));
    call.shape.ndim = target->shape.ndim;
    /* A mask lines up with the first axes, and not with the last. */
    for (; condition->shape.ndim < call.shape.ndim && !condition->array; condition->shape.ndim++) {
        condition->shape.lengths[condition->shape.ndim] = 1;
    }
    PROCEED_IF(condition->shape.ndim == call.shape.ndim && (target->array || !must_run_now(&call)));
    PROCEED_IF(
        resolve_loop(tools.where, (int[]){NPY_BOOL, target->type, target->type}, 3, &call.loop));
    Access value;
    PROCEED_IF(make_operation(recording, &call, target->array, &value));
    return assign_value(recording, target, &value, spent);
}

int record_assignment(PyObject *array, PyObject *mask, PyObject *content, PyObject *spent)
{
    Recording *recording = recording_of(array);
    PROCEED_IF(recording != NULL);
    RETURN_LOCKED(recording, mask ? assign_masked(recording, array, mask, content, spent)
                                  : assign_whole(recording, array, content, spent));
}

/* ---- Reductions ---- */

/* Which zero or which NaN NumPy gives depends on the order in which it meets them. So a NaN is
   declined, and a zero whose sign is in doubt is None. */
static int give_extreme(const Fold *fold, const Value *reduced, PyObject **result)
{
    double number = 1;
    if (PyTypeNum_ISFLOAT(reduced->type)) {
        cast_element(&number, NUMBER_FLOAT64, &fold->value, reduced->node.number);
    }
    PROCEED_IF(number == number);
    const bool has_no_sign = reduced->name && (strcmp(reduced->name, "absolute") == 0 ||
                                               strcmp(reduced->name, "square") == 0);
    *result = number == 0 && !has_no_sign
                  ? Py_NewRef(Py_None)
                  : PyArray_Scalar((void *)fold->value.bytes, tools.dtypes[reduced->type], NULL);
    return *result ? RECORDED : -1;
}

static int reduce(Recording *recording, PyObject *array, PyObject *ufunc, PyObject **result)
{
    Input input;
    PROCEED_IF(read_input(recording, array, &input));
    PROCEED_IF(is_pending_input(&input) && !(ufunc && PyTypeNum_ISCOMPLEX(input.type)));
    Fold fold = {0};
    if (ufunc) {
        const ResolvedLoop *loop;
        PROCEED_IF(resolve_loop(ufunc, (int[]){input.type, input.type}, 2, &loop));
        fold = (Fold){loop->operation.loop, .data = loop->operation.data};
    }
    Access value;
    PROCEED_IF(access_input(recording, &input, ufunc ? input.type : NPY_BOOL, &input.shape, false,
                            &value));
    int outcome =
        reduce_value(recording, &value, &input.shape, &input.layout, &fold) < 0 ? -1 : RECORDED;
    if (outcome == RECORDED && ufunc) {
        outcome = give_extreme(&fold, value_of(value.node), result);
    } else if (outcome == RECORDED) {
        *result = PyLong_FromSsize_t(fold.count);
        outcome = *result ? RECORDED : -1;
    }
    release(recording, value.node);
    return outcome;
}

int record_reduction(PyObject *array, PyObject *ufunc, PyObject **result)
{
    Recording *recording = recording_of(array);
    PROCEED_IF(recording != NULL);
    RETURN_LOCKED(recording, reduce(recording, array, ufunc, result));
}
