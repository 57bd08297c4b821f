/* Allocations, the kinds of memory, and the copies that come with them unseen. */
#include "agent.h"
#include "handles.h"

/* ZE_extension_external_memmap_sysmem, which older headers lack. */
enum {
    SYSTEM_MEMORY_TYPE = 0x00020037
};

typedef struct system_memory_desc {
    ze_base_desc_t base;
    void *address;
    uint64_t size;
} system_memory_desc;

/* Only what is still allocated counts: SYCL tries a byte of each kind as it starts. */
static _Atomic size_t shared_blocks;
static _Atomic bool has_sycl_buffers;
static _Thread_local bool import_is_untouched;

trace_memory agent_memory_of(ze_context_handle_t context, const void *address)
{
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    if (agent_queries.memory_properties(context, address, &properties, NULL) != ZE_RESULT_SUCCESS)
        return TRACE_PAGEABLE;
    switch (properties.type) {
    case ZE_MEMORY_TYPE_DEVICE:
        return TRACE_DEVICE_MEMORY;
    case ZE_MEMORY_TYPE_SHARED:
        return TRACE_MANAGED;
    case ZE_MEMORY_TYPE_UNKNOWN:
        return agent_is_imported(address) ? TRACE_PINNED : TRACE_PAGEABLE;
    default:
        return TRACE_PINNED;
    }
}

void agent_note_unseen_copies(agent_device device)
{
    static _Atomic bool said_migration, said_sycl;
    if (!device.shares_ram && shared_blocks && agent_is_first(&said_migration))
        trace_gap("Shared USM moves to a discrete device and back on demand, and Level Zero does "
                  "not report that: only prefetches are counted. With device or host USM, every "
                  "copy shows.");
    if (device.shares_ram && has_sycl_buffers && agent_is_first(&said_sycl))
        trace_gap("On an integrated GPU, SYCL may copy a sycl::buffer's host data into host USM "
                  "and back with memcpy, even with use_host_ptr, and no tracer of Level Zero sees "
                  "that. Replace the buffers by sycl::malloc_host memory, allocated once.");
}

static const system_memory_desc *system_memory_in(const ze_host_mem_alloc_desc_t *desc)
{
    for (const ze_base_desc_t *next = desc ? desc->pNext : NULL; next; next = next->pNext)
        if ((int)next->stype == SYSTEM_MEMORY_TYPE)
            return (const system_memory_desc *)next;
    return NULL;
}

static void note_allocation(trace_call call, trace_memory memory, ze_device_handle_t device,
                            size_t size)
{
    call.kind.memory = (uint8_t)memory;
    if (!(call.kind.flags & TRACE_FAILED)) {
        call.bytes = size;
        if (device)
            call.kind.device = agent_describe_device(device).number;
    }
    trace_record(&call);
}

AGENT_CALLBACK(allocating_host, ze_mem_alloc_host_params_t)
{
    const system_memory_desc *own = system_memory_in(*params->phost_desc);
    import_is_untouched = own && trace_is_untouched(own->address, own->size);
    agent_begin(NULL, result, NULL, NULL);
}

AGENT_CALLBACK(allocated_host, ze_mem_alloc_host_params_t)
{
    const system_memory_desc *own = system_memory_in(*params->phost_desc);
    trace_call call = agent_end("zeMemAllocHost", own ? TRACE_IMPORT : TRACE_ALLOCATE, result);
    if (own)
        trace_describe_range(&call.kind, own->address, own->size);
    else if (!has_sycl_buffers && agent_finds_sycl_buffers())
        has_sycl_buffers = true;
    if (import_is_untouched)
        call.kind.flags |= TRACE_UNTOUCHED;
    note_allocation(call, TRACE_PINNED, NULL, *params->psize);
}

AGENT_CALLBACK(allocated_shared, ze_mem_alloc_shared_params_t)
{
    note_allocation(agent_end("zeMemAllocShared", TRACE_ALLOCATE, result), TRACE_MANAGED,
                    *params->phDevice, *params->psize);
    if (result == ZE_RESULT_SUCCESS) {
        handle_add(HANDLE_SHARED_MEMORY, **params->ppptr, 1, NULL, 0);
        shared_blocks++;
    }
}

static void note_free(const void *address)
{
    if (handle_find(HANDLE_SHARED_MEMORY, address)) {
        handle_remove(HANDLE_SHARED_MEMORY, address);
        shared_blocks--;
    }
}

AGENT_CALLBACK(freeing, ze_mem_free_params_t)
{
    note_free(*params->pptr);
}

AGENT_CALLBACK(freeing_by_policy, ze_mem_free_ext_params_t)
{
    note_free(*params->pptr);
}

AGENT_CALLBACK(allocated_device, ze_mem_alloc_device_params_t)
{
    note_allocation(agent_end("zeMemAllocDevice", TRACE_ALLOCATE, result), TRACE_DEVICE_MEMORY,
                    *params->phDevice, *params->psize);
}

const agent_hook agent_memory_hooks[] = {
    {"zeMemAllocHost", allocating_host, allocated_host},
    {"zeMemAllocShared", agent_begin, allocated_shared},
    {"zeMemAllocDevice", agent_begin, allocated_device},
    {"zeMemFree", freeing, NULL},
    {"zeMemFreeExt", freeing_by_policy, NULL},
    {0},
};
