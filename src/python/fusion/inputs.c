#include "python/fusion/inputs.h"

#include "base/float_flags.h"
#include "python/fusion/passes.h"
#include "core/settings.h"

#include <float.h>
#include <math.h>

static int read_array(PyArrayObject *array, Input *input)
{
    if (!is_fused_dtype(PyArray_DESCR(array)) || !PyArray_ISALIGNED(array) ||
        PyArray_NDIM(array) > MAX_FUSED_AXES) {
        return DECLINED;
    }
    input->array = array;
    input->type = PyArray_TYPE(array);
    input->shape.ndim = PyArray_NDIM(array);
    input->layout.data = PyArray_BYTES(array);
    for (int i = 0; i < input->shape.ndim; i++) {
        input->shape.lengths[i] = PyArray_DIM(array, i);
        input->layout.strides[i] = PyArray_STRIDE(array, i);
        if (PyArray_DIM(array, i) == 0 || PyArray_DIM(array, i) > INT32_MAX) {
            return DECLINED;
        }
    }
    return RECORDED;
}

static int read_deferred(Recording *recording, Deferred *deferred, Input *input)
{
    if (deferred->recording != recording) {
        return DECLINED;
    }
    if (awaits_computing(deferred)) {
        input->type = deferred->buffer->type;
        input->shape = deferred->view.shape;
        input->layout.data = NULL;
        memcpy(input->layout.strides, deferred->strides, sizeof deferred->strides);
        return RECORDED;
    }
    PyArrayObject *array = computed_array(deferred, NULL);
    if (!array) {
        return -1;
    }
    input->is_volatile = recording->exposure_count > 0 && is_exposed(recording, array);
    return read_array(array, input);
}

int read_input(Recording *recording, PyObject *object, Input *input)
{
    input->object = object;
    input->array = NULL;
    input->shape.ndim = 0;
    input->is_volatile = false;
    if (is_deferred(object)) {
        return read_deferred(recording, (Deferred *)object, input);
    }
    if (PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyComplex_CheckExact(object)) {
        input->type = PyFloat_CheckExact(object)  ? WEAK_FLOAT
                      : PyLong_CheckExact(object) ? WEAK_INT
                                                  : WEAK_COMPLEX;
        return RECORDED;
    }
    if (PyBool_Check(object)) {
        input->type = NPY_BOOL;
        return RECORDED;
    }
    if (can_defer(object)) {
        input->is_volatile = true;
        return read_array((PyArrayObject *)object, input);
    }
    if (!PyArray_CheckAnyScalarExact(object)) {
        return DECLINED;
    }
    PyArray_Descr *dtype = PyArray_DescrFromScalar(object);
    if (!dtype) {
        return -1;
    }
    input->type = dtype->type_num;
    Py_DECREF(dtype);
    return is_fused_type(input->type);
}

/* ---- Scalars ---- */

/* The scalar in a type that holds it exactly, or NOT_A_NUMBER. */
static Number exact_scalar(const Input *input, Element *element)
{
    PyObject *object = input->object;
    if (input->array) {
        memcpy(element, PyArray_BYTES(input->array), (size_t)PyArray_ITEMSIZE(input->array));
    } else if (input->type == WEAK_FLOAT) {
        memcpy(element, &(double){PyFloat_AS_DOUBLE(object)}, sizeof(double));
        return NUMBER_FLOAT64;
    } else if (input->type == WEAK_COMPLEX) {
        const double parts[] = {PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)};
        memcpy(element, parts, sizeof parts);
        return NUMBER_COMPLEX128;
    } else if (input->type == WEAK_INT) {
        int overflow;
        const int64_t whole = PyLong_AsLongLongAndOverflow(object, &overflow);
        memcpy(element, &whole, sizeof whole);
        return overflow ? NOT_A_NUMBER : NUMBER_INT64;
    } else if (PyBool_Check(object)) {
        element->bytes[0] = (char)(object == Py_True);
    } else {
        PyArray_ScalarAsCtype(object, element);
    }
    return tools.numbers[input->type];
}

bool cast_element(void *dst, Number to, const void *src, Number from)
{
    take_flags(ALL_FLAGS);
    active_kernels()->cast(dst, native(to), src, native(from), &(Nest){ONCE, ONCE, ONCE});
    return !take_flags(ALL_FLAGS);
}

