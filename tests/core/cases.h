/* The driver that the fuzzer and the seeded run share. */
#pragma once

#include "trial.h"

/* No case reads more bytes, unless it has dozens of axes. */
enum { CASE_BYTES = 256 };

/* Turns any bytes into a call of the core, and aborts if that differs from the reference. */
Outcome run_case(const uint8_t *bytes, size_t size);
