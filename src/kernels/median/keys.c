#include "kernels/median/keys.h"

#include "kernels/median/gather.h"

/* How an element's bits map to its key. */
typedef struct {
    bool is_unsigned;
    uint64_t infinity; /* its bits, for a real; else 0 */
} Encoding;

#define KEY_BITS 8
#include "kernels/median/keys.inc"
#define KEY_BITS 16
#include "kernels/median/keys.inc"
#define KEY_BITS 32
#include "kernels/median/keys.inc"
#define KEY_BITS 64
#include "kernels/median/keys.inc"

bool rank_by_keys(Ranked *ranked, const char *src, Format format, const Reduction *reduction)
{
    const ptrdiff_t size = number_size(format.number);
    const bool is_real = format.number >= NUMBER_FLOAT16;
    const uint64_t infinity = size == 2 ? HALF_INFINITY : size == 4 ? 0x7f800000 : 0x7ffULL << 52;
    const Encoding encoding = {!is_real && !is_signed_integer(format.number),
                               is_real ? infinity : 0};
#define RANK(bits) rank_##bits(ranked, src, format, reduction, encoding)
    return BY_SIZE(size, RANK) && is_real;
}
