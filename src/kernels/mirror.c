/* Odd reflection. */
#include "ends.h"
#include "number.h"

typedef uint8_t Unsigned_8 VECTOR_OF(16);
typedef uint16_t Unsigned_16 VECTOR_OF(16);

/* For lanes that take turns in memory, as colours do: a cell holds one element of each. */
typedef struct {
    ptrdiff_t cell, stretch; /* in bytes; a shuffle turns a stretch of whole cells round */
    Bytes16 reverse, repeat;
} CellShuffles;

#if HAS_SHUFFLE
/* A cell has from 2 to 8 bytes. */
static CellShuffles shuffles_for(ptrdiff_t cell)
{
    const int size = (int)cell;
    const int stretch = 16 / size * size;
    uint8_t reverse[16];
    uint8_t repeat[16];
    for (int place = 0; place < 16; place++) {
        const int byte = (int)byte_of_ends(place, stretch);
        const int within = byte % size;
        reverse[place] = place_in_ends(stretch - size - (byte - within) + within, stretch, 8);
        repeat[place] = place_in_ends(within, cell, cell < 4 ? 2 : 4);
    }
    return (CellShuffles){cell, stretch, load16(reverse), load16(repeat)};
}
#endif

#define TEMPLATE "mirror.inc"
#include "each_number.inc"

Mirror *const TIERED(mirror)[NUMBER_COUNT] = BY_NUMBER(mirror);
