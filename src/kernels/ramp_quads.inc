/* Products for integers of 8 and 16 bits, a block at a time. Left to itself, a compiler spends
   more on narrowing the doubles than on computing them. */

static ALWAYS_INLINE PLATFORM_CAST Bytes16 NAMED(quad_products)(const Quad *slopes,
                                                                const double *factors, double end,
                                                                bool is_plain)
{
    Quad values = *slopes * *(const UnalignedQuad *)factors;
    if (is_plain) {
        return (Bytes16) __builtin_convertvector(values, WholeQuad);
    }
    values += end;
    floor_quad(&values);
    return (Bytes16)(__builtin_convertvector(values, WholeQuad) & ((1 << BITS) - 1));
}

/* The quads of a block take the three `slopes` in turn. */
static ALWAYS_INLINE void NAMED(block)(char *dst, const Quad slopes[3], const double *factors,
                                       double end, bool is_plain)
{
    Bytes16 quads[4];
    for (ptrdiff_t i = 0; i < 4; i++) {
        quads[i] = NAMED(quad_products)(&slopes[i % 3], factors + 4 * i, end, is_plain);
    }
    const Bytes16 low = narrow_to_16_bits(quads[0], quads[1]);
    const Bytes16 high = narrow_to_16_bits(quads[2], quads[3]);
    if (BITS == 8) {
        store16(dst, narrow_to_8_bits(low, high));
    } else {
        store16(dst, low);
        store16(dst + 16, high);
    }
}

/* With any period up to 4, a row's slopes repeat after three quads, and a block is four. */
static ALWAYS_INLINE void NAMED(blocks)(char *dst, Products products, int period, double end,
                                        bool is_plain)
{
    const double *columns = products.columns;
    const double *row = products.rows;
    const ptrdiff_t last = products.column_count - BLOCK;
    for (ptrdiff_t r = 0; r < products.row_count; r++, row += period, dst += products.dst_stride) {
        Quad slopes[3];
        for (int i = 0; i < 3; i++) {
            slopes[i] = (Quad){row[4 * i % period], row[(4 * i + 1) % period],
                               row[(4 * i + 2) % period], row[(4 * i + 3) % period]};
        }
        const Quad at_end[] = {slopes[2], slopes[0], slopes[1]};
        for (ptrdiff_t c = 0; c < last; c += BLOCK) {
            NAMED(block)(dst + c * ITEMSIZE, slopes, columns + c, end, is_plain);
            const Quad first = slopes[0];
            slopes[0] = slopes[1];
            slopes[1] = slopes[2];
            slopes[2] = first;
        }
        NAMED(block)(dst + last * ITEMSIZE, at_end, columns + last, end, is_plain);
    }
}

static ALWAYS_INLINE void NAMED(blocks_by_period)(char *dst, Products products, double end,
                                                  bool is_plain)
{
    if (products.period == 1) {
        NAMED(blocks)(dst, products, 1, end, is_plain);
    } else if (products.period == 2) {
        NAMED(blocks)(dst, products, 2, end, is_plain);
    } else if (products.period == 3) {
        NAMED(blocks)(dst, products, 3, end, is_plain);
    } else {
        NAMED(blocks)(dst, products, 4, end, is_plain);
    }
}
