/* Runs a RowProgram over many rows. A short program is held in registers. */
#include "move.h"
#include "tier.h"

enum { ANY_COUNT = -1 };

typedef enum { NO_BODY, BODY_UP_TO_32, BODY_UP_TO_64, LONG_BODY } BodySize;

typedef struct {
    Bytes16 pick, fill;
    ptrdiff_t from, to;
} LoadedShuffle;

static ALWAYS_INLINE LoadedShuffle load_shuffle(const Shuffle *shuffle)
{
    return (LoadedShuffle){load16(shuffle->pick), load16(shuffle->fill), shuffle->from,
                           shuffle->to};
}

static ALWAYS_INLINE void apply(char *dst, const char *src, LoadedShuffle shuffle)
{
    store16(dst + shuffle.to, shuffle16(load16(src + shuffle.from), shuffle.pick) | shuffle.fill);
}

static ALWAYS_INLINE void run_rows(char *dst, const char *src, Loop planes, Loop rows,
                                   const RowProgram *program, int held_count, BodySize body_size)
{
    const ptrdiff_t body_from = program->body_from;
    const ptrdiff_t body_to = program->body_to;
    const ptrdiff_t body_bytes = program->body_bytes;
    const Shuffle *end = program->shuffles + program->count;
    LoadedShuffle held[MOST_HELD_SHUFFLES];
    for (int i = 0; i < held_count; i++) {
        held[i] = load_shuffle(&program->shuffles[i]);
    }
    for (ptrdiff_t plane = 0; plane < planes.count; plane++) {
        for (ptrdiff_t row = 0; row < rows.count; row++) {
            char *to = dst + plane * planes.dst_stride + row * rows.dst_stride;
            const char *from = src + plane * planes.src_stride + row * rows.src_stride;
            for (int i = 0; i < held_count; i++) {
                apply(to, from, held[i]);
            }
            if (held_count == ANY_COUNT) {
                for (const Shuffle *shuffle = program->shuffles; shuffle < end; shuffle++) {
                    apply(to, from, load_shuffle(shuffle));
                }
            }
            if (body_size == LONG_BODY) {
                move_long(to + body_to, from + body_from, body_bytes);
            } else if (body_size != NO_BODY) {
                move_ends(to + body_to, from + body_from, body_bytes,
                          body_size == BODY_UP_TO_32 ? 16 : 32);
            }
        }
    }
}

static ALWAYS_INLINE void run_held(char *dst, const char *src, Loop planes, Loop rows,
                                   const RowProgram *program, int held_count)
{
    if (program->body_bytes == 0) {
        run_rows(dst, src, planes, rows, program, held_count, NO_BODY);
    } else if (program->body_bytes <= 32) {
        run_rows(dst, src, planes, rows, program, held_count, BODY_UP_TO_32);
    } else if (program->body_bytes <= 64) {
        run_rows(dst, src, planes, rows, program, held_count, BODY_UP_TO_64);
    } else {
        run_rows(dst, src, planes, rows, program, held_count, LONG_BODY);
    }
}

void TIERED(run_program)(char *dst, const char *src, const Loop *planes, const Loop *rows,
                         const RowProgram *program)
{
    if (!HAS_SHUFFLE) {
        return; /* not in this tier's table */
    }
    switch (program->count) {
    case 1:
        run_held(dst, src, *planes, *rows, program, 1);
        break;
    case 2:
        run_held(dst, src, *planes, *rows, program, 2);
        break;
    case 3:
        run_held(dst, src, *planes, *rows, program, 3);
        break;
    case MOST_HELD_SHUFFLES:
        run_held(dst, src, *planes, *rows, program, MOST_HELD_SHUFFLES);
        break;
    default:
        run_held(dst, src, *planes, *rows, program, ANY_COUNT);
    }
}
