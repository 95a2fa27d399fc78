/* Reads the numbers for each side, and converts them as NumPy would. */
#include "numba/job.h"

#include <math.h>

AbiError read_side_numbers(const Job *job, SideNumbers *numbers, const AbiArray *array,
                           const char *argument)
{
    const ptrdiff_t depth = array->ndim;
    const ptrdiff_t columns = depth > 0 ? array->shape[depth - 1] : 1;
    const ptrdiff_t rows = depth > 1 ? array->shape[depth - 2] : 1;
    if (depth > 2 || (columns != 1 && columns != 2) || rows == 0 ||
        (rows != 1 && rows != job->pad.ndim)) {
        return refuse(job, ABI_VALUE_ERROR,
                      "%s cannot be broadcast to shape (%d, 2): it has %td axes, %td rows and "
                      "%td columns",
                      argument, job->pad.ndim, depth, rows, columns);
    }
    *numbers = (SideNumbers){array, argument, rows == 1 ? 0 : array->strides[0],
                             columns == 1 ? 0 : array->strides[depth - 1], rows != 1};
    return ABI_OK;
}

/* Any number, without loss. */
typedef struct {
    bool is_integer, is_negative; /* the latter only of an integer */
    uint64_t bits;                /* an integer, in two's complement */
    double real, imaginary;
} Scalar;

#define LOAD(Type, address) (*(const UNALIGNED_##Type *)(address))
#define DECLARE_UNALIGNED(Type) typedef Type ANY_ALIGNMENT UNALIGNED_##Type
DECLARE_UNALIGNED(uint16_t);
DECLARE_UNALIGNED(uint32_t);
DECLARE_UNALIGNED(uint64_t);
DECLARE_UNALIGNED(float);
DECLARE_UNALIGNED(double);

static double load_real(const char *item, ptrdiff_t size)
{
    return size == 4 ? LOAD(float, item) : LOAD(double, item);
}

static ALWAYS_INLINE Scalar scalar_at(const SideNumbers *numbers, int axis, int side)
{
    const AbiArray *array = numbers->array;
    const char *item = item_at(numbers, axis, side);
    const ptrdiff_t size = array->itemsize;
    if (array->kind == 'f') {
        return (Scalar){.real = load_real(item, size)};
    }
    if (array->kind == 'c') {
        return (Scalar){.real = load_real(item, size / 2),
                        .imaginary = load_real(item + size / 2, size / 2)};
    }
    const uint64_t bits = size == 8   ? LOAD(uint64_t, item)
                          : size == 4 ? LOAD(uint32_t, item)
                          : size == 2 ? LOAD(uint16_t, item)
                                      : (uint8_t)*item;
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if (array->kind == 'i' && bits & sign) {
        return (Scalar){true, true, bits | -sign, (double)(int64_t)(bits | -sign), 0};
    }
    return (Scalar){true, false, bits, (double)bits, 0};
}

ptrdiff_t convert_count(const SideNumbers *numbers, int axis, int side)
{
    const Scalar count = scalar_at(numbers, axis, side);
    if (count.is_integer && (count.is_negative ? ~count.bits : count.bits) <= PTRDIFF_MAX) {
        return (ptrdiff_t)count.bits;
    }
    const double whole = nearbyint(count.real);
    if (fabs(whole) < (double)PTRDIFF_MAX) {
        return (ptrdiff_t)whole;
    }
    return whole > 0 ? PTRDIFF_MAX : PTRDIFF_MIN;
}

