/* FOLD(lanes) joins the elements of each lane of a tile into one total. The includer defines:

     FOLD(name)                    the name with this fold's suffix
     TOTAL, FOLD(identity)()       the type of a total, and that of no elements
     FOLD(read), FOLD(join)        an element as a total, and two totals as one
     ANY_ORDER                     1 if the order of the joins cannot show
     IDEMPOTENT                    1 if an element may be joined twice
   and, if VECTORISED is 1,
     FOLD(Vector), FOLD(read_vector), FOLD(join_vectors) */

/* Lanes so short that starting each would be most of the work: a row of them at a time. */
static void FOLD(short_lanes)(TOTAL *restrict totals, const char *src, const Tile *tile)
{
    const Loop lanes = tile->lanes;
    for (ptrdiff_t group = 0; group < tile->groups.count; group++, totals += lanes.count) {
        const char *start = src + group * tile->groups.src_stride;
        for (ptrdiff_t lane = 0; lane < lanes.count; lane++) {
            totals[lane] =
                FOLD(join)(FOLD(identity)(), FOLD(read)(start + lane * lanes.src_stride));
        }
        for (ptrdiff_t i = 1; i < tile->along.count; i++) {
            const char *row = start + i * tile->along.src_stride;
            for (ptrdiff_t lane = 0; lane < lanes.count; lane++) {
                totals[lane] = FOLD(join)(totals[lane], FOLD(read)(row + lane * lanes.src_stride));
            }
        }
    }
}

/* Four lanes at a time, so that one join need not wait for the last. */
static void FOLD(strided)(TOTAL *totals, const char *src, const Tile *tile, Progress *progress)
{
    enum { CHAINS = 4, STRETCH = 1 << 16 };
    const Loop groups = tile->groups;
    const Loop lanes = tile->lanes;
    const Loop along = tile->along;
    ptrdiff_t group = 0;
    ptrdiff_t lane = 0;
    for (ptrdiff_t left = groups.count * lanes.count; left > 0; left -= CHAINS) {
        const char *starts[CHAINS];
        TOTAL chains[CHAINS];
        for (int c = 0; c < CHAINS; c++) {
            /* Spare chains repeat the last lane. */
            starts[c] = src + group * groups.src_stride + lane * lanes.src_stride;
            chains[c] = FOLD(identity)();
            if (c + 1 < left && ++lane == lanes.count) {
                lane = 0;
                group++;
            }
        }
        for (ptrdiff_t i = 0; i < along.count;) {
            const ptrdiff_t stretch = smaller(STRETCH, along.count - i);
            for (const ptrdiff_t end = i + stretch; i < end; i++) {
                for (int c = 0; c < CHAINS; c++) {
                    chains[c] = FOLD(join)(chains[c], FOLD(read)(starts[c] + i * along.src_stride));
                }
            }
            if (stop_after(progress, stretch * CHAINS * 16)) {
                return;
            }
        }
        for (int c = 0; c < smaller(CHAINS, left); c++) {
            *totals++ = chains[c];
        }
    }
}

#if VECTORISED
#define VECTOR FOLD(Vector)
#define WIDTH ((ptrdiff_t)(VECTOR_BYTES / sizeof(TOTAL)))

static ALWAYS_INLINE VECTOR FOLD(column)(VECTOR total, const char *src, ptrdiff_t count,
                                         ptrdiff_t stride)
{
    ptrdiff_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const VECTOR a = FOLD(read_vector)(src + i * stride);
        const VECTOR b = FOLD(read_vector)(src + (i + 1) * stride);
        const VECTOR c = FOLD(read_vector)(src + (i + 2) * stride);
        const VECTOR d = FOLD(read_vector)(src + (i + 3) * stride);
#define BOTH FOLD(join_vectors)
        total = ANY_ORDER ? BOTH(total, BOTH(BOTH(a, b), BOTH(c, d)))
                          : BOTH(BOTH(BOTH(BOTH(total, a), b), c), d);
#undef BOTH
    }
    for (; i < count; i++) {
        total = FOLD(join_vectors)(total, FOLD(read_vector)(src + i * stride));
    }
    return total;
}

