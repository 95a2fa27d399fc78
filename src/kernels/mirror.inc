static ALWAYS_INLINE ELEMENT NAMED(mirrored)(ELEMENT edge, ELEMENT x)
{
#if KIND == KIND_BOOL
    return (edge | x) != 0;
#elif IS_INTEGER
    return (ELEMENT)(2 * (uint64_t)edge - (uint64_t)x);
#elif KIND == KIND_HALF
    return half_from_double(round_to_half(2 * half_to_float(edge)) - half_to_float(x));
#elif KIND == KIND_FLOAT
    return 2 * edge - x;
#else
    /* NumPy multiplies by 2 + 0j, which shows in infinities and in the sign of a zero. */
    return (ELEMENT){(2 * edge.re - 0 * edge.im) - x.re, (2 * edge.im + 0 * edge.re) - x.im};
#endif
}

static ALWAYS_INLINE void NAMED(mirror_line)(char *dst, const char *src, const char *edges,
                                             Loop line, ptrdiff_t edge_stride)
{
    INDEPENDENT_ITERATIONS
    for (ptrdiff_t i = 0; i < line.count; i++) {
        const ELEMENT edge = NAMED(load)(edges + i * edge_stride);
        const ELEMENT x = NAMED(load)(src + i * line.src_stride);
        NAMED(store)(dst + i * line.dst_stride, NAMED(mirrored)(edge, x));
    }
}

/* `edge_strides` gives the stride of the edges in the outer, middle and inner loop. */
static ALWAYS_INLINE void NAMED(mirror_nest)(char *dst, const char *src, const char *edges,
                                             Nest nest, const ptrdiff_t edge_strides[3])
{
    for (ptrdiff_t i = 0; i < nest.outer.count; i++) {
        for (ptrdiff_t j = 0; j < nest.middle.count; j++) {
            NAMED(mirror_line)(dst + i * nest.outer.dst_stride + j * nest.middle.dst_stride,
                               src + i * nest.outer.src_stride + j * nest.middle.src_stride,
                               edges + i * edge_strides[0] + j * edge_strides[1], nest.inner,
                               edge_strides[2]);
        }
    }
}

#define SHUFFLES_CELLS (HAS_SHUFFLE && IS_INTEGER && BITS <= 16)

#if SHUFFLES_CELLS
static void NAMED(mirror_cells)(char *dst, const char *src, const Edges *edges, Loop groups,
                                ptrdiff_t cell, ptrdiff_t count)
{
    typedef JOIN(Unsigned, BITS) Elements;
    const CellShuffles shuffles = shuffles_for(cell);
    const ptrdiff_t stretch = shuffles.stretch;
    const ptrdiff_t last = count * cell - stretch;
    for (ptrdiff_t group = 0; group < groups.count; group++) {
        const char *edge = edges->data + group * edges->group_stride;
        const Bytes16 edge_cell = cell < 4 ? load_ends(edge, cell, 2) : load_ends(edge, cell, 4);
        const Elements twice = 2 * (Elements)shuffle16(edge_cell, shuffles.repeat);
        char *to = dst + group * groups.dst_stride;
        const char *from = src + group * groups.src_stride + cell - stretch;
        for (ptrdiff_t next = 0; next < last + stretch; next += stretch) {
            const ptrdiff_t i = smaller(next, last);
            const Elements x =
                (Elements)shuffle16(load_ends(from - i, stretch, 8), shuffles.reverse);
            store_ends(to + i, stretch, (Bytes16)(twice - x));
        }
    }
}
#endif

static void NAMED(mirror)(char *dst, const char *src, const Edges *edges, const Tile *tile)
{
    const Loop groups = tile->groups;
    const Loop lanes = tile->lanes;
    const Loop along = tile->along;
    const ptrdiff_t by_group = edges->group_stride;
    const ptrdiff_t by_lane = edges->lane_stride;

    const bool are_cells =
        lanes.dst_stride == ITEMSIZE && lanes.src_stride == ITEMSIZE && by_lane == ITEMSIZE;
    const ptrdiff_t cell = lanes.count * ITEMSIZE;
#if SHUFFLES_CELLS
    if (are_cells && cell >= 2 && cell <= 8 && along.dst_stride == cell &&
        along.src_stride == -cell && along.count >= 16 / cell && groups.count * along.count >= 32) {
        NAMED(mirror_cells)(dst, src, edges, groups, cell, along.count);
        return;
    }
#endif
    if (are_cells && cell >= 16) {
        const Nest across = {groups, along, {lanes.count, ITEMSIZE, ITEMSIZE}};
        NAMED(mirror_nest)(dst, src, edges->data, across, (ptrdiff_t[]){by_group, 0, ITEMSIZE});
    } else if (along.dst_stride == ITEMSIZE && along.src_stride == -ITEMSIZE && along.count >= 8) {
        const Nest reversed = {groups, lanes, {along.count, ITEMSIZE, -ITEMSIZE}};
        NAMED(mirror_nest)(dst, src, edges->data, reversed, (ptrdiff_t[]){by_group, by_lane, 0});
    } else {
        /* Nothing is contiguous, so the longest loop goes inside. */
        Nest nest = {groups, along, lanes};
        ptrdiff_t edge_strides[] = {by_group, 0, by_lane};
        if (along.count > larger(lanes.count, groups.count)) {
            nest = (Nest){groups, lanes, along};
            edge_strides[1] = by_lane;
            edge_strides[2] = 0;
        } else if (groups.count > lanes.count) {
            nest = (Nest){lanes, along, groups};
            edge_strides[0] = by_lane;
            edge_strides[2] = by_group;
        }
        NAMED(mirror_nest)(dst, src, edges->data, nest, edge_strides);
    }
}