/* Converts a scalar, if every route through NumPy gives the same element without a word. */
static bool convert_scalar(const Input *input, Number to, Element *element)
{
    Element exact = {{0}};
    const Number from = exact_scalar(input, &exact);
    *element = exact;
    if (from == to || from == NOT_A_NUMBER || (is_complex(from) && !is_complex(to))) {
        return from == to;
    }
    double real = 0;
    if (from == NUMBER_FLOAT64) { /* the commonest cases do without the kernel */
        memcpy(&real, &exact, sizeof real);
    } else if (from == NUMBER_INT64) {
        int64_t whole;
        memcpy(&whole, &exact, sizeof whole);
        real = (double)whole;
    } else if (!is_complex(from) && !cast_element(&real, NUMBER_FLOAT64, &exact, from)) {
        return false;
    }
    /* Beyond 2**53, the routes by way of a double round twice. */
    if (is_integer_number(from) && !(real > -0x1p53 && real < 0x1p53)) {
        return false;
    }
    if (is_integer_number(to)) {
        const double range = 2 * (double)((uint64_t)1 << (8 * number_size(to) - 1));
        const double low = is_signed_integer(to) ? -range / 2 : 0;
        if (!(real >= low && real < low + range)) {
            return false;
        }
    }
    if (to == NUMBER_FLOAT64) {
        memcpy(element, &real, sizeof real);
        return true;
    }
    if (to == NUMBER_FLOAT32 && fabs(real) >= FLT_MIN && fabs(real) <= FLT_MAX) {
        memcpy(element, &(float){(float)real}, sizeof(float));
        return true;
    }
    return cast_element(element, to, &exact, from);
}

/* ---- Accesses ---- */

bool is_worth_reading_now(const Input *input, const Shape *shape)
{
    return input->is_volatile && input->shape.ndim > 0 &&
           PyArray_NBYTES(input->array) > L1_BLOCK_BYTES &&
           shape_size(&input->shape) == shape_size(shape);
}

static Node *leaf_of(Recording *recording, const Input *input, bool runs_now)
{
    if (input->is_volatile && !runs_now) {
        PyArrayObject *copy = (PyArrayObject *)PyArray_NewCopy(input->array, NPY_KEEPORDER);
        Value *value = copy ? new_array_value(recording, copy) : NULL;
        recording->new_bytes += PyArray_NBYTES(input->array);
        Py_XDECREF(copy);
        if (value && recording->log && log_event(recording, "unseen", PyTuple_New(0)) < 0) {
            release(recording, &value->node);
            return NULL;
        }
        return (Node *)value;
    }
    Deferred *deferred = input->is_volatile ? NULL : (Deferred *)input->object;
    if (deferred && deferred->leaf) {
        return retain(&deferred->leaf->node);
    }
    Value *value = new_array_value(recording, input->array);
    if (value && deferred) {
        deferred->leaf = value;
        value->cache = &deferred->leaf;
    }
    return (Node *)value;
}

/* np.where(condition, 1, 0), which casts booleans in one step. The caller sets the operation. */
static Value *new_choice(Recording *recording, const Access *condition, const Shape *shape,
                         int type)
{
    Element one = {{0}};
    cast_element(&one, tools.numbers[type], "\1", NUMBER_BOOL);
    const Access inputs[] = {*condition,
                             {.node = (Node *)new_constant(recording, type, &one)},
                             {.node = (Node *)new_constant(recording, type, &(Element){{0}})}};
    Value *choice = inputs[1].node && inputs[2].node
                        ? new_pending(recording, NODE_OPERATION, type, shape, inputs, 3, 1)
                        : NULL;
    release(recording, inputs[1].node);
    release(recording, inputs[2].node);
    return choice;
}

int cast_access(Recording *recording, Access *access, const Shape *shape, int type,
                const char *name, int watched)
{
    const bool is_from_boolean = access->node->number == NUMBER_BOOL && type != NPY_BOOL;
    /* A chain can cast booleans only to a type of their own size. */
    const bool is_link = is_from_boolean && number_size(tools.numbers[type]) == 1;
    const bool chooses = is_from_boolean && !is_link && access->node->kind != NODE_CONSTANT;
    Value *cast = chooses ? new_choice(recording, access, shape, type)
                          : new_pending(recording, NODE_OPERATION, type, shape, access, 1, 1);
    release(recording, access->node);
    access->node = (Node *)cast;
    if (!cast) {
        return -1;
    }
    UfuncLoop *where =
        active_kernels()->elementwise->where[size_class(number_size(cast->node.number))];
    cast->node.operation =
        (Operation){chooses ? where : NULL, NULL, is_link ? LINK_TRUTH : LINK_NONE, watched};
    cast->name = name;
    set_identity(&access->map, shape);
    return RECORDED;
}

