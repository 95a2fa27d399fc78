/* The entry point for libFuzzer. */
#include "cases.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    run_case(bytes, size);
    return 0;
}
