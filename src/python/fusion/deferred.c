#include "python/fusion/deferred.h"

#include "python/fusion/overwrite.h"
#include "python/fusion/passes.h"

static Deferred *new_deferred(Recording *recording)
{
    Deferred *deferred = PyObject_New(Deferred, &DeferredType);
    if (deferred) {
        memset((char *)deferred + sizeof(PyObject), 0, sizeof deferred->head - sizeof(PyObject));
        deferred->head.descr = tools.dtypes[NPY_BOOL];
        recording->references++;
        deferred->recording = recording;
        deferred->array = NULL;
        deferred->leaf = NULL;
        deferred->weak_references = NULL;
        deferred->buffer = NULL;
        deferred->is_whole = false;
    }
    return deferred;
}

PyObject *defer_array(Recording *recording, PyArrayObject *array)
{
    Deferred *deferred = new_deferred(recording);
    if (deferred) {
        deferred->array = (PyArrayObject *)Py_NewRef(array);
    }
    return (PyObject *)deferred;
}

PyObject *defer_value(Recording *recording, const Access *value, const Shape *shape,
                      const Strided *layout)
{
    Buffer *buffer = new_buffer(recording, value, value_of(value->node)->type, shape, layout);
    Deferred *deferred = buffer ? new_deferred(recording) : NULL;
    if (deferred) {
        deferred->buffer = buffer;
        deferred->is_whole = true;
        deferred->type = buffer->type;
        deferred->view.shape = *shape;
        set_identity(&deferred->view.map, shape);
        memcpy(deferred->strides, layout->strides, sizeof deferred->strides);
    } else if (buffer) {
        release_buffer(recording, buffer);
    }
    return (PyObject *)deferred;
}

PyObject *defer_view(Deferred *base, const Region *view, const ptrdiff_t *strides)
{
    Deferred *deferred = new_deferred(base->recording);
    if (deferred) {
        deferred->buffer = base->buffer;
        deferred->buffer->references++;
        deferred->type = base->type;
        deferred->view.shape = view->shape;
        compose_maps(&deferred->view.map, &base->view.map, base->buffer->shape.ndim, &view->map);
        memcpy(deferred->strides, strides, sizeof deferred->strides);
    }
    return (PyObject *)deferred;
}

void deallocate_deferred(PyObject *object)
{
    Deferred *deferred = (Deferred *)object;
    Recording *recording = deferred->recording;
    if (deferred->weak_references) {
        PyObject_ClearWeakRefs(object);
    }
    lock_recording(recording);
    if (deferred->leaf) {
        deferred->leaf->cache = NULL;
    }
    if (deferred->buffer) {
        release_buffer(recording, deferred->buffer);
    }
    unlock_recording(recording);
    Py_XDECREF(deferred->array);
    PyObject_Free(object);
    release_recording(recording);
}

PyArrayObject *computed_array(Deferred *deferred, const char *reason)
{
    if (awaits_computing(deferred) &&
        compute_buffer(deferred->recording, deferred->buffer, reason) < 0) {
        return NULL;
    }
    Buffer *buffer = deferred->buffer;
    if (!buffer) {
        return deferred->array;
    }
    if (!buffer->array) {
        PyErr_SetString(PyExc_RuntimeError,
                        "fuse took this array for a temporary, and has overwritten its operands");
        return NULL;
    }
    if (deferred->is_whole) {
        deferred->array = (PyArrayObject *)Py_NewRef(buffer->array);
    } else {
        buffer->layout.data = PyArray_BYTES(buffer->array);
        char *data = strided_through(&buffer->layout, &deferred->view.map, buffer->shape.ndim).data;
        const Shape *shape = &deferred->view.shape;
        deferred->array =
            (PyArrayObject *)PyArray_New(&PyArray_Type, shape->ndim, shape->lengths, buffer->type,
                                         deferred->strides, data, 0, NPY_ARRAY_WRITEABLE, NULL);
        if (!deferred->array ||
            PyArray_SetBaseObject(deferred->array, Py_NewRef(buffer->array)) < 0) {
            Py_CLEAR(deferred->array);
            return NULL;
        }
    }
    deferred->buffer = NULL;
    release_buffer(deferred->recording, buffer);
    return deferred->array;
}

/* ---- Exposure ---- */

static void set_base(PyArrayObject *array, PyObject *base)
{
    Py_XSETREF(((PyArrayObject_fields *)array)->base, Py_NewRef(base));
}

/* A view of an ordinary view would refer to the memory's owner. A lease's base is no ndarray, so
   its views refer to the lease, and its count of references tells whether any is left. */