int access_input(Recording *recording, const Input *input, int type, const Shape *shape,
                 bool runs_now, Access *access)
{
    const Shape *own = &input->shape;
    access->node = NULL;
    if (own->ndim == 0) {
        Element element;
        if (!convert_scalar(input, tools.numbers[type], &element)) {
            return DECLINED;
        }
        access->node = (Node *)new_constant(recording, type, &element);
        return access->node ? RECORDED : -1;
    }
    if (input->array) {
        access->node = leaf_of(recording, input, runs_now);
        set_identity(&access->map, own);
    } else if (awaits_computing((Deferred *)input->object)) {
        const Deferred *deferred = (Deferred *)input->object;
        const Access *value = &deferred->buffer->value;
        access->node = retain(value->node);
        if (deferred->is_whole) {
            access->map = value->map;
        } else {
            compose_maps(&access->map, &value->map, value->node->shape.ndim, &deferred->view.map);
        }
    } else {
        return DECLINED; /* a finalizer has computed it since it was read */
    }
    if (!access->node ||
        (input->type != type && cast_access(recording, access, own, type, "cast", 0) < 0)) {
        return -1;
    }
    for (int i = 0; own->ndim < shape->ndim && i < access->node->shape.ndim; i++) {
        access->map.at[i].axis += access->map.at[i].step ? shape->ndim - own->ndim : 0;
    }
    return RECORDED;
}

/* ---- Shapes and strides ---- */

bool broadcast_with(Shape *shape, const Shape *other)
{
    if (other->ndim == 0 || shapes_are_equal(shape, other)) {
        return true;
    }
    if (shape->ndim == 0) {
        *shape = *other;
        return true;
    }
    const Shape own = *shape;
    shape->ndim = (int)larger(own.ndim, other->ndim);
    for (int back = 1; back <= shape->ndim; back++) {
        const ptrdiff_t a = back <= own.ndim ? own.lengths[own.ndim - back] : 1;
        const ptrdiff_t b = back <= other->ndim ? other->lengths[other->ndim - back] : 1;
        if (a != b && a != 1 && b != 1) {
            return false;
        }
        shape->lengths[shape->ndim - back] = larger(a, b);
    }
    return true;
}

bool broadcasts_to(const Shape *from, const Shape *to)
{
    Shape common = *to;
    return broadcast_with(&common, from) && shapes_are_equal(&common, to);
}

static bool is_contiguous(const Input *input, bool is_fortran)
{
    ptrdiff_t expected = PyDataType_ELSIZE(tools.dtypes[input->type]);
    for (int i = 0; i < input->shape.ndim; i++) {
        const int axis = is_fortran ? i : input->shape.ndim - 1 - i;
        if (input->shape.lengths[axis] > 1 && input->layout.strides[axis] != expected) {
            return false;
        }
        expected *= input->shape.lengths[axis];
    }
    return true;
}

static void lay_out_fortran(Strided *layout, const Shape *shape, int type)
{
    static const int ASCENDING[MAX_FUSED_AXES] = {0, 1, 2, 3, 4, 5};
    lay_out(layout, shape, ASCENDING, PyDataType_ELSIZE(tools.dtypes[type]));
}

void lay_out_like(Strided *layout, const Input *like, int type, char order)
{
    const bool is_c = order == 'C' || (order != 'F' && is_contiguous(like, false));
    if (order == 'F' || (!is_c && is_contiguous(like, true))) {
        lay_out_fortran(layout, &like->shape, type);
        return;
    }
    int axes[MAX_FUSED_AXES];
    order_by_strides(axes, like->layout.strides, like->shape.ndim);
    lay_out(layout, &like->shape, is_c || order == 'A' ? NULL : axes,
            PyDataType_ELSIZE(tools.dtypes[type]));
}

