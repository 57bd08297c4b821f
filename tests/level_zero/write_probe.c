/* Writes the proof's kernel to standard output, as a SPIR-V file. */
#include <stdio.h>

#include "backends/level_zero/probe_spirv.h"

int main(void)
{
    return fwrite(zcb_level_zero_probe_spirv, sizeof zcb_level_zero_probe_spirv, 1, stdout) != 1;
}
