/* A tier is the kernels as compiled for one instruction set. meson.build lists them. */
#pragma once

#include "kernels/kernels.h"

typedef struct {
    const Kernels *kernels;
    bool is_supported; /* by this processor and operating system */
} Tier;

enum { MAX_TIERS = 4 };

/* The tier that every build has and every processor supports. */
extern const Kernels kernels_baseline;

/* Lists the tiers in this build from slowest to fastest, and returns their number. */
int built_tiers(Tier tiers[MAX_TIERS]);

/* The fastest supported tier that is not above the one named `cap`, which may be NULL for no cap.
   Returns NULL for an unknown name. */
const Kernels *fastest_tier(const char *cap);
