/* The walk in reverse: each run that the forward call copied is added back where it came from. */
#include "adjoint.h"
#include "levels.h"
#include "settings.h"

enum { STRETCH_CELLS = 1 << 18 };

typedef struct {
    const AdjointKernels *kernels;
    Progress *progress;
    Levels levels;
} Fold;

/* One place in both gradients, and the loops over outer levels that enclose it. */
typedef struct {
    char *sum;
    const char *gradient;
    Loop outer, inner; /* from the gradient to the sum */
    bool is_data;      /* on every level so far, so that its data run is in the sum already */
} Place;

static void fold_level(const Fold *fold, const Level *level, const Place *place);

static void fold_run(const Fold *fold, const Level *level, Run run, bool is_data,
                     const Place *place)
{
    const bool is_last = level == fold->levels.last;
    if (is_last && is_data) {
        return;
    }
    Loop loop = {run.count, run.step * level->src_stride, level->dst_stride};
    for (ptrdiff_t done = 0; done < run.count && !fold->progress->stopped; done += loop.count) {
        loop.count = smaller(is_last ? STRETCH_CELLS : level->chunk, run.count - done);
        char *sum = place->sum + run.first * level->src_stride + done * loop.dst_stride;
        const char *gradient = place->gradient + (run.at + done) * level->dst_stride;
        if (is_last) {
            fold->kernels->accumulate(sum, gradient, &(Nest){place->outer, place->inner, loop},
                                      fold->levels.cell, 1);
            stop_after(fold->progress, 256 + place->outer.count * place->inner.count * loop.count *
                                                 fold->levels.cell);
        } else if (loop.count == 1) {
            fold_level(fold, level + 1,
                       &(Place){sum, gradient, place->outer, place->inner, is_data});
        } else {
            for (ptrdiff_t i = 0; i < place->outer.count; i++) {
                fold_level(fold, level + 1,
                           &(Place){sum + i * place->outer.dst_stride,
                                    gradient + i * place->outer.src_stride, place->inner, loop,
                                    is_data});
            }
        }
    }
}

static void fold_echo(const Fold *fold, const Level *level, const Run *echo, const Place *place)
{
    const ptrdiff_t stop = echo->at + echo->count;
    const Run *first = echo - 1;
    while (first->at > echo->at - echo->period) {
        first--;
    }
    for (ptrdiff_t shift = 0; shift < echo->count && !fold->progress->stopped;
         shift += echo->period) {
        for (const Run *echoed = first; echoed < echo; echoed++) {
            Run run = *echoed;
            run.at += shift + echo->period;
            run.count = smaller(run.count, stop - run.at);
            fold_run(fold, level, run, false, place);
        }
    }
}

static void fold_level(const Fold *fold, const Level *level, const Place *place)
{
    for (const Run *run = level->map.runs; run < level->map.runs + level->map.count; run++) {
        if (run->kind == RUN_SOURCE) {
            fold_run(fold, level, *run, place->is_data && run == level->map.data, place);
        } else if (run->kind == RUN_ECHO) {
            fold_echo(fold, level, run, place);
        }
    }
}

Status fold_copied_borders(const Pad *pad, Progress *progress)
{
    if (result_bytes(pad) == 0) {
        return STATUS_OK;
    }
    Fold fold;
    fold.kernels = adjoint_kernels(active_kernels(), pad);
    fold.progress = progress;
    arrange_levels(&fold.levels, pad, true);
    fold_level(&fold, fold.levels.levels,
               &(Place){(char *)fold.levels.src, pad->dst, ONCE, ONCE, true});
    return progress->stopped ? STATUS_STOPPED : STATUS_OK;
}
