#include "request/request.h"

static const SideValue ZERO;

void start_request(Request *request, Reporter *reporter, Number number, ptrdiff_t itemsize,
                   int ndim)
{
    request->reporter = reporter;
    request->kinds = request->keywords = 0;
    request->selects = false;

    Pad *pad = &request->pad;
    pad->itemsize = itemsize;
    pad->ndim = ndim;
    pad->number = number;
    pad->is_swapped = pad->keeps_interior = pad->is_reused = false;
    pad->copier = NULL;
    /* NumPy's default end value is an int64, which makes a ramp at least a float64. */
    const bool is_extended = number == NUMBER_LONGDOUBLE || number == NUMBER_CLONGDOUBLE;
    const Precision precision = is_extended ? PRECISION_EXTENDED : PRECISION_DOUBLE;
    for (Axis *axis = pad->axes; axis < pad->axes + ndim; axis++) {
        axis->spacing = 1;
        axis->sides[BEFORE] = axis->sides[AFTER] =
            (Side){MODE_EMPTY, precision, 0, PTRDIFF_MAX, ZERO.bytes};
    }
}
