/* Records a reshape. No index map can merge axes, so the graph is made anew in the new shape. That
   works if it is elementwise throughout, and reads only C-contiguous arrays. */
#include "python/fusion/operations.h"

enum { LARGEST_RESHAPED_GRAPH = 64 };

typedef struct {
    Recording *recording;
    const Shape *from, *to;
    int count;
    /* Each operation that has been made anew, with the new node, borrowed. */
    Node *originals[LARGEST_RESHAPED_GRAPH], *remade[LARGEST_RESHAPED_GRAPH];
} Reshaping;

static bool is_in_c_order(const Strided *elements, const Shape *shape, Number number)
{
    const Layout layout = strided_layout(elements, shape, number);
    return is_c_contiguous(&layout);
}

static int reshape_array(const Reshaping *reshaping, const Access *access, Node **result)
{
    const Value *value = value_of(access->node);
    const Strided seen = strided_through(&value->node.array, &access->map, value->node.shape.ndim);
    PROCEED_IF(is_in_c_order(&seen, reshaping->from, value->node.number));
    Strided elements;
    lay_out(&elements, reshaping->to, NULL, number_size(value->node.number));
    elements.data = seen.data;
    Value *made = new_constant(reshaping->recording, value->type, &(Element){{0}});
    if (made) {
        made->node.shape = *reshaping->to;
        store_in(reshaping->recording, made, value->owner, &elements);
    }
    *result = (Node *)made;
    return made ? RECORDED : -1;
}

/* Sets `result`, whose node is a new reference or NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): the size of the graph bounds it */
static int reshape_access(Reshaping *reshaping, const Access *access, Access *result)
{
    Node *node = access->node;
    result->node = NULL;
    set_identity(&result->map, reshaping->to);
    if (!is_pending(node)) {
        result->node = node->kind == NODE_CONSTANT ? retain(node) : NULL;
        return result->node ? RECORDED : reshape_array(reshaping, access, &result->node);
    }
    const Value *value = value_of(node);
    PROCEED_IF(node->kind == NODE_OPERATION && reads_whole(access, reshaping->from) &&
               value->graph_size <= LARGEST_RESHAPED_GRAPH);
    for (int i = 0; i < reshaping->count; i++) {
        if (reshaping->originals[i] == node) {
            result->node = retain(reshaping->remade[i]);
            return RECORDED;
        }
    }
    Access inputs[MAX_INPUTS] = {0};
    int outcome = RECORDED;
    for (int i = 0; i < node->input_count && outcome == RECORDED; i++) {
        outcome = reshape_access(reshaping, &node->inputs[i], &inputs[i]);
    }
    if (outcome == RECORDED) {
        Recording *recording = reshaping->recording;
        const Site caller = recording->caller;
        recording->caller = value->site;
        Value *made = new_pending(recording, NODE_OPERATION, value->type, reshaping->to, inputs,
                                  node->input_count, 0);
        recording->caller = caller;
        outcome = made ? RECORDED : -1;
        if (made) {
            made->node.operation = node->operation;
            made->node.cost = node->cost;
            made->own_cost = value->own_cost;
            made->name = value->name;
            made->warned_flags = value->warned_flags;
            reshaping->originals[reshaping->count] = node;
            reshaping->remade[reshaping->count++] = result->node = &made->node;
        }
    }
    for (int i = 0; i < MAX_INPUTS; i++) {
        release(reshaping->recording, inputs[i].node);
    }
    return outcome;
}

static int make_reshaped(Deferred *base, const Shape *shape, PyObject **result)
{
    PROCEED_IF(awaits_computing(base));
    Buffer *buffer = base->buffer;
    const Number number = buffer->value.node->number;
    IndexMap identity;
    set_identity(&identity, &buffer->shape);
    PROCEED_IF(shape_size(shape) == shape_size(&buffer->shape) &&
               shapes_are_equal(&base->view.shape, &buffer->shape) &&
               maps_are_equal(&base->view.map, &identity, buffer->shape.ndim) &&
               is_in_c_order(&buffer->layout, &buffer->shape, number));
    Reshaping reshaping = {base->recording, &buffer->shape, .to = shape};
    Access value;
    PROCEED_IF(reshape_access(&reshaping, &buffer->value, &value));
    Strided layout;
    lay_out(&layout, shape, NULL, number_size(number));
    Deferred *view = (Deferred *)defer_value(base->recording, &value, shape, &layout);
    if (view) {
        Buffer *origin = view->buffer->origin = buffer->origin ? buffer->origin : buffer;
        origin->references++;
        origin->is_reshaped = true;
        view->is_whole = false;
    }
    *result = (PyObject *)view;
    return view ? RECORDED : -1;
}

int record_reshape(PyObject *array, const npy_intp *lengths, int count, PyObject **result)
{
    Recording *recording = recording_of(array);
    Shape shape = {.ndim = count};
    PROCEED_IF(recording && count > 0);
    for (int i = 0; i < count; i++) {
        PROCEED_IF(lengths[i] > 0 && lengths[i] <= INT32_MAX);
        shape.lengths[i] = lengths[i];
    }
    RETURN_LOCKED(recording, make_reshaped((Deferred *)array, &shape, result));
}
