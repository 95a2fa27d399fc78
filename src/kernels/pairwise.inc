/* NumPy's pairwise sum. It counts in real scalars, so complex numbers get half of each figure. */
#define ACCUMULATORS (KIND == KIND_COMPLEX ? 4 : 8)
#define LONGEST_LEAF (KIND == KIND_COMPLEX ? 64 : 128)
#define ADD NAMED(join_sum)
#define READ NAMED(read_sum)

static ALWAYS_INLINE TOTAL NAMED(pairwise_leaf)(const char *src, ptrdiff_t count, ptrdiff_t stride)
{
    TOTAL total = {0};
    ptrdiff_t i = 0;
    if (count >= ACCUMULATORS) {
        TOTAL part[ACCUMULATORS];
#if KIND == KIND_FLOAT && BITS != 0
        if (stride == ITEMSIZE) {
            enum { VECTORS = ACCUMULATORS * sizeof(TOTAL) / VECTOR_BYTES };
            NAMED(Vector_sum) parts[VECTORS];
            for (ptrdiff_t v = 0; v < VECTORS; v++) {
                parts[v] = NAMED(read_vector_sum)(src + v * VECTOR_BYTES);
            }
            for (i = ACCUMULATORS; i + ACCUMULATORS <= count; i += ACCUMULATORS) {
                for (ptrdiff_t v = 0; v < VECTORS; v++) {
                    parts[v] += NAMED(read_vector_sum)(src + i * ITEMSIZE + v * VECTOR_BYTES);
                }
            }
            for (int j = 0; j < ACCUMULATORS; j++) {
                part[j] = parts[j / (ACCUMULATORS / VECTORS)][j % (ACCUMULATORS / VECTORS)];
            }
        } else
#endif
        {
            for (int j = 0; j < ACCUMULATORS; j++) {
                part[j] = READ(src + j * stride);
            }
            for (i = ACCUMULATORS; i + ACCUMULATORS <= count; i += ACCUMULATORS) {
                for (int j = 0; j < ACCUMULATORS; j++) {
                    part[j] = ADD(part[j], READ(src + (i + j) * stride));
                }
            }
        }
        total = ADD(ADD(part[0], part[1]), ADD(part[2], part[3]));
#if KIND != KIND_COMPLEX
        total = ADD(total, ADD(ADD(part[4], part[5]), ADD(part[6], part[7])));
#endif
    }
    for (; i < count; i++) {
        total = ADD(total, READ(src + i * stride));
    }
    return total;
}

static TOTAL NAMED(pairwise)(const char *src, ptrdiff_t count, ptrdiff_t stride, Progress *progress)
{
    enum { POLLED_LENGTH = 1 << 16 };
    if (count <= LONGEST_LEAF) {
        return NAMED(pairwise_leaf)(src, count, stride);
    }
    if (count > POLLED_LENGTH && stop_after(progress, POLLED_LENGTH * ITEMSIZE)) {
        return (TOTAL){0};
    }
    const ptrdiff_t half = count / 2 / ACCUMULATORS * ACCUMULATORS;
    const TOTAL first = NAMED(pairwise)(src, half, stride, progress);
    return ADD(first, NAMED(pairwise)(src + half * stride, count - half, stride, progress));
}

static void NAMED(pairwise_lanes)(TOTAL *sums, const char *src, const Reduction *reduction)
{
    const Tile tile = reduction->tile;
    const Loop along = tile.along;
    const bool is_cast = IS_INTEGER || KIND == KIND_HALF;
    const ptrdiff_t batch =
        is_cast || reduction->order == SUM_PAIRWISE_BUFFERED ? NUMPY_BUFFER_LENGTH : along.count;
    for (ptrdiff_t group = 0; group < tile.groups.count; group++) {
        const char *start = src + group * tile.groups.src_stride;
        if (along.count <= LONGEST_LEAF) {
            for (ptrdiff_t lane = 0; lane < tile.lanes.count; lane++) {
                *sums++ = ADD((TOTAL){0}, NAMED(pairwise_leaf)(start + lane * tile.lanes.src_stride,
                                                               along.count, along.src_stride));
            }
            continue;
        }
        for (ptrdiff_t lane = 0; lane < tile.lanes.count; lane++) {
            TOTAL sum = {0};
            for (ptrdiff_t done = 0; done < along.count;) {
                const ptrdiff_t count = smaller(batch, along.count - done);
                sum = ADD(sum, NAMED(pairwise)(start + lane * tile.lanes.src_stride +
                                                   done * along.src_stride,
                                               count, along.src_stride, reduction->progress));
                done += count;
                if (stop_after(reduction->progress, count * ITEMSIZE)) {
                    return;
                }
            }
            *sums++ = sum;
        }
    }
}

#undef ADD
#undef READ
