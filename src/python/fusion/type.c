/* The deferred array's type, and the attributes that it answers without being computed. */
#include "python/fusion/dispatch.h"
#include "python/fusion/operators.h"

typedef enum { SHAPE, STRIDES, NDIM, SIZE, ITEMSIZE, NBYTES, DTYPE, CLASS } Property;

static PyObject *describe(const Layout *layout, PyArray_Descr *dtype, PyTypeObject *type,
                          Property property)
{
    const int ndim = (int)layout->ndim;
    switch (property) {
    case SHAPE:
        return PyArray_IntTupleFromIntp(ndim, layout->shape);
    case STRIDES:
        return PyArray_IntTupleFromIntp(ndim, layout->strides);
    case NDIM:
        return PyLong_FromLong(ndim);
    case SIZE:
        return PyLong_FromSsize_t(PyArray_MultiplyList(layout->shape, ndim));
    case ITEMSIZE:
        return PyLong_FromSsize_t(layout->itemsize);
    case NBYTES:
        return PyLong_FromSsize_t(PyArray_MultiplyList(layout->shape, ndim) * layout->itemsize);
    case DTYPE:
        return Py_NewRef(dtype);
    default:
        return Py_NewRef(type);
    }
}

static PyObject *get_property(PyObject *self, void *closure)
{
    const Deferred *deferred = (Deferred *)self;
    const Property property = *(const Property *)closure;
    if (deferred->array) {
        const Layout layout = layout_of(deferred->array);
        return describe(&layout, PyArray_DESCR(deferred->array), Py_TYPE(deferred->array),
                        property);
    }
    PyArray_Descr *dtype = tools.dtypes[deferred->type];
    const Shape *shape = &deferred->view.shape;
    const Layout layout = {NULL, shape->lengths, deferred->strides, shape->ndim,
                           PyDataType_ELSIZE(dtype)};
    return describe(&layout, dtype, &PyArray_Type, property);
}

#define PROPERTY(name, property)                                                                   \
    {                                                                                              \
        name, get_property, NULL, NULL, &(Property)                                                \
        {                                                                                          \
            property                                                                               \
        }                                                                                          \
    }
static PyGetSetDef properties[] = {
    PROPERTY("shape", SHAPE),       PROPERTY("strides", STRIDES),   PROPERTY("ndim", NDIM),
    PROPERTY("size", SIZE),         PROPERTY("itemsize", ITEMSIZE), PROPERTY("nbytes", NBYTES),
    PROPERTY("dtype", DTYPE),       PROPERTY("__class__", CLASS), /* which isinstance believes */
    {NULL, NULL, NULL, NULL, NULL},
};

static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    if (PyDict_GetItem(DeferredType.tp_dict, name)) {
        return PyObject_GenericGetAttr(self, name);
    }
    /* The flags lead to no memory, so taking them exposes nothing. */
    if (((Deferred *)self)->array && PyUnicode_CompareWithASCIIString(name, "flags") == 0) {
        return PyObject_GetAttr((PyObject *)((Deferred *)self)->array, name);
    }
    return dispatch_attribute(self, name);
}

static int set_attribute(PyObject *self, PyObject *name, PyObject *value)
{
    PyObject *array = (PyObject *)real_array((Deferred *)self, USE_WRITE, NULL);
    const int status = array ? PyObject_SetAttr(array, name, value) : -1;
    Py_XDECREF(array);
    return status;
}

/* ---- What Python looks up on the type ---- */

static PyObject *call_forwarded(PyObject *self, const char *name, PyObject *args,
                                PyObject *keywords)
{
    PyObject *key = PyUnicode_FromString(name);
    PyObject *method = key ? dispatch_attribute(self, key) : NULL;
    PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(method);
    return result;
}

#define FOR_EACH_FORWARDED(X)                                                                      \
    X(complex) X(copy) X(deepcopy) X(dlpack) X(dlpack_device) X(format) X(reduce) X(reduce_ex)

