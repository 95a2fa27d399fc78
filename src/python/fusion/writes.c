#include "python/fusion/writes.h"

#include "python/fusion/overwrite.h"
#include "python/fusion/passes.h"

bool can_assign(const Input *target)
{
    if (!target->array) {
        return target->shape.ndim > 0;
    }
    const Layout layout = layout_of(target->array);
    return layout.ndim > 0 && PyArray_ISWRITEABLE(target->array) && !overlaps_itself(&layout);
}

/* The value that a Buffer has after its view is assigned to. The node is a new reference. */
static int update_of(Recording *recording, const Deferred *view, const Access *value,
                     Access *updated)
{
    const Buffer *buffer = view->buffer;
    const Region *region = &view->view;
    set_identity(&updated->map, &buffer->shape);
    if (shapes_are_equal(&region->shape, &buffer->shape) &&
        maps_are_equal(&region->map, &updated->map, buffer->shape.ndim)) {
        *updated = *value;
        retain(updated->node);
        if (value->node->kind == NODE_OPERATION && reads_whole(value, &buffer->shape)) {
            value->node->array = buffer->layout;
        }
        return 0;
    }
    const Access inputs[] = {buffer->value, *value};
    Value *update = new_pending(recording, NODE_UPDATE, buffer->type, &buffer->shape, inputs, 2, 1);
    if (!update) {
        return -1;
    }
    update->node.region = *region;
    update->node.array = buffer->layout;
    updated->node = &update->node;
    return 0;
}

static int update_buffer(Recording *recording, const Deferred *view, const Access *value)
{
    /* A loop that fills an array piece by piece is better off with real memory. */
    enum { MOST_SMALL_UPDATES = 8 };
    Buffer *buffer = view->buffer;
    Access updated;
    if (update_of(recording, view, value, &updated) < 0) {
        return -1;
    }
    Node *old = buffer->value.node;
    buffer->value = updated;
    buffer->is_written = true;
    release(recording, old);
    const bool is_small = shape_size(&view->view.shape) <= shape_size(&buffer->shape) / 2;
    buffer->small_updates = is_small ? buffer->small_updates + 1 : 0;
    if (buffer->small_updates > MOST_SMALL_UPDATES) {
        return compute_buffer(recording, buffer, "it is assigned to in many small pieces");
    }
    return bound_graph(recording, updated.node);
}

/* The Buffer that dies with an operand, or NULL. */
static Buffer *buffer_dying_with(PyObject *spent)
{
    const Deferred *deferred = spent && is_deferred(spent) ? (Deferred *)spent : NULL;
    return deferred && awaits_computing(deferred) && deferred->buffer->references == 1
               ? deferred->buffer
               : NULL;
}

int assign_value(Recording *recording, const Input *target, const Access *value, PyObject *spent)
{
    Deferred *deferred = (Deferred *)target->object;
    int status = -1;
    if (!target->array && awaits_computing(deferred) && !deferred->buffer->origin &&
        !deferred->buffer->is_reshaped) {
        status = update_buffer(recording, deferred, value);
    } else {
        PyArrayObject *array = target->array
                                   ? target->array
                                   : computed_array(deferred, "it is both reshaped and written");
        status = array ? write_value(recording, array, value, buffer_dying_with(spent)) : -1;
    }
    release(recording, value->node);
    return status < 0 ? -1 : RECORDED;
}
