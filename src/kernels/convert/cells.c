/* A batch is as many cells as give each row one vector, and goes through square transpositions.
   Cells of up to 8 bytes would leave most of a square empty, so a shuffle first packs those of one
   block into fewer, wider elements. For cells of 3 bytes:

     loaded     a0 a1 a2 b0 b1 b2 c0 c1 c2 d0 d1 d2 .. .. .. ..
     packed     a0 b0 c0 d0 a1 b1 c1 d1 a2 b2 c2 d2 .. .. .. ..      3 elements of 4 bytes */
#include "kernels/convert/cells.h"

#include "kernels/copy/copy.h"

typedef struct {
    const uint16_t *rows;
    ptrdiff_t row_stride, length;
    ptrdiff_t step;         /* from one load to the next */
    ptrdiff_t block_stride; /* from one block of a load to the next */
    bool is_packed;
    Bytes16 pick;
} Batch;

/* `size` is that of the elements as packed, and a constant. */
static ALWAYS_INLINE void turn_square(char *rows, char *cells, Batch batch, ptrdiff_t size,
                                      bool to_rows, bool is_partial)
{
    const ptrdiff_t side = 16 / size;
    const bool is_packed = HAS_SHUFFLE && is_partial && batch.is_packed;
    Bytes square[16];
    UNROLLED
    for (ptrdiff_t i = 0; i < side; i++) {
        if (to_rows) {
            square[i] = load_blocks(cells + i * batch.step, batch.block_stride);
            square[i] = is_packed ? shuffle_blocks(square[i], batch.pick) : square[i];
        } else {
            square[i] = is_partial && i >= batch.length
                            ? (Bytes){0}
                            : load_bytes(rows + batch.rows[i] * batch.row_stride);
        }
    }
    transpose_square(square, size);
    UNROLLED
    for (ptrdiff_t i = 0; i < side; i++) {
        if (!to_rows) {
            square[i] = is_packed ? shuffle_blocks(square[i], batch.pick) : square[i];
        } else if (!is_partial || i < batch.length) {
            store_bytes(rows + batch.rows[i] * batch.row_stride, square[i]);
        }
    }
    /* In order, because a store may spill into the cells after its own. */
    for (ptrdiff_t block = 0; !to_rows && block < VECTOR_BYTES / 16; block++) {
        UNROLLED
        for (ptrdiff_t i = 0; i < side; i++) {
            store16(cells + block * batch.block_stride + i * batch.step,
                    block_of(square[i], block));
        }
    }
}

static ALWAYS_INLINE void turn_batches(char *rows, char *cells, const Batch batch, ptrdiff_t count,
                                       ptrdiff_t size, bool to_rows)
{
    const ptrdiff_t side = 16 / size;
    const ptrdiff_t batch_bytes = batch.block_stride * (VECTOR_BYTES / 16);
    if (batch.is_packed || batch.length < side) {
        for (ptrdiff_t i = 0; i < count; i++, rows += VECTOR_BYTES, cells += batch_bytes) {
            turn_square(rows, cells, batch, size, to_rows, true);
        }
        return;
    }
    for (ptrdiff_t i = 0; i < count; i++, rows += VECTOR_BYTES, cells += batch_bytes) {
        for (ptrdiff_t next = 0; next < batch.length; next += side) {
            const ptrdiff_t first = smaller(next, batch.length - side);
            Batch part = batch;
            part.rows += first;
            turn_square(rows, cells + first * size, part, size, to_rows, false);
        }
    }
}

typedef void TurnBatches(char *rows, char *cells, const Batch *batch, ptrdiff_t count);

#define DEFINE_TURNS(size)                                                                         \
    static void to_rows_##size(char *rows, char *cells, const Batch *batch, ptrdiff_t count)       \
    {                                                                                              \
        turn_batches(rows, cells, *batch, count, size, true);                                      \
    }                                                                                              \
    static void to_cells_##size(char *rows, char *cells, const Batch *batch, ptrdiff_t count)      \
    {                                                                                              \
        turn_batches(rows, cells, *batch, count, size, false);                                     \
    }

DEFINE_TURNS(1)
DEFINE_TURNS(2)
DEFINE_TURNS(4)
DEFINE_TURNS(8)
DEFINE_TURNS(16)

