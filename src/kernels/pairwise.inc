/* NumPy's pairwise sum. It counts in real scalars, so complex numbers get half of each figure. */
#define ACCUMULATORS (KIND == KIND_COMPLEX ? 4 : 8)
#define LONGEST_LEAF (KIND == KIND_COMPLEX ? 64 : 128)
#define HAS_VECTORS (KIND == KIND_FLOAT && BITS != 0)
#define VECTOR NAMED(Vector_sum)
#define ADD NAMED(join_sum)
#define READ NAMED(read_sum)

static ALWAYS_INLINE TOTAL NAMED(add_tree)(const TOTAL part[ACCUMULATORS])
{
    const TOTAL total = ADD(ADD(part[0], part[1]), ADD(part[2], part[3]));
#if KIND == KIND_COMPLEX
    return total;
#else
    return ADD(total, ADD(ADD(part[4], part[5]), ADD(part[6], part[7])));
#endif
}

/* The sum of a lane's first `count` elements, a multiple of ACCUMULATORS. */
static ALWAYS_INLINE TOTAL NAMED(add_strided)(const char *src, ptrdiff_t count, ptrdiff_t stride)
{
    TOTAL part[ACCUMULATORS];
    for (int j = 0; j < ACCUMULATORS; j++) {
        part[j] = READ(src + j * stride);
    }
    for (ptrdiff_t i = ACCUMULATORS; i < count; i += ACCUMULATORS) {
        for (int j = 0; j < ACCUMULATORS; j++) {
            part[j] = ADD(part[j], READ(src + (i + j) * stride));
        }
    }
    return NAMED(add_tree)(part);
}

#if HAS_VECTORS
/* The same for a few contiguous lanes at once, whose additions need not wait for each other. */
static ALWAYS_INLINE void NAMED(add_contiguous)(TOTAL *sums, const char *src, Loop lanes,
                                                ptrdiff_t count)
{
    enum { WIDTH = VECTOR_BYTES / sizeof(TOTAL), VECTORS = ACCUMULATORS / WIDTH };
    VECTOR parts[LANES_AT_ONCE][VECTORS] = {{{0}}};
    for (ptrdiff_t i = 0; i < count; i += ACCUMULATORS) {
        for (ptrdiff_t lane = 0; lane < lanes.count; lane++) {
            for (ptrdiff_t v = 0; v < VECTORS; v++) {
                parts[lane][v] += NAMED(read_vector_sum)(src + lane * lanes.src_stride +
                                                         i * ITEMSIZE + v * VECTOR_BYTES);
            }
        }
    }
    for (ptrdiff_t lane = 0; lane < lanes.count; lane++) {
        TOTAL part[ACCUMULATORS];
        for (int j = 0; j < ACCUMULATORS; j++) {
            part[j] = parts[lane][j / WIDTH][j % WIDTH];
        }
        sums[lane] = NAMED(add_tree)(part);
    }
}

/* Whole short lanes, one in each element of the vectors. */
static void NAMED(pairwise_transposed)(TOTAL *sums, const char *src, Loop lanes, ptrdiff_t length)
{
    const ptrdiff_t width = VECTOR_BYTES / ITEMSIZE;
    const ptrdiff_t whole = length / ACCUMULATORS * ACCUMULATORS;
    for (ptrdiff_t next = 0; next < lanes.count; next += width) {
        const ptrdiff_t first = smaller(next, lanes.count - width);
        VECTOR rows[LONGEST_TRANSPOSED_LANE];
        transpose_lanes((char *)rows, VECTOR_BYTES, src + first * lanes.src_stride,
                        lanes.src_stride, length, ITEMSIZE);
        VECTOR total = {0};
        if (whole > 0) {
            for (ptrdiff_t i = ACCUMULATORS; i < whole; i++) {
                rows[i % ACCUMULATORS] += rows[i];
            }
            total += ((rows[0] + rows[1]) + (rows[2] + rows[3])) +
                     ((rows[4] + rows[5]) + (rows[6] + rows[7]));
        }
        for (ptrdiff_t i = whole; i < length; i++) {
            total += rows[i];
        }
        store_bytes(sums + first, (Bytes)total);
    }
}
#endif

