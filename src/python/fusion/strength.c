#include "python/fusion/strength.h"

#include <float.h>
#include <math.h>

/* Each of these three rewrites a constant for another operator, or returns false. */

/* A divisor becomes a factor, if it is a power of two whose reciprocal is a normal number too. */
static bool invert_exactly(Node *divisor)
{
    double number;
    cast_element(&number, NUMBER_FLOAT64, &divisor->constant, divisor->number);
    int exponent;
    if (fabs(frexp(number, &exponent)) != 0.5 || magnitude(exponent) > FLT_MAX_EXP / 2) {
        return false;
    }
    cast_element(&divisor->constant, divisor->number, &(double){1 / number}, NUMBER_FLOAT64);
    return true;
}

static bool shift_to_factor(Node *shift)
{
    int64_t bits;
    cast_element(&bits, NUMBER_INT64, &shift->constant, shift->number);
    if (bits < 0 || bits >= 8 * number_size(shift->number)) {
        return false;
    }
    cast_element(&shift->constant, shift->number, &(uint64_t){UINT64_C(1) << bits}, NUMBER_UINT64);
    return true;
}

/* NumPy's remainder takes the sign of the modulus, so this suits negative numbers too. */
static bool modulus_to_mask(Node *modulus)
{
    int64_t number;
    cast_element(&number, NUMBER_INT64, &modulus->constant, modulus->number);
    if (number <= 0 || number & (number - 1)) {
        return false;
    }
    cast_element(&modulus->constant, modulus->number, &(int64_t){number - 1}, NUMBER_INT64);
    return true;
}

int reduce_strength(const ResolvedLoop **loop, Node *constant)
{
    const ResolvedLoop *given = *loop;
    Operator quicker = OPERATOR_multiply;
    bool is_rewritten = false;
    if (given->operation.opcode == LINK_DIVIDE) {
        is_rewritten = invert_exactly(constant);
    } else if (given->ufunc == tools.ufuncs[OPERATOR_lshift]) {
        is_rewritten = shift_to_factor(constant);
    } else if (given->ufunc == tools.ufuncs[OPERATOR_remainder]) {
        is_rewritten = PyTypeNum_ISINTEGER(given->types[1]) && modulus_to_mask(constant);
        quicker = OPERATOR_and;
    }
    return is_rewritten ? resolve_loop(tools.ufuncs[quicker], given->types, 2, loop) : RECORDED;
}
