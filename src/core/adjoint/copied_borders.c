/* The walk in reverse: each run that the forward call copied is added back where it came from. */
#include "core/adjoint/copied_borders.h"

#include "core/copy/levels.h"
#include "core/settings.h"

typedef struct {
    const AdjointKernels *kernels;
    Copy *copy_data; /* NULL if the data run is in the sum already */
    Progress *progress;
    Levels levels;
} ReverseWalk;

/* One place in both gradients, and the loops over outer levels that enclose it. */
typedef struct {
    char *sum;
    const char *gradient;
    Loop outer, inner; /* from the gradient to the sum */
    bool is_data;      /* on every level so far */
} Place;

static void add_back_level(const ReverseWalk *walk, const Level *level, const Place *place);

static void add_back_run(const ReverseWalk *walk, const Level *level, Run run, bool is_data,
                         const Place *place)
{
    const bool is_last = level == walk->levels.last;
    if (is_last && is_data && !walk->copy_data) {
        return;
    }
    Loop loop = {run.count, run.step * level->src_stride, level->dst_stride};
    for (ptrdiff_t done = 0; done < run.count && !walk->progress->stopped; done += loop.count) {
        loop.count = smaller(is_last ? ITEMS_BETWEEN_POLLS
                                     : saturating_product(level->chunk, ADJOINT_CHUNKS_AT_ONCE),
                             run.count - done);
        char *sum = place->sum + run.first * level->src_stride + done * loop.dst_stride;
        const char *gradient = place->gradient + (run.at + done) * level->dst_stride;
        if (is_last) {
            const Nest nest = {place->outer, place->inner, loop};
            if (is_data) {
                walk->copy_data(sum, gradient, &nest, walk->levels.cell);
            } else {
                walk->kernels->accumulate(sum, gradient, &nest, walk->levels.cell, 1);
            }
            stop_after(walk->progress, KERNEL_CALL_WORK + place->outer.count * place->inner.count *
                                                              loop.count * walk->levels.cell);
        } else if (loop.count == 1) {
            add_back_level(walk, level + 1,
                           &(Place){sum, gradient, place->outer, place->inner, is_data});
        } else {
            for (ptrdiff_t i = 0; i < place->outer.count; i++) {
                add_back_level(walk, level + 1,
                               &(Place){sum + i * place->outer.dst_stride,
                                        gradient + i * place->outer.src_stride, place->inner, loop,
                                        is_data});
            }
        }
    }
}

static void add_back_echo(const ReverseWalk *walk, const Level *level, const Run *echo,
                          const Place *place)
{
    const ptrdiff_t stop = echo->at + echo->count;
    const Run *first = echo - 1;
    while (first->at > echo->at - echo->period) {
        first--;
    }
    for (ptrdiff_t shift = 0; shift < echo->count && !walk->progress->stopped;
         shift += echo->period) {
        for (const Run *echoed = first; echoed < echo; echoed++) {
            Run run = *echoed;
            run.at += shift + echo->period;
            run.count = smaller(run.count, stop - run.at);
            add_back_run(walk, level, run, false, place);
        }
    }
}

static void add_back_level(const ReverseWalk *walk, const Level *level, const Place *place)
{
    if (level->map.data) {
        add_back_run(walk, level, *level->map.data, place->is_data, place);
    }
    for (const Run *run = level->map.runs; run < level->map.runs + level->map.count; run++) {
        if (run->kind == RUN_SOURCE && run != level->map.data) {
            add_back_run(walk, level, *run, false, place);
        } else if (run->kind == RUN_ECHO) {
            add_back_echo(walk, level, run, place);
        }
    }
}

Status add_back_copied_borders(const Pad *pad, bool copies_data, Progress *progress)
{
    if (result_bytes(pad) == 0) {
        return STATUS_OK;
    }
    ReverseWalk walk;
    walk.kernels = &active_kernels()->adjoint[precision_of(pad->number)];
    walk.progress = progress;
    walk.copy_data = copies_data ? active_kernels()->copy : NULL;
    arrange_levels(&walk.levels, pad);
    choose_chunks(&walk.levels, SMALL_CHUNK_BYTES, !copies_data);
    add_back_level(&walk, walk.levels.levels,
                   &(Place){(char *)walk.levels.src, pad->dst, ONCE, ONCE, true});
    return progress->stopped ? STATUS_STOPPED : STATUS_OK;
}