static ALWAYS_INLINE void NAMED(pairwise_leaf)(TOTAL *sums, const char *src, Loop lanes, Loop along)
{
    const ptrdiff_t whole = along.count / ACCUMULATORS * ACCUMULATORS;
    bool is_summed = false;
#if HAS_VECTORS
    is_summed = along.src_stride == ITEMSIZE;
    if (is_summed && lanes.count == LANES_AT_ONCE) {
        NAMED(add_contiguous)(sums, src, (Loop){LANES_AT_ONCE, 0, lanes.src_stride}, whole);
    } else if (is_summed) {
        NAMED(add_contiguous)(sums, src, ONCE, whole);
    }
#endif
    for (ptrdiff_t lane = 0; lane < lanes.count && (!is_summed || whole < along.count); lane++) {
        const char *start = src + lane * lanes.src_stride;
        TOTAL total = is_summed   ? sums[lane]
                      : whole > 0 ? NAMED(add_strided)(start, whole, along.src_stride)
                                  : (TOTAL){0};
        for (ptrdiff_t i = whole; i < along.count; i++) {
            total = ADD(total, READ(start + i * along.src_stride));
        }
        sums[lane] = total;
    }
}

/* Adds the pairwise sums of 1 or LANES_AT_ONCE lanes to `sums`. NumPy's sum of them starts from +0
   and so never ends as -0, which makes adding further zeros here harmless. */
static void NAMED(pairwise)(TOTAL *sums, const char *src, const Loop *lanes, ptrdiff_t count,
                            ptrdiff_t stride, Progress *progress)
{
    enum { POLLED_LENGTH = 1 << 16 };
    TOTAL own[LANES_AT_ONCE] = {0};
    if (count <= LONGEST_LEAF) {
        NAMED(pairwise_leaf)(own, src, *lanes, (Loop){count, 0, stride});
    } else if (count < POLLED_LENGTH ||
               !stop_after(progress, POLLED_LENGTH * ITEMSIZE * lanes->count)) {
        const ptrdiff_t half = count / 2 / ACCUMULATORS * ACCUMULATORS;
        if (lanes->count == 1 && half > LONGEST_LEAF &&
            count % ((ptrdiff_t)LANES_AT_ONCE * ACCUMULATORS) == 0) {
            /* Two splits give equal quarters, which can be summed as four lanes. */
            const Loop quarters = {LANES_AT_ONCE, 0, half / 2 * stride};
            NAMED(pairwise)(own, src, &quarters, half / 2, stride, progress);
            own[0] = ADD(ADD(own[0], own[1]), ADD(own[2], own[3]));
        } else {
            NAMED(pairwise)(own, src, lanes, half, stride, progress);
            NAMED(pairwise)(own, src + half * stride, lanes, count - half, stride, progress);
        }
    }
    KEEP_ROLLED
    for (ptrdiff_t lane = 0; lane < lanes->count; lane++) {
        sums[lane] = ADD(sums[lane], own[lane]);
    }
}

static void NAMED(pairwise_group)(TOTAL *sums, const char *src, const Reduction *reduction)
{
    const Loop lanes = reduction->tile.lanes;
    const Loop along = reduction->tile.along;
#if HAS_VECTORS
    if (is_worth_transposing(&reduction->tile, ITEMSIZE)) {
        NAMED(pairwise_transposed)(sums, src, lanes, along.count);
        return;
    }
#endif
    const bool is_buffered =
        IS_INTEGER || KIND == KIND_HALF || reduction->order == SUM_PAIRWISE_BUFFERED;
    const ptrdiff_t batch = is_buffered ? NUMPY_BUFFER_LENGTH : along.count;
    memset(sums, 0, (size_t)lanes.count * sizeof *sums);
    Loop some = lanes;
    for (ptrdiff_t lane = 0; lane < lanes.count; lane += some.count) {
        some.count = lanes.count - lane >= LANES_AT_ONCE ? LANES_AT_ONCE : 1;
        for (ptrdiff_t done = 0; done < along.count;) {
            const ptrdiff_t count = smaller(batch, along.count - done);
            NAMED(pairwise)(sums + lane, src + lane * lanes.src_stride + done * along.src_stride,
                            &some, count, along.src_stride, reduction->progress);
            done += count;
            if (stop_after(reduction->progress,
                           smaller(count, WORK_BETWEEN_POLLS) * some.count * ITEMSIZE)) {
                return;
            }
        }
    }
}

#undef VECTOR
#undef ADD
#undef READ
