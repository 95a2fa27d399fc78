/* Threads are started and joined inside one call, so none is ever lost to a fork. */
#pragma once

#include "core/plan.h"

typedef struct {
    Progress *progress;
    char *scratch;
} Worker;

typedef struct {
    /* Should report its work to worker->progress. Must not allocate. */
    void (*run)(const void *context, ptrdiff_t index, Worker *worker);
    const void *context;
    ptrdiff_t count;
    int workers;             /* at most; the calling thread is one */
    ptrdiff_t scratch_bytes; /* for each worker */
} Tasks;

/* How many threads repay their start. Work is counted in bytes copied or their like. */
int workers_for(ptrdiff_t work);

/* Runs each task once, in any order. The floating-point flags end up in the calling thread. */
Status parallel_for(const Tasks *tasks, Progress *progress);