static Bytes16 packing(const Cells *cells, ptrdiff_t together, bool to_rows)
{
    uint8_t pick[16] = {0};
    ptrdiff_t loaded = 0;
    for (ptrdiff_t cell = 0; cell < together; cell++) {
        for (ptrdiff_t i = 0; i < cells->length; i++) {
            KEEP_ROLLED
            for (ptrdiff_t byte = 0; byte < cells->itemsize; byte++, loaded++) {
                const ptrdiff_t packed = (i * together + cell) * cells->itemsize + byte;
                pick[to_rows ? packed : loaded] = (uint8_t)(to_rows ? loaded : packed);
            }
        }
    }
    return load16(pick);
}

/* For fewer cells than a batch. The first of them completes the rows. */
static void turn_one_by_one(char *rows, char *data, const Cells *cells, bool to_rows)
{
    const ptrdiff_t size = cells->itemsize;
    const ptrdiff_t cell = cells->length * size;
    const Nest nest = {ONCE, ONCE, {cells->count, to_rows ? size : cell, to_rows ? cell : size}};
    const Nest rest = {ONCE, ONCE, {VECTOR_BYTES / size - cells->count, size, 0}};
    for (ptrdiff_t i = 0; i < cells->length; i++, data += size) {
        char *row = rows + cells->rows[i] * cells->row_stride;
        copy_cells(to_rows ? row : data, to_rows ? data : row, &nest, size);
        if (to_rows) {
            copy_cells(row + cells->count * size, data, &rest, size);
        }
    }
}

static void turn(char *rows, char *data, const Cells *cells, bool to_rows)
{
    static TurnBatches *const turns[][2] = {{to_cells_1, to_rows_1},
                                            {to_cells_2, to_rows_2},
                                            {to_cells_4, to_rows_4},
                                            {to_cells_8, to_rows_8},
                                            {to_cells_16, to_rows_16}};
    const ptrdiff_t size = cells->itemsize;
    const int shift = __builtin_ctz((unsigned)size);
    const ptrdiff_t width = VECTOR_BYTES >> shift;
    const ptrdiff_t cell = cells->length * size;
    int doublings = 0;
    while (HAS_SHUFFLE && cell << doublings <= 8) {
        doublings++;
    }
    const Batch batch = {cells->rows,
                         cells->row_stride,
                         cells->length,
                         cell << doublings,
                         16 * cells->length,
                         doublings > 0,
                         doublings > 0 ? packing(cells, 1 << doublings, to_rows) : (Bytes16){0}};
    TurnBatches *const run = turns[shift + doublings][to_rows];
    /* A block reaches beyond cells that do not fill it, so the last ones go through a buffer. */
    const bool spills = batch.step < 16;
    const ptrdiff_t safe =
        spills ? larger(cells->count - (doublings > 0 ? 1 << doublings : 15 / cell), 0)
               : cells->count;
    const ptrdiff_t batches = (safe << shift) / VECTOR_BYTES;
    const Loop groups = cells->groups;
    for (ptrdiff_t group = 0; group < groups.count; group++) {
        char *row = rows + group * (to_rows ? groups.dst_stride : groups.src_stride);
        char *own = data + group * (to_rows ? groups.src_stride : groups.dst_stride);
        if (cells->count < width) {
            turn_one_by_one(row, own, cells, to_rows);
            continue;
        }
        run(row, own, &batch, batches);
        for (ptrdiff_t next = batches * width; next < cells->count; next += width) {
            char *last = own + smaller(next, cells->count - width) * cell;
            char buffer[17 * VECTOR_BYTES];
            if (spills && to_rows) {
                memcpy(buffer, last, (size_t)(width * cell));
            }
            run(row + next * size, spills ? buffer : last, &batch, 1);
            if (spills && !to_rows) {
                memcpy(last, buffer, (size_t)(width * cell));
            }
        }
    }
}

void cells_to_rows(char *dst, const char *src, const Cells *cells)
{
    turn(dst, (char *)src, cells, true);
}

void rows_to_cells(char *dst, const char *src, const Cells *cells)
{
    turn((char *)src, dst, cells, false);
}
