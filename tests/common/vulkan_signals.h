/* The gate, and brackets that end at a timeline's value: the parts of native_vulkan so named. */
#ifndef COMMON_VULKAN_SIGNALS_H
#define COMMON_VULKAN_SIGNALS_H

#include "support/vulkan_calls.h"

void vulkan_signals_open(const vulkan_gpu *rig_gpu);
void vulkan_signals_close(void);

void vulkan_hold(void *queue);
void vulkan_let_go(void);
zcb_status vulkan_end_at_event(void *queue, zcb_use *uses, size_t count);

#endif
