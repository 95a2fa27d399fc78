/* The geometry of a request. modes.c and values.c read the rest. */
#include "python/runtime/request.h"

#include "python/args/plain.h"

void request_start(Request *request, const Call *call, PyArray_Descr *dtype, int ndim)
{
    request->call = call;
    request->dtype = (PyArray_Descr *)Py_NewRef(dtype);
    request->source.array = NULL;
    request->modes = 0;
    request->is_generic = false;
    request->callable = NULL;
    request->widths_are_table = true;
    request->constants = NULL;

    Pad *pad = &request->pad;
    pad->itemsize = PyDataType_ELSIZE(dtype);
    pad->ndim = ndim;
    pad->number = number_of(dtype);
    pad->is_swapped = !PyArray_ISNBO(dtype->byteorder);
    pad->keeps_interior = false;
    pad->is_reused = false;
    pad->mover = NULL;
    for (int i = 0; i < ndim; i++) {
        Axis *axis = &pad->axes[i];
        axis->spacing = 1;
        axis->sides[BEFORE] = axis->sides[AFTER] = (Side){.mode = MODE_EMPTY};
    }
}

void request_set_source(Request *request, PyArrayObject *array)
{
    Pad *pad = &request->pad;
    request->source = watch(array);
    pad->src = PyArray_BYTES(array);
    for (int i = 0; i < pad->ndim; i++) {
        Axis *axis = &pad->axes[i];
        axis->first = 0;
        axis->length = axis->extent = PyArray_DIM(array, i);
        axis->src_stride = PyArray_STRIDE(array, i);
    }
}

void request_start_from(Request *request, const Call *call, PyArrayObject *array)
{
    request_start(request, call, PyArray_DESCR(array), PyArray_NDIM(array));
    request_set_source(request, array);
}

void request_release(Request *request)
{
    Py_DECREF(request->dtype);
    Py_XDECREF(request->constants);
}

int request_set_widths(Request *request, const Counts *widths)
{
    request->widths_are_table = widths->is_table;
    for (int i = 0; i < request->pad.ndim; i++) {
        Axis *axis = &request->pad.axes[i];
        const Py_ssize_t before = widths->of[i][BEFORE];
        const Py_ssize_t after = widths->of[i][AFTER];
        if (!axis_set_widths(axis, before, after)) {
            PyErr_Format(PyExc_ValueError,
                         "pad_width (%zd, %zd) is too large for axis %d of length %zd: "
                         "Maximum allowed dimension exceeded",
                         before, after, i, (Py_ssize_t)axis->length);
            return -1;
        }
        if (axis->extent < 0) {
            PyErr_Format(PyExc_ValueError,
                         "pad_width (%zd, %zd) cuts more than there is on axis %d of length %zd",
                         before, after, i, (Py_ssize_t)axis->length);
            return -1;
        }
    }
    return 0;
}

int check_empty_axes(const Pad *pad)
{
    for (int i = 0; i < pad->ndim; i++) {
        for (int side = BEFORE; side <= AFTER && pad->axes[i].length == 0; side++) {
            const Side *border = &pad->axes[i].sides[side];
            if (border->width > 0 && border->mode != MODE_CONSTANT && border->mode != MODE_EMPTY) {
                PyErr_Format(
                    PyExc_ValueError,
                    "can't extend empty axis %d using modes other than 'constant' or 'empty'", i);
                return -1;
            }
        }
    }
    return 0;
}