static ALWAYS_INLINE void FOLD(rows)(TOTAL *totals, const char *src, Loop groups, ptrdiff_t lanes,
                                     ptrdiff_t rows, ptrdiff_t stride)
{
    const ptrdiff_t last = lanes - WIDTH;
    for (ptrdiff_t group = 0; group < groups.count; group++, totals += lanes) {
        const char *start = src + group * groups.src_stride;
        /* The last vector overlaps the one before it, so it is read before that one changes. */
        const VECTOR tail = (VECTOR)load_bytes(totals + last);
        for (ptrdiff_t lane = 0; lane < last; lane += WIDTH) {
            const VECTOR total = (VECTOR)load_bytes(totals + lane);
            store_bytes(totals + lane,
                        (Bytes)FOLD(column)(total, start + lane * ITEMSIZE, rows, stride));
        }
        store_bytes(totals + last,
                    (Bytes)FOLD(column)(tail, start + last * ITEMSIZE, rows, stride));
    }
}

/* The lanes lie side by side. A few rows at a time keeps the reads in long streams. */
static void FOLD(across)(TOTAL *totals, const char *src, const Tile *tile, Progress *progress)
{
    enum { ROWS = 8 };
    const Loop groups = tile->groups;
    const Loop along = tile->along;
    const ptrdiff_t lanes = tile->lanes.count;
    for (ptrdiff_t i = 0; i < groups.count * lanes; i++) {
        totals[i] = FOLD(identity)();
    }
    ptrdiff_t row = 0;
    for (; along.count - row >= 2 * (ptrdiff_t)ROWS; row += ROWS) {
        FOLD(rows)(totals, src + row * along.src_stride, groups, lanes, ROWS, along.src_stride);
        if (stop_after(progress, groups.count * lanes * ROWS * ITEMSIZE)) {
            return;
        }
    }
    FOLD(rows)(totals, src + row * along.src_stride, groups, lanes, along.count - row,
               along.src_stride);
}

#if ANY_ORDER
/* The lanes are short and contiguous. */
static void FOLD(transposed)(TOTAL *totals, const char *src, Loop lanes, ptrdiff_t length)
{
    const ptrdiff_t batch = VECTOR_BYTES / ITEMSIZE;
    for (ptrdiff_t next = 0; next < lanes.count; next += batch) {
        const ptrdiff_t first = smaller(next, lanes.count - batch);
        Bytes rows[LONGEST_TRANSPOSED_LANE];
        transpose_lanes((char *)rows, VECTOR_BYTES, src + first * lanes.src_stride,
                        lanes.src_stride, length, ITEMSIZE);
        for (ptrdiff_t lane = 0; lane < batch; lane += WIDTH) {
            const char *column = (const char *)rows + lane * ITEMSIZE;
            store_bytes(totals + first + lane,
                        (Bytes)FOLD(column)(FOLD(read_vector)(column), column + VECTOR_BYTES,
                                            length - 1, VECTOR_BYTES));
        }
    }
}

/* Folds each group into `lanes` vectors, in which element i belongs to lane i % lanes. */
static ALWAYS_INLINE void FOLD(into_vectors)(VECTOR *partials, const char *src, Loop groups,
                                             ptrdiff_t lanes, ptrdiff_t length, Progress *progress)
{
    enum { STRETCH = 1 << 12 };
    const ptrdiff_t stride = lanes * WIDTH * ITEMSIZE;
    const ptrdiff_t whole = (length - 1) / WIDTH;
    /* The last vectors end with the group, and so repeat this many elements. */
    const ptrdiff_t repeated = ((whole + 1) * WIDTH - length) * lanes;
    for (ptrdiff_t v = 0; v < lanes; v++) {
        const char *last = src + ((length - WIDTH) * lanes + v * WIDTH) * ITEMSIZE;
#if !IDEMPOTENT
        VECTOR is_new;
        for (int i = 0; i < WIDTH; i++) {
            is_new[i] = v * WIDTH + i < repeated ? 0 : (TOTAL)-1;
        }
#endif
        for (ptrdiff_t group = 0; group < groups.count; group++) {
            VECTOR total = FOLD(read_vector)(last + group * groups.src_stride);
#if !IDEMPOTENT
            total &= is_new;
#endif
            partials[group * lanes + v] = total;
        }
    }
    (void)repeated;
    for (ptrdiff_t row = 0; row < whole; row += STRETCH) {
        const ptrdiff_t rows = smaller(STRETCH, whole - row);
        for (ptrdiff_t group = 0; group < groups.count; group++) {
            const char *start = src + group * groups.src_stride + row * stride;
            for (ptrdiff_t v = 0; v < lanes; v++) {
                VECTOR *partial = &partials[group * lanes + v];
                *partial = FOLD(column)(*partial, start + v * WIDTH * ITEMSIZE, rows, stride);
            }
        }
        if (stop_after(progress, groups.count * rows * stride)) {
            return;
        }
    }
}