#define STORE(element, Type, ...)                                                                  \
    memcpy(element, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

static void store_integer(char *element, ptrdiff_t size, uint64_t bits)
{
    if (size == 1) {
        STORE(element, uint8_t, (uint8_t)bits);
    } else if (size == 2) {
        STORE(element, uint16_t, (uint16_t)bits);
    } else if (size == 4) {
        STORE(element, uint32_t, (uint32_t)bits);
    } else {
        STORE(element, uint64_t, bits);
    }
}

/* A real element is the first part. */
static void store_parts(char *element, bool is_single, double real, double imaginary)
{
    if (is_single) {
        STORE(element, float, (float)real, (float)imaginary);
    } else {
        STORE(element, double, real, imaginary);
    }
}

static PLATFORM_CAST uint64_t cast_to_unsigned(double real, ptrdiff_t size)
{
    return size < 4 ? (uint64_t)(int32_t)real : size < 8 ? (uint64_t)(int64_t)real : (uint64_t)real;
}

/* Python's int(), and then a check of the range. */
static AbiError store_checked_integer(const Job *job, char *element, Scalar value)
{
    const AbiArray *array = job->call->array;
    const bool is_signed = array->kind == 'i';
    const int bits = 8 * (int)array->itemsize;
    if (isnan(value.real)) {
        return refuse(job, ABI_VALUE_ERROR, "constant_values: cannot convert float NaN to integer");
    }
    if (!value.is_integer && value.real >= -0x1p63 && value.real < 0x1p64) {
        value.is_integer = true;
        value.is_negative = value.real <= -1;
        value.bits = value.real < 0 ? (uint64_t)(int64_t)value.real : (uint64_t)value.real;
    }
    const uint64_t largest = UINT64_MAX >> (64 - bits + is_signed);
    if (!value.is_integer ||
        (value.is_negative ? !is_signed || ~value.bits > largest : value.bits > largest)) {
        return refuse(job, ABI_OVERFLOW_ERROR,
                      "constant_values: %.17g is out of bounds for %sint%d", value.real,
                      is_signed ? "" : "u", bits);
    }
    store_integer(element, array->itemsize, value.bits);
    return ABI_OK;
}

static bool is_single(const AbiArray *array)
{
    return array->itemsize == (array->kind == 'c' ? 8 : 4) &&
           (array->kind == 'f' || array->kind == 'c');
}

static AbiError refuse_complex(const Job *job, const SideNumbers *numbers)
{
    return refuse(job, ABI_TYPE_ERROR, "%s must be real for a real array, but is complex",
                  numbers->argument);
}

AbiError set_constant(Job *job, const SideNumbers *numbers, int axis, int side)
{
    Side *border = &job->pad.axes[axis].sides[side];
    if (border->mode != MODE_CONSTANT) {
        return ABI_OK;
    }
    const AbiArray *array = job->call->array;
    Scalar value = scalar_at(numbers, axis, side);
    char *element = job->values[axis][side].bytes;
    border->value = element;
    if (array->kind == 'b') {
        *element = (char)(value.real != 0 || value.imaginary != 0);
        return ABI_OK;
    }
    if (numbers->is_table && numbers->array->kind == 'c' && array->kind != 'c') {
        return refuse_complex(job, numbers);
    }
    /* NumPy casts its own scalars to the unsigned types, but checks everything else. */
    if (array->kind == 'u' && !numbers->is_table) {
        store_integer(element, array->itemsize,
                      value.is_integer ? value.bits
                                       : cast_to_unsigned(value.real, array->itemsize));
        return ABI_OK;
    }
    if (array->kind == 'i' || array->kind == 'u') {
        return store_checked_integer(job, element, value);
    }
    /* Only a Python integer is rounded twice. */
    if (is_single(array) && value.is_integer && !numbers->is_table) {
        value.real = value.is_negative ? (float)(int64_t)value.bits : (float)value.bits;
    }
    store_parts(element, is_single(array), value.real, value.imaginary);
    return ABI_OK;
}

/* Whether NumPy promotes the two to float32 or complex64. */
static bool promote_to_single(const AbiArray *a, const AbiArray *b)
{
    return (is_single(a) && (is_single(b) || b->itemsize <= 2)) ||
           (is_single(b) && a->itemsize <= 2);
}

AbiError set_end_value(Job *job, const SideNumbers *numbers, int axis, int side)
{
    Side *border = &job->pad.axes[axis].sides[side];
    if (border->mode != MODE_LINEAR_RAMP) {
        return ABI_OK;
    }
    const AbiArray *array = job->call->array;
    if (numbers->array->kind == 'c' && array->kind != 'c') {
        return refuse_complex(job, numbers);
    }
    /* Python's numbers take on the array's type. */
    const bool in_single = promote_to_single(array, numbers->is_table ? array : numbers->array);
    const Scalar value = scalar_at(numbers, axis, side);
    store_parts(job->values[axis][side].bytes, in_single, value.real, value.imaginary);
    border->value = job->values[axis][side].bytes;
    border->precision = in_single ? PRECISION_SINGLE : PRECISION_DOUBLE;
    return ABI_OK;
}
