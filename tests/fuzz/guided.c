/* libFuzzer's way in. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    if (size <= FUZZ_MAX_BYTES)
        fuzz_parse(input, size);
    return 0;
}