#define DEFINE_FORWARDED(name)                                                                     \
    static PyObject *forward_##name(PyObject *self, PyObject *args, PyObject *keywords)            \
    {                                                                                              \
        return call_forwarded(self, "__" #name "__", args, keywords);                              \
    }
FOR_EACH_FORWARDED(DEFINE_FORWARDED)

static PyObject *as_real_array(PyObject *self, PyObject *args, PyObject *keywords)
{
    PyObject *array = (PyObject *)real_array((Deferred *)self, USE_HOLD, NULL);
    PyObject *method = array ? PyObject_GetAttrString(array, "__array__") : NULL;
    PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(array);
    Py_XDECREF(method);
    return result;
}

#define METHOD(name, function, flags) {name, (PyCFunction)(void (*)(void))(function), flags, NULL},
#define FORWARDED(name) METHOD("__" #name "__", forward_##name, METH_VARARGS | METH_KEYWORDS)
/* clang-format off */
static PyMethodDef methods[] = {
    METHOD("__array__", as_real_array, METH_VARARGS | METH_KEYWORDS)
    METHOD("__array_ufunc__", dispatch_ufunc, METH_VARARGS | METH_KEYWORDS)
    METHOD("__array_function__", dispatch_function, METH_FASTCALL)
    FOR_EACH_FORWARDED(FORWARDED)
    {NULL, NULL, 0, NULL},
};
/* clang-format on */

static PyObject *deferred_repr(PyObject *self)
{
    return convert_deferred(self, PyObject_Repr);
}

static PyObject *deferred_str(PyObject *self)
{
    return convert_deferred(self, PyObject_Str);
}

static PyObject *iterate(PyObject *self)
{
    PyArrayObject *array = ((Deferred *)self)->array;
    /* With no axes, NumPy raises its error. */
    return array && PyArray_NDIM(array) == 0 ? PyObject_GetIter((PyObject *)array)
                                             : PySeqIter_New(self);
}

/* After a refusal PyTorch asks again, with the exception still set. */
static int check_reader_of_bytes(void)
{
    PyErr_Clear();
    PyObject *may_misread = PyObject_CallNoArgs(tools.may_misread_bytes);
    if (may_misread == Py_True) {
        PyErr_SetString(PyExc_BufferError,
                        "a DeferredArray's raw bytes are withheld, since this function may give "
                        "them to torch.asarray, which would misread them");
    }
    Py_XDECREF(may_misread);
    return PyErr_Occurred() ? -1 : 0;
}

/* The view holds the real array, which releases it. */
static int get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    if (!(flags & PyBUF_FORMAT) && check_reader_of_bytes() < 0) {
        view->obj = NULL;
        return -1;
    }
    PyObject *array = (PyObject *)real_array((Deferred *)self, USE_HOLD, NULL);
    const int status = array ? PyObject_GetBuffer(array, view, flags) : -1;
    Py_XDECREF(array);
    return status;
}

PyTypeObject DeferredType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "padext.DeferredArray",
    .tp_doc = "What a fused function sees in place of an ndarray. np.asarray gives a true one.",
    .tp_basicsize = sizeof(Deferred),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = deallocate_deferred,
    .tp_weaklistoffset = offsetof(Deferred, weak_references),
    .tp_getattro = get_attribute,
    .tp_setattro = set_attribute,
    .tp_getset = properties,
    .tp_methods = methods,
    .tp_repr = deferred_repr,
    .tp_str = deferred_str,
    .tp_hash = PyObject_HashNotImplemented,
    .tp_iter = iterate,
    .tp_richcompare = compare_deferred,
    .tp_as_number = &deferred_as_number,
    .tp_as_mapping = &deferred_as_mapping,
    .tp_as_sequence = &deferred_as_sequence,
    .tp_as_buffer = &(PyBufferProcs){get_buffer, NULL},
};
