/* Makes a chosen method comparable with a table that holds on every machine. */
#ifndef COMMON_ADVICE_H
#define COMMON_ADVICE_H

#include <stdbool.h>
#include <string.h>

/* Where the system has huge pages, NVIDIA's Vulkan driver is given those. */
static inline const char *as_without_huge_pages(const char *runtime, const char *method)
{
    bool is_nvidias = strcmp(runtime, "standin-vulkan-discrete") == 0;
    return is_nvidias && strcmp(method, "vulkan.host_pointer") == 0 ? "vulkan.cached" : method;
}

#endif
