/* Writes out the Vulkan proof's kernel, for a validator. */
#include <stdio.h>

#include "backends/vulkan/probe_code.h"

int main(void)
{
    return fwrite(zcb_vulkan_probe_code, sizeof zcb_vulkan_probe_code, 1, stdout) != 1;
}
