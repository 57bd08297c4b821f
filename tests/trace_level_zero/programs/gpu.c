#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

struct gpu gpu;

static const ze_host_mem_alloc_desc_t host_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
static const ze_device_mem_alloc_desc_t device_desc = {.stype =
                                                           ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

void require(bool holds, const char *text)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", text);
        exit(1);
    }
}

void mark(const char *name, int line)
{
    printf("%s=%d\n", name, line);
}

void gpu_open(void)
{
    uint32_t count = 1;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&count, &gpu.driver));
    CHECK(zeDeviceGet(gpu.driver, &count, &gpu.device));
    ze_context_desc_t context = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    CHECK(zeContextCreate(gpu.driver, &context, &gpu.context));
    gpu.blocking = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);

    ze_module_desc_t module = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                               .format = ZE_MODULE_FORMAT_NATIVE,
                               .inputSize = 1,
                               .pInputModule = (const uint8_t *)""};
    CHECK(zeModuleCreate(gpu.context, gpu.device, &module, &gpu.module, NULL));
    ze_kernel_desc_t kernel = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "gray"};
    CHECK(zeKernelCreate(gpu.module, &kernel, &gpu.gray));
    CHECK(zeKernelSetGroupSize(gpu.gray, 1, 1, 1));
}

void gpu_close(void)
{
    CHECK(zeKernelDestroy(gpu.gray));
    CHECK(zeModuleDestroy(gpu.module));
    CHECK(zeCommandListDestroy(gpu.blocking));
    CHECK(zeContextDestroy(gpu.context));
}

void *host_usm(size_t size)
{
    void *address;
    CHECK(zeMemAllocHost(gpu.context, &host_desc, size, 0, &address));
    return address;
}

void *shared_usm(size_t size)
{
    void *address;
    CHECK(zeMemAllocShared(gpu.context, &device_desc, &host_desc, size, 0, gpu.device, &address));
    return address;
}

void *device_usm(size_t size)
{
    void *address;
    CHECK(zeMemAllocDevice(gpu.context, &device_desc, size, 0, gpu.device, &address));
    return address;
}

void free_usm(void *address)
{
    CHECK(zeMemFree(gpu.context, address));
}

ze_command_list_handle_t new_list(void)
{
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_list_handle_t list;
    CHECK(zeCommandListCreate(gpu.context, gpu.device, &desc, &list));
    return list;
}

ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = mode};
    ze_command_list_handle_t list;
    CHECK(zeCommandListCreateImmediate(gpu.context, gpu.device, &desc, &list));
    return list;
}

ze_command_queue_handle_t new_queue(ze_command_queue_mode_t mode)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = mode};
    ze_command_queue_handle_t queue;
    CHECK(zeCommandQueueCreate(gpu.context, gpu.device, &desc, &queue));
    return queue;
}

void append_gray(ze_command_list_handle_t list, const void *rgb, void *gray, uint32_t pixels)
{
    CHECK(zeKernelSetArgumentValue(gpu.gray, 0, sizeof rgb, &rgb));
    CHECK(zeKernelSetArgumentValue(gpu.gray, 1, sizeof gray, &gray));
    ze_group_count_t groups = {pixels, 1, 1};
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.gray, &groups, NO_EVENTS));
}

void paint(unsigned char *rgb, size_t pixels, unsigned frame)
{
    for (size_t i = 0; i < 3 * pixels; i++)
        rgb[i] = (unsigned char)(i * 7 + frame);
}

void require_gray(const unsigned char *rgb, const unsigned char *gray, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, rgb += 3)
        REQUIRE(gray[i] == (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
}
