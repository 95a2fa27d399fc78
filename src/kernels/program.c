/* Runs a RowProgram over many rows. A short program is held in registers. */
#include "move.h"
#include "tier.h"

enum { ANY_COUNT = -1 };

typedef enum {
    NO_BODY,
    BODY_OF_16,
    BODY_UP_TO_32,
    BODY_UP_TO_48,
    BODY_UP_TO_64,
    LONG_BODY
} BodySize;

/* What each copy of the loop over rows has compiled in. */
typedef struct {
    int held_count, loads;
    BodySize body_size;
} Form;

typedef struct {
    Bytes16 pick[2], fill;
    ptrdiff_t from[2], to;
} LoadedShuffle;

static ALWAYS_INLINE LoadedShuffle load_shuffle(const Shuffle *shuffle)
{
    return (LoadedShuffle){{load16(shuffle->pick[0]), load16(shuffle->pick[1])},
                           load16(shuffle->fill),
                           {shuffle->from[0], shuffle->from[1]},
                           shuffle->to};
}

static ALWAYS_INLINE void apply(char *dst, const char *src, LoadedShuffle shuffle, int loads)
{
    Bytes16 bytes = shuffle.fill;
    for (int i = 0; i < loads; i++) {
        bytes |= shuffle16(load16(src + shuffle.from[i]), shuffle.pick[i]);
    }
    store16(dst + shuffle.to, bytes);
}

static ALWAYS_INLINE void move_body(char *dst, const char *src, ptrdiff_t bytes, BodySize size)
{
    if (size == BODY_OF_16) {
        move_chunk(dst, src, 16);
    } else if (size == BODY_UP_TO_32) {
        move_ends(dst, src, bytes, 16);
    } else if (size == BODY_UP_TO_48) {
        move_chunk(dst, src, 32);
        move_chunk(dst + bytes - 16, src + bytes - 16, 16);
    } else if (size == BODY_UP_TO_64) {
        move_ends(dst, src, bytes, 32);
    } else if (size == LONG_BODY) {
        move_long(dst, src, bytes);
    }
}

/* Memory is fastest when read and written in order, so half of the shuffles go before the body.
   A second load may reach for the row's other end, which is cheap only once the body is read. */
static ALWAYS_INLINE int leading_shuffles(int count, Form form)
{
    const bool may_reach_far = form.body_size == LONG_BODY && form.loads == 2;
    return form.body_size == NO_BODY || may_reach_far ? 0 : count / 2;
}

static ALWAYS_INLINE void run_rows(char *dst, const char *src, Loop planes, Loop rows,
                                   const RowProgram *program, Form form)
{
    const ptrdiff_t body_from = program->body_from;
    const ptrdiff_t body_to = program->body_to;
    const ptrdiff_t body_bytes = program->body_bytes;
    const bool is_held = form.held_count != ANY_COUNT;
    const int count = is_held ? form.held_count : program->count;
    const int leading = leading_shuffles(count, form);
    LoadedShuffle held[MOST_HELD_SHUFFLES];
    for (int i = 0; i < form.held_count; i++) {
        held[i] = load_shuffle(&program->shuffles[i]);
    }
    for (ptrdiff_t plane = 0; plane < planes.count; plane++) {
        for (ptrdiff_t row = 0; row < rows.count; row++) {
            char *to = dst + plane * planes.dst_stride + row * rows.dst_stride;
            const char *from = src + plane * planes.src_stride + row * rows.src_stride;
            prefetch_both(to, from);
            for (int i = 0; i < leading; i++) {
                apply(to, from, is_held ? held[i] : load_shuffle(&program->shuffles[i]),
                      form.loads);
            }
            move_body(to + body_to, from + body_from, body_bytes, form.body_size);
            for (int i = leading; i < count; i++) {
                apply(to, from, is_held ? held[i] : load_shuffle(&program->shuffles[i]),
                      form.loads);
            }
        }
    }
}

static ALWAYS_INLINE void run_by_body(char *dst, const char *src, Loop planes, Loop rows,
                                      const RowProgram *program, int held_count, int loads)
{
    const ptrdiff_t bytes = program->body_bytes;
    if (bytes == 0) {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, NO_BODY});
    } else if (bytes == 16) {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, BODY_OF_16});
    } else if (bytes <= 32) {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, BODY_UP_TO_32});
    } else if (bytes <= 48) {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, BODY_UP_TO_48});
    } else if (bytes <= 64) {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, BODY_UP_TO_64});
    } else {
        run_rows(dst, src, planes, rows, program, (Form){held_count, loads, LONG_BODY});
    }
}

#define DEFINE_RUNNER(name, held_count, loads)                                                     \
    static void name(char *dst, const char *src, const Loop *planes, const Loop *rows,             \
                     const RowProgram *program)                                                    \
    {                                                                                              \
        run_by_body(dst, src, *planes, *rows, program, held_count, loads);                         \
    }

DEFINE_RUNNER(run_1, 1, 1)
DEFINE_RUNNER(run_2, 2, 1)
DEFINE_RUNNER(run_3, 3, 1)
DEFINE_RUNNER(run_4, 4, 1)
DEFINE_RUNNER(run_any, ANY_COUNT, 1)
DEFINE_RUNNER(run_1_with_two_loads, 1, 2)
DEFINE_RUNNER(run_2_with_two_loads, 2, 2)
DEFINE_RUNNER(run_3_with_two_loads, 3, 2)
DEFINE_RUNNER(run_4_with_two_loads, 4, 2)
DEFINE_RUNNER(run_any_with_two_loads, ANY_COUNT, 2)

void TIERED(run_program)(char *dst, const char *src, const Loop *planes, const Loop *rows,
                         const RowProgram *program)
{
    static RunProgram *const runners[2][MOST_HELD_SHUFFLES + 1] = {
        {run_1, run_2, run_3, run_4, run_any},
        {run_1_with_two_loads, run_2_with_two_loads, run_3_with_two_loads, run_4_with_two_loads,
         run_any_with_two_loads},
    };
    if (HAS_SHUFFLE) { /* else it is not in this tier's table */
        runners[program->loads - 1][smaller(program->count - 1, MOST_HELD_SHUFFLES)](
            dst, src, planes, rows, program);
    }
}
