/* Launches the proof's kernel. */
#include "backends/level_zero/backend.h"
#include "backends/level_zero/probe_spirv.h"

enum {
    VECTOR_BYTES = 16,
    /* The driver suggests a group size that divides this. */
    USUAL_VECTORS = 4096,
};

static zcb_status load(zcb_level_zero *ze)
{
    if (!ze->module) {
        ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                 .format = ZE_MODULE_FORMAT_IL_SPIRV,
                                 .inputSize = sizeof zcb_level_zero_probe_spirv,
                                 .pInputModule = (const uint8_t *)zcb_level_zero_probe_spirv,
                                 .pBuildFlags = ""};
        ze_module_handle_t module;
        ZCB_TRY(ZCB_ZE(zeModuleCreate, ze->context, ze->id, &desc, &module, NULL));
        ze->module = module;
    }
    if (!ze->probe) {
        ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                 .pKernelName = "zcb_probe"};
        ze_kernel_handle_t kernel;
        ZCB_TRY(ZCB_ZE(zeKernelCreate, ze->module, &desc, &kernel));
        ze->probe = kernel;
    }
    uint32_t size[3];
    ZCB_TRY(ZCB_ZE(zeKernelSuggestGroupSize, ze->probe, USUAL_VECTORS, 1, 1, &size[0], &size[1],
                   &size[2]));
    ZCB_TRY(ZCB_ZE(zeKernelSetGroupSize, ze->probe, size[0], 1, 1));
    ze->probe_group_size = size[0];
    return ZCB_OK;
}

typedef struct launch {
    zcb_level_zero *ze;
    void *from;
    void *to;
    uint32_t count;
} launch;

static zcb_status append_launch(ze_command_list_handle_t list, const void *context)
{
    const launch *work = context;
    zcb_level_zero *ze = work->ze;
    if (!ze->probe_group_size)
        ZCB_TRY(load(ze));
    ZCB_TRY(ZCB_ZE(zeKernelSetArgumentValue, ze->probe, 0, sizeof work->from, &work->from));
    ZCB_TRY(ZCB_ZE(zeKernelSetArgumentValue, ze->probe, 1, sizeof work->to, &work->to));
    ZCB_TRY(ZCB_ZE(zeKernelSetArgumentValue, ze->probe, 2, sizeof work->count, &work->count));
    ze_group_count_t groups = {work->count / ze->probe_group_size + 1, 1, 1};
    return ZCB_ZE(zeCommandListAppendLaunchKernel, list, ze->probe, &groups, NULL, 0, NULL);
}

zcb_status zcb_level_zero_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                                size_t size)
{
    launch work = {zcb_level_zero_of(queue->device), (void *)(uintptr_t)from->address,
                   (void *)(uintptr_t)to->address, (uint32_t)(size / VECTOR_BYTES)};
    pthread_mutex_lock(&work.ze->probe_lock);
    zcb_status status = zcb_level_zero_enqueue(queue, append_launch, &work);
    pthread_mutex_unlock(&work.ze->probe_lock);
    return status;
}
