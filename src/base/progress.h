/* How a long call learns that it should stop. Each thread has its own Progress. */
#pragma once

#include "base/compiler.h"
#include "base/tuning.h"

typedef enum { STATUS_OK, STATUS_NO_MEMORY, STATUS_STOPPED } Status;

/* Passes a failure on to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const Status tried = (call);                                                               \
        if (tried != STATUS_OK) {                                                                  \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

typedef struct Progress {
    bool (*should_stop)(struct Progress *self); /* NULL if nothing can stop the call */
    ptrdiff_t work_since_poll;
    bool stopped;
    bool starts_no_threads;
} Progress;

/* Records work done, and says whether to give up on the rest. */
static inline bool stop_after(Progress *progress, ptrdiff_t work)
{
    if (work < WORK_BETWEEN_POLLS - progress->work_since_poll) {
        progress->work_since_poll += work;
    } else if (!progress->stopped && progress->should_stop) {
        progress->work_since_poll = 0;
        progress->stopped = progress->should_stop(progress);
    }
    return progress->stopped;
}
