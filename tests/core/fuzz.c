/* The entry point for libFuzzer. */
#include "cases.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    /* Scrambled, since the runs of 0 and 255 that a fuzzer likes would all be degenerate cases. */
    uint8_t scrambled[CASE_BYTES];
    fill_with_noise(scrambled, CASE_BYTES, &(uint64_t){0});
    for (size_t i = 0; i < size && i < CASE_BYTES; i++) {
        scrambled[i] ^= bytes[i];
    }
    run_case(scrambled, CASE_BYTES);
    return 0;
}