/* An input's absolute stride on an axis of the result, or 0 where it is broadcast. */
static ptrdiff_t broadcast_stride(const Input *input, int axis, int ndim)
{
    const int own = axis - (ndim - input->shape.ndim);
    return own < 0 || input->shape.lengths[own] == 1 ? 0 : magnitude(input->layout.strides[own]);
}

/* 1 if the inputs agree that `axis` lies inside `other`, -1 if any denies it, 0 if none can say. */
static int lies_inside(const Input *inputs, int count, int axis, int other, int ndim)
{
    int verdict = 0;
    for (int i = 0; i < count && verdict >= 0; i++) {
        const ptrdiff_t own = broadcast_stride(&inputs[i], axis, ndim);
        const ptrdiff_t others = broadcast_stride(&inputs[i], other, ndim);
        if (own && others) {
            verdict = own < others ? 1 : -1;
        }
    }
    return verdict;
}

/* Whether an input denies every order of the axes but C's. */
static bool insists_on_c_order(const Input *input, int ndim)
{
    bool insists = input->shape.ndim == ndim;
    for (int i = 0; i < ndim && insists; i++) {
        insists = input->shape.lengths[i] > 1 && input->layout.strides[i] > 0 &&
                  (i == 0 || input->layout.strides[i] <= input->layout.strides[i - 1]);
    }
    return insists;
}

/* As NumPy's iterator does, this sorts the axes by insertion, and C order wins a conflict. */
void lay_out_result(Strided *layout, const Shape *shape, int type, const Input *inputs, int count)
{
    for (int i = 0; i < count; i++) {
        if (insists_on_c_order(&inputs[i], shape->ndim)) {
            lay_out(layout, shape, NULL, PyDataType_ELSIZE(tools.dtypes[type]));
            return;
        }
    }
    int order[MAX_FUSED_AXES];
    bool is_c_order = true;
    for (int i = 0; i < shape->ndim; i++) {
        const int axis = shape->ndim - 1 - i;
        int place = i;
        for (int j = i - 1, verdict = 0; j >= 0 && verdict >= 0; j--) {
            verdict = lies_inside(inputs, count, axis, order[j], shape->ndim);
            place = verdict > 0 ? j : place;
        }
        memmove(&order[place + 1], &order[place], (size_t)(i - place) * sizeof(int));
        order[place] = axis;
        is_c_order = is_c_order && place == i;
    }
    bool is_fortran = !is_c_order; /* NumPy then needs no iterator */
    for (int i = 0; i < count && is_fortran; i++) {
        is_fortran = inputs[i].shape.ndim == 0 ||
                     (shapes_are_equal(&inputs[i].shape, shape) && is_contiguous(&inputs[i], true));
    }
    if (is_fortran) {
        lay_out_fortran(layout, shape, type);
    } else {
        lay_out(layout, shape, order, PyDataType_ELSIZE(tools.dtypes[type]));
    }
}

/* ---- Results ---- */

int bound_graph(Recording *recording, Node *node)
{
    enum { LARGEST_GRAPH = 400, MOST_PENDING_BUFFERS = 1024 };
    if (recording->buffer_count > MOST_PENDING_BUFFERS) { /* each write must look through them */
        return compute_buffers(recording, 0, "too many arrays were waiting");
    }
    if (is_pending(node) && value_of(node)->graph_size > LARGEST_GRAPH) {
        return compute_buffers(recording, LARGEST_GRAPH + 1, "its graph had grown too large");
    }
    /* Two stored fields under one expression are usual, so only three count as a pile. */
    return trim_graphs(recording, 3);
}

int finish_value(Recording *recording, const Access *value, const Shape *shape,
                 const Strided *layout, PyObject **result)
{
    Node *node = value->node;
    /* NumPy raises MemoryError for such a size at once. */
    const double beyond_any_memory = 0x1p46;
    if ((double)shape_size(shape) * (double)number_size(node->number) > beyond_any_memory) {
        release(recording, node);
        return DECLINED;
    }
    if (node->kind == NODE_OPERATION && value_of(node)->references == 1 &&
        reads_whole(value, shape)) {
        node->array = *layout;
    }
    *result = defer_value(recording, value, shape, layout);
    if (*result && bound_graph(recording, node) < 0) {
        Py_CLEAR(*result);
    }
    return *result ? RECORDED : -1;
}