static PyArrayObject *new_lease(Deferred *deferred)
{
    PyArrayObject *lease = (PyArrayObject *)PyArray_View(deferred->array, NULL, NULL);
    if (lease) {
        set_base(lease, (PyObject *)deferred);
    }
    return lease;
}

static void drop_ended_leases(Recording *recording)
{
    for (ptrdiff_t i = 0; i < recording->exposure_count;) {
        const Exposure exposure = recording->exposures[i];
        if (exposure.is_lease && Py_REFCNT(exposure.array) == 1) {
            recording->exposures[i] = recording->exposures[--recording->exposure_count];
            Py_DECREF(exposure.array);
        } else {
            i++;
        }
    }
}

bool is_exposed(Recording *recording, PyArrayObject *array)
{
    drop_ended_leases(recording);
    for (ptrdiff_t i = 0; i < recording->exposure_count; i++) {
        if (bounds_overlap(array_bounds(recording->exposures[i].array), array_bounds(array))) {
            return true;
        }
    }
    return false;
}

static PyArrayObject *expose(Deferred *deferred, bool is_lease)
{
    Recording *recording = deferred->recording;
    if (recording->log && log_event(recording, "exposed", PyTuple_New(0)) < 0) {
        return NULL;
    }
    drop_ended_leases(recording);
    for (ptrdiff_t i = 0; !is_lease && i < recording->exposure_count; i++) {
        if (recording->exposures[i].array == deferred->array) {
            return (PyArrayObject *)Py_NewRef(deferred->array);
        }
    }
    PyArrayObject *array =
        is_lease ? new_lease(deferred) : (PyArrayObject *)Py_NewRef(deferred->array);
    const size_t bytes = (size_t)(recording->exposure_count + 1) * sizeof(Exposure);
    Exposure *exposures = array ? PyMem_Realloc(recording->exposures, bytes) : NULL;
    if (!exposures) {
        Py_XDECREF(array);
        return array ? (PyArrayObject *)PyErr_NoMemory() : NULL;
    }
    recording->exposures = exposures;
    exposures[recording->exposure_count++] = (Exposure){array, is_lease};
    return (PyArrayObject *)Py_NewRef(array);
}

PyArrayObject *real_array(Deferred *deferred, Use use, PyObject *consumer)
{
    Recording *recording = deferred->recording;
    lock_recording(recording);
    recording->consumer = consumer;
    PyArrayObject *array = computed_array(deferred, NEEDED_REAL);
    recording->consumer = NULL;
    if (array && use != USE_READ && protect_readers(recording, array_bounds(array)) < 0) {
        array = NULL;
    }
    if (array) {
        array = use >= USE_HOLD && recording->is_open ? expose(deferred, use == USE_HOLD)
                                                      : (PyArrayObject *)Py_NewRef(array);
    }
    unlock_recording(recording);
    return array;
}

static bool is_same_view(PyArrayObject *a, PyArrayObject *b)
{
    bool is_same = Py_TYPE(a) == Py_TYPE(b) && PyArray_BYTES(a) == PyArray_BYTES(b) &&
                   PyArray_SAMESHAPE(a, b) && has_dtype(a, PyArray_DESCR(b)) &&
                   PyArray_ISWRITEABLE(a) == PyArray_ISWRITEABLE(b);
    for (int i = 0; is_same && i < PyArray_NDIM(a); i++) {
        is_same = PyArray_DIM(a, i) == 1 || PyArray_STRIDE(a, i) == PyArray_STRIDE(b, i);
    }
    return is_same;
}

PyArrayObject *leased_original(const Recording *recording, PyObject *object)
{
    if (recording->exposure_count == 0 || !PyArray_Check(object)) {
        return NULL;
    }
    PyObject *lease = object;
    PyObject *base = PyArray_BASE((PyArrayObject *)object);
    if (base && PyMemoryView_Check(base)) {
        lease = PyMemoryView_GET_BASE(base);
        base = lease && PyArray_Check(lease) ? PyArray_BASE((PyArrayObject *)lease) : NULL;
    }
    if (!base || !is_deferred(base) || ((Deferred *)base)->recording != recording) {
        return NULL;
    }
    PyArrayObject *original = ((Deferred *)base)->array;
    return original && is_same_view((PyArrayObject *)object, original) ? original : NULL;
}

void end_exposures(Recording *recording)
{
    while (recording->exposure_count > 0) {
        const Exposure exposure = recording->exposures[--recording->exposure_count];
        PyObject *base = PyArray_BASE(exposure.array);
        if (exposure.is_lease && base && is_deferred(base)) {
            set_base(exposure.array, (PyObject *)((Deferred *)base)->array);
        }
        Py_DECREF(exposure.array);
    }
}
