/* Copies and prefetches, and which way their bytes go. */
#include "agent.h"

/* One end of a copy: an image, or else an address. */
typedef struct end {
    bool is_image;
    const void *address;
    ze_context_handle_t context; /* NULL for the list's */
} end;

typedef struct copy {
    const char *function;
    ze_command_list_handle_t list;
    end to;
    end from;
    uint32_t wait_count;
} copy;

/* For a function that older headers lack. */
typedef struct copy_with_parameters_params {
    ze_command_list_handle_t *phCommandList;
    void **pdstptr;
    const void **psrcptr;
    size_t *psize;
    const void **ppNext;
    ze_event_handle_t *phSignalEvent;
    uint32_t *pnumWaitEvents;
} copy_with_parameters_params;

static trace_memory memory_at(const agent_list *list, end place)
{
    if (place.is_image)
        return TRACE_DEVICE_MEMORY;
    return agent_memory_of(place.context ? place.context : list->context, place.address);
}

/* A device on the CPU's RAM works in host USM, so a copy from pageable memory into it is an upload
 * there. For a discrete card, both are the host's. */
static int nearness_to(agent_device device, trace_memory memory)
{
    switch (memory) {
    case TRACE_DEVICE_MEMORY:
        return 3;
    case TRACE_MANAGED:
        return 2;
    case TRACE_PINNED:
        return device.shares_ram ? 1 : 0;
    default:
        return 0;
    }
}

static void set_direction(trace_kind *kind, agent_device device, trace_memory to, trace_memory from)
{
    int gain = nearness_to(device, to) - nearness_to(device, from);
    if (gain)
        kind->action = gain > 0 ? TRACE_COPY_TO_DEVICE : TRACE_COPY_TO_HOST;
    else if (to == TRACE_DEVICE_MEMORY || to == TRACE_MANAGED)
        kind->action = TRACE_COPY_ON_DEVICE;
    else
        kind->action = TRACE_COPY_ON_HOST;
    kind->memory = (uint8_t)(gain < 0 ? to : from);
}

static void note_copy(copy made, ze_result_t result, uint64_t bytes)
{
    trace_call call = agent_end(made.function, TRACE_COPY_ON_HOST, result);
    agent_list *list = agent_find_list(made.list, result);
    if (!list)
        return;
    set_direction(&call.kind, list->device, memory_at(list, made.to), memory_at(list, made.from));
    call.bytes = bytes;
    agent_append(list, &call, made.wait_count > 0);
}

#define ADDRESS(pointer) ((end){.address = (pointer)})
#define IMAGE ((end){.is_image = true})

/* `bytes` is worked out only from arguments that the driver accepted. */
#define NOTE_COPY(function, to, from, bytes)                                                       \
    note_copy((copy){function, *params->phCommandList, to, from, *params->pnumWaitEvents}, result, \
              result == ZE_RESULT_SUCCESS ? (bytes) : 0)

AGENT_CALLBACK(copied, ze_command_list_append_memory_copy_params_t)
{
    NOTE_COPY("zeCommandListAppendMemoryCopy", ADDRESS(*params->pdstptr), ADDRESS(*params->psrcptr),
              *params->psize);
}

AGENT_CALLBACK(copied_with_parameters, copy_with_parameters_params)
{
    NOTE_COPY("zeCommandListAppendMemoryCopyWithParameters", ADDRESS(*params->pdstptr),
              ADDRESS(*params->psrcptr), *params->psize);
}

AGENT_CALLBACK(copied_from_context, ze_command_list_append_memory_copy_from_context_params_t)
{
    end from = {.address = *params->psrcptr, .context = *params->phContextSrc};
    NOTE_COPY("zeCommandListAppendMemoryCopyFromContext", ADDRESS(*params->pdstptr), from,
              *params->psize);
}

/* A flat region has a depth of 0. */
static uint64_t region_bytes(const ze_copy_region_t *region)
{
    return (uint64_t)region->width * region->height * (region->depth ? region->depth : 1);
}

AGENT_CALLBACK(copied_region, ze_command_list_append_memory_copy_region_params_t)
{
    NOTE_COPY("zeCommandListAppendMemoryCopyRegion", ADDRESS(*params->pdstptr),
              ADDRESS(*params->psrcptr), region_bytes(*params->psrcRegion));
}

AGENT_CALLBACK(copied_image, ze_command_list_append_image_copy_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopy", IMAGE, IMAGE,
              agent_image_bytes(*params->phSrcImage, NULL));
}

AGENT_CALLBACK(copied_image_region, ze_command_list_append_image_copy_region_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopyRegion", IMAGE, IMAGE,
              agent_image_bytes(*params->phSrcImage, *params->ppSrcRegion));
}

AGENT_CALLBACK(read_image, ze_command_list_append_image_copy_to_memory_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopyToMemory", ADDRESS(*params->pdstptr), IMAGE,
              agent_image_bytes(*params->phSrcImage, *params->ppSrcRegion));
}

AGENT_CALLBACK(read_image_rows, ze_command_list_append_image_copy_to_memory_ext_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopyToMemoryExt", ADDRESS(*params->pdstptr), IMAGE,
              agent_image_bytes(*params->phSrcImage, *params->ppSrcRegion));
}

AGENT_CALLBACK(wrote_image, ze_command_list_append_image_copy_from_memory_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopyFromMemory", IMAGE, ADDRESS(*params->psrcptr),
              agent_image_bytes(*params->phDstImage, *params->ppDstRegion));
}

AGENT_CALLBACK(wrote_image_rows, ze_command_list_append_image_copy_from_memory_ext_params_t)
{
    NOTE_COPY("zeCommandListAppendImageCopyFromMemoryExt", IMAGE, ADDRESS(*params->psrcptr),
              agent_image_bytes(*params->phDstImage, *params->ppDstRegion));
}

/* An estimate: a prefetch is a hint, and the pages may be there already. */
AGENT_CALLBACK(prefetched, ze_command_list_append_memory_prefetch_params_t)
{
    trace_call call =
        agent_end("zeCommandListAppendMemoryPrefetch", TRACE_MIGRATE_TO_DEVICE, result);
    agent_list *list = agent_find_list(*params->phCommandList, result);
    if (!list || list->device.shares_ram ||
        agent_memory_of(list->context, *params->pptr) != TRACE_MANAGED)
        return;
    call.kind.memory = TRACE_MANAGED;
    call.kind.flags |= TRACE_ESTIMATED;
    call.bytes = *params->psize;
    agent_append(list, &call, false);
}

const agent_hook agent_copy_hooks[] = {
    {"zeCommandListAppendMemoryCopy", agent_begin, copied},
    {"zeCommandListAppendMemoryCopyWithParameters", agent_begin, copied_with_parameters},
    {"zeCommandListAppendMemoryCopyFromContext", agent_begin, copied_from_context},
    {"zeCommandListAppendMemoryCopyRegion", agent_begin, copied_region},
    {"zeCommandListAppendImageCopy", agent_begin, copied_image},
    {"zeCommandListAppendImageCopyRegion", agent_begin, copied_image_region},
    {"zeCommandListAppendImageCopyToMemory", agent_begin, read_image},
    {"zeCommandListAppendImageCopyToMemoryExt", agent_begin, read_image_rows},
    {"zeCommandListAppendImageCopyFromMemory", agent_begin, wrote_image},
    {"zeCommandListAppendImageCopyFromMemoryExt", agent_begin, wrote_image_rows},
    {"zeCommandListAppendMemoryPrefetch", agent_begin, prefetched},
    {0},
};
