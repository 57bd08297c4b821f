/* The hand-written ways of CUDA. The device's context stays current while the rig is open. */
#include "bench/driver.h"
#include "bench/failure.h"
#include "support/cuda_calls.h"

static const cuda_calls *calls(const bench_rig *rig)
{
    return rig->driver_state;
}

static bool checked(const bench_rig *rig, const char *call, CUresult result)
{
    return result == CUDA_SUCCESS ||
           fail("%s failed: %s (%d)", call, cuda_result_name(calls(rig), result), (int)result);
}

#define CALL(rig, name, ...)                                                                       \
    (calls(rig)->name ? checked(rig, "cu" #name, calls(rig)->name(__VA_ARGS__))                    \
                      : fail("the driver has no cu" #name))

static bool open_driver(bench_rig *rig)
{
    cuda_calls_load(rig->device, rig->driver_state);
    return CALL(rig, CtxPushCurrent, zcb_cuda_context(rig->device));
}

static void close_driver(bench_rig *rig)
{
    CUcontext popped;
    (void)CALL(rig, CtxPopCurrent, &popped);
}

static runner_arg argument(const port *buffer)
{
    return RUNNER_VALUE(buffer->address);
}

static bool has(const bench_rig *rig, CUdevice_attribute attribute)
{
    CUdevice device = 0;
    int value = 0;
    return CALL(rig, CtxGetDevice, &device) &&
           CALL(rig, DeviceGetAttribute, &value, attribute, device) && value;
}

static bool can_register(const bench_rig *rig)
{
    return has(rig, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
}

static bool can_manage(const bench_rig *rig)
{
    return has(rig, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
}

/* ---- Memory -------------------------------------------------------------------------------- */

static bool get_device_memory(port *buffer)
{
    CUdeviceptr address = 0;
    if (!CALL(buffer->rig, MemAlloc, &address, buffer->size))
        return false;
    buffer->address = address;
    return true;
}

static bool get_pages(port *buffer)
{
    if (!host_pages_get(&buffer->pages, buffer->size, buffer->route->pages))
        return false;
    buffer->data = buffer->pages.data;
    return true;
}

static bool get_pinned_memory(port *buffer)
{
    if (!CALL(buffer->rig, MemHostAlloc, &buffer->data, buffer->size, buffer->route->flags))
        return false;
    buffer->staging = buffer->data;
    return true;
}

static bool find_gpu_address(port *buffer)
{
    CUdeviceptr address = 0;
    if (!CALL(buffer->rig, MemHostGetDevicePointer, &address, buffer->data, 0))
        return false;
    buffer->address = address;
    return true;
}

static bool register_pages(port *buffer)
{
    buffer->registered = CALL(buffer->rig, MemHostRegister, buffer->data, buffer->size,
                              CU_MEMHOSTREGISTER_DEVICEMAP);
    return buffer->registered && find_gpu_address(buffer);
}

static bool unregister_pages(port *buffer)
{
    buffer->registered = false;
    return CALL(buffer->rig, MemHostUnregister, buffer->data);
}

static void free_host_memory(port *buffer)
{
    if (buffer->registered)
        unregister_pages(buffer);
    if (buffer->staging)
        (void)CALL(buffer->rig, MemFreeHost, buffer->staging);
    host_pages_free(&buffer->pages);
}

static void free_both_sides(port *buffer)
{
    if (buffer->address)
        (void)CALL(buffer->rig, MemFree, buffer->address);
    free_host_memory(buffer);
}

/* ---- Routes that copy ---------------------------------------------------------------------- */

static bool create_pageable(port *buffer)
{
    return get_pages(buffer) && get_device_memory(buffer);
}

static bool create_pinned(port *buffer)
{
    return get_pinned_memory(buffer) && get_device_memory(buffer);
}

static bool upload(port *input, void *stream, byte_range range)
{
    return CALL(input->rig, MemcpyHtoDAsync, input->address + range.offset,
                (char *)input->data + range.offset, range.size, stream);
}

static bool download(port *output, void *stream, byte_range range)
{
    return CALL(output->rig, MemcpyDtoHAsync, (char *)output->data + range.offset,
                output->address + range.offset, range.size, stream);
}

static const route device_only = {.create = get_device_memory, .destroy = free_both_sides};

static const route pageable = {
    .create = create_pageable,
    .pages = PAGES_POPULATED,
    .send = upload,
    .receive = download,
    .destroy = free_both_sides,
};

static const route pinned = {
    .create = create_pinned,
    .send = upload,
    .receive = download,
    .destroy = free_both_sides,
};

/* ---- Routes that share --------------------------------------------------------------------- */

static bool create_mapped(port *buffer)
{
    return get_pinned_memory(buffer) && find_gpu_address(buffer);
}

static bool create_registered(port *buffer)
{
    return get_pages(buffer) && register_pages(buffer);
}

static bool register_for_frame(port *input, void *stream, byte_range range)
{
    (void)stream;
    (void)range;
    return register_pages(input);
}

static bool create_managed(port *buffer)
{
    CUdeviceptr address = 0;
    if (!CALL(buffer->rig, MemAllocManaged, &address, buffer->size, CU_MEM_ATTACH_GLOBAL))
        return false;
    buffer->address = address;
    buffer->data = (void *)(uintptr_t)address;
    return true;
}

/* Managed pages come home only when they are touched, so until then they are not readable. */
static bool bring_pages_home(port *output)
{
    read_each_page(output->data, output->size);
    return true;
}

static const route mapped = {
    .create = create_mapped,
    .flags = CU_MEMHOSTALLOC_DEVICEMAP,
    .destroy = free_host_memory,
};

static const route write_combined = {
    .create = create_mapped,
    .flags = CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED,
    .destroy = free_host_memory,
};

#define REGISTERED(kind)                                                                           \
    {                                                                                              \
        .applies = can_register, .create = create_registered, .pages = (kind),                     \
        .destroy = free_host_memory                                                                \
    }

static const route untouched_pages = REGISTERED(PAGES_UNTOUCHED);
static const route populated_pages = REGISTERED(PAGES_POPULATED);
static const route huge_pages = REGISTERED(PAGES_HUGE);

static const route registered_each_frame = {
    .applies = can_register,
    .create = get_pages,
    .pages = PAGES_POPULATED,
    .send = register_for_frame,
    .settle = unregister_pages,
    .destroy = free_host_memory,
};

static const route managed_input = {
    .applies = can_manage,
    .create = create_managed,
    .destroy = free_both_sides,
};

static const route managed_output = {
    .applies = can_manage,
    .create = create_managed,
    .settle = bring_pages_home,
    .destroy = free_both_sides,
};

static const recipe recipes[] = {
    {WAY_PAGEABLE, FOR_FRAMES, &pageable, &pageable},
    {WAY_PINNED, FOR_FRAMES | FOR_RINGS, &pinned, &pinned},
    {"pinned-bands", FOR_BANDS, &pinned, &pinned},
    {"zero-copy", FOR_FRAMES | FOR_RINGS, &mapped, &mapped},
    {"zero-copy-write-combined", FOR_FRAMES, &write_combined, &mapped},
    {"zero-copy-huge-pages", FOR_FRAMES, &huge_pages, &huge_pages},
    {"dma-in-zero-copy-out", FOR_FRAMES | FOR_RINGS, &pinned, &mapped},
    {"zero-copy-in-dma-out", FOR_FRAMES, &mapped, &pinned},
    {"register-each-frame", FOR_FRAMES, &registered_each_frame, &mapped},
    {"managed", FOR_FRAMES, &managed_input, &managed_output},
    {WAY_DRIVER_ALLOCATION, FOR_COLD | FOR_WARM, &mapped, &mapped},
    {WAY_UNTOUCHED, FOR_COLD, &untouched_pages, &mapped},
    {"register-populated", FOR_COLD, &populated_pages, &mapped},
    {"register-huge-pages", FOR_COLD, &huge_pages, &mapped},
    {0},
};

const driver cuda_driver = {
    .api = "cuda",
    .state_size = sizeof(cuda_calls),
    .queues = MAX_BANDS,
    .zcbuf_overlaps_bands = true,
    .open = open_driver,
    .close = close_driver,
    .argument = argument,
    .temporary = &device_only,
    .pinned = &pinned,
    .recipes = recipes,
};