/* Each group is one stretch of memory in which a few lanes take turns, as colours do. */
static ALWAYS_INLINE void FOLD(interleaved)(TOTAL *totals, const char *src, Loop groups,
                                            ptrdiff_t lanes, ptrdiff_t length, Progress *progress)
{
    enum { BATCH_VECTORS = 64 };
    VECTOR partials[BATCH_VECTORS + 1];
    const ptrdiff_t batch_size = BATCH_VECTORS / lanes;
    for (ptrdiff_t first = 0; first < groups.count && !progress->stopped; first += batch_size) {
        const Loop batch = {smaller(batch_size, groups.count - first), 0, groups.src_stride};
        FOLD(into_vectors)(partials, src + first * groups.src_stride, batch, lanes, length,
                           progress);
        partials[batch.count * lanes] = partials[0]; /* read by the last join, and ignored */

        /* Halve every group before any is halved again, so that no load waits for its store. */
        TOTAL *elements = (TOTAL *)partials;
        for (ptrdiff_t half = lanes * WIDTH / 2; half >= lanes; half /= 2) {
            for (ptrdiff_t group = 0; group < batch.count; group++) {
                TOTAL *low = elements + group * lanes * WIDTH;
                for (ptrdiff_t i = 0; i < half; i += WIDTH) {
                    store_bytes(low + i,
                                (Bytes)FOLD(join_vectors)((VECTOR)load_bytes(low + i),
                                                          (VECTOR)load_bytes(low + half + i)));
                }
            }
        }
        for (ptrdiff_t group = 0; group < batch.count; group++) {
            for (ptrdiff_t lane = 0; lane < lanes; lane++) {
                memcpy(totals++, elements + group * lanes * WIDTH + lane, sizeof(TOTAL));
            }
        }
    }
}
#endif
#endif

static NEVER_INLINE void FOLD(lanes)(TOTAL *totals, const char *src, const Tile *tile,
                                     Progress *progress)
{
#if VECTORISED
    const Loop lanes = tile->lanes;
    if (lanes.src_stride == ITEMSIZE && lanes.count >= WIDTH) {
        FOLD(across)(totals, src, tile, progress);
        return;
    }
#if ANY_ORDER
    const Loop along = tile->along;
    const bool is_transposed = is_worth_transposing(tile, ITEMSIZE);
    if (is_transposed || (along.count >= WIDTH && along.src_stride == ITEMSIZE)) {
        for (ptrdiff_t group = 0; group < tile->groups.count; group++, totals += lanes.count) {
            const char *start = src + group * tile->groups.src_stride;
            if (is_transposed) {
                FOLD(transposed)(totals, start, lanes, along.count);
            } else {
                FOLD(interleaved)(totals, start, lanes, 1, along.count, progress);
            }
        }
        return;
    }
    if (along.count >= WIDTH && lanes.src_stride == ITEMSIZE &&
        along.src_stride == lanes.count * ITEMSIZE) {
        if (lanes.count == 3) { /* the commonest by far, so worth loops of fixed length */
            FOLD(interleaved)(totals, src, tile->groups, 3, along.count, progress);
        } else {
            FOLD(interleaved)(totals, src, tile->groups, lanes.count, along.count, progress);
        }
        return;
    }
#endif
#undef VECTOR
#undef WIDTH
#endif
    if (tile->along.count > 0 && tile->along.count < smaller(8, tile->lanes.count)) {
        FOLD(short_lanes)(totals, src, tile);
    } else {
        FOLD(strided)(totals, src, tile, progress);
    }
}

#undef FOLD
#undef ANY_ORDER
#undef IDEMPOTENT
#undef VECTORISED
