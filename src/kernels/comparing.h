/* Comparing a NaN raises the "invalid" flag, but is no error. These two bracket such work. */
#pragma once

#include "base/compiler.h"

#include <fenv.h>

static inline bool begin_comparing(void)
{
    return !fetestexcept(FE_INVALID);
}

static inline void end_comparing(bool was_valid)
{
    if (was_valid && fetestexcept(FE_INVALID)) {
        feclearexcept(FE_INVALID);
    }
}
