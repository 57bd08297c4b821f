/* The hand-written ways of Vulkan. Their copies are recorded with the kernels, and replayed. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/driver.h"
#include "bench/failure.h"
#include "bench/vulkan_state.h"
#include "support/vulkan_memory.h"

#define VISIBLE VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT
#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT

/* A route's flags: the memory that the CPU uses, and whether kernels get a twin of it. */
enum {
    IN_CACHED,
    IN_WRITE_COMBINED,
    IN_BAR,
    IN_IMPORTED,
    TWINNED = 1 << 2
};

/* What a port's `staging` points to. */
typedef struct sides {
    vulkan_memory host, device;
} sides;

static vulkan_state *state_of(const bench_rig *rig)
{
    return rig->driver_state;
}

static size_t import_alignment(const vulkan_gpu *gpu)
{
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &host};
    if (gpu->vk.GetMemoryHostPointerPropertiesEXT)
        gpu->vk.GetPhysicalDeviceProperties2(gpu->context.physical_device, &properties);
    return host.minImportedHostPointerAlignment;
}

static void close_driver(bench_rig *rig)
{
    vulkan_replay_close(state_of(rig));
}

static bool open_driver(bench_rig *rig)
{
    vulkan_state *state = state_of(rig);
    if (!runner_ok(vulkan_gpu_load(rig->device, &state->gpu)))
        return false;
    state->import_alignment = import_alignment(&state->gpu);
    if (vulkan_replay_open(state))
        return true;
    close_driver(rig);
    return false;
}

static runner_arg argument(const port *buffer)
{
    return RUNNER_VALUE(buffer->handle);
}

/* ---- Memory -------------------------------------------------------------------------------- */

static memory_kind kind_of(const bench_rig *rig, unsigned flags)
{
    bool discrete = rig->info.kind == ZCB_DEVICE_DISCRETE;
    switch (flags & ~(unsigned)TWINNED) {
    case IN_WRITE_COMBINED:
        return (memory_kind){.needed = VISIBLE, .barred = CACHED | (discrete ? LOCAL : 0U)};
    case IN_BAR:
        return (memory_kind){.needed = VISIBLE | LOCAL};
    default:
        return vulkan_host_memory;
    }
}

static bool has_type(const bench_rig *rig, unsigned flags)
{
    return vulkan_memory_type(&state_of(rig)->gpu, kind_of(rig, flags), ~0U) >= 0;
}

static bool has_write_combined(const bench_rig *rig)
{
    return has_type(rig, IN_WRITE_COMBINED);
}

static bool has_bar(const bench_rig *rig)
{
    return rig->info.kind == ZCB_DEVICE_DISCRETE && has_type(rig, IN_BAR);
}

static bool can_import(const bench_rig *rig)
{
    return state_of(rig)->import_alignment != 0;
}

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static bool import_pages(port *buffer, vulkan_memory *host)
{
    const vulkan_state *state = state_of(buffer->rig);
    size_t unit = state->import_alignment;
    size_t size = round_up(buffer->size, unit);
    size_t slack = unit > (size_t)sysconf(_SC_PAGESIZE) ? unit : 0;
    if (!host_pages_get(&buffer->pages, size + slack, buffer->route->pages))
        return false;
    void *start = (void *)round_up((uintptr_t)buffer->pages.data, unit);
    return runner_ok(vulkan_memory_create(&state->gpu, vulkan_host_memory, size, start, host));
}

static bool allocate(const port *buffer, memory_kind kind, vulkan_memory *memory)
{
    return runner_ok(
        vulkan_memory_create(&state_of(buffer->rig)->gpu, kind, buffer->size, NULL, memory));
}

static sides *get_sides(port *buffer)
{
    buffer->staging = calloc(1, sizeof(sides));
    if (!buffer->staging)
        fail("out of memory");
    return buffer->staging;
}

static bool create_on_device(port *buffer)
{
    sides *both = get_sides(buffer);
    if (!both || !allocate(buffer, vulkan_device_memory, &both->device))
        return false;
    buffer->handle = both->device.buffer;
    return true;
}

static bool create(port *buffer)
{
    unsigned flags = buffer->route->flags;
    if (flags & TWINNED ? !create_on_device(buffer) : !get_sides(buffer))
        return false;
    vulkan_memory *host = &((sides *)buffer->staging)->host;
    bool imports = (flags & ~(unsigned)TWINNED) == IN_IMPORTED;
    if (imports ? !import_pages(buffer, host)
                : !allocate(buffer, kind_of(buffer->rig, flags), host))
        return false;
    buffer->data = host->data;
    if (!(flags & TWINNED))
        buffer->handle = host->buffer;
    return true;
}

static bool create_pageable(port *buffer)
{
    if (!create(buffer) || !host_pages_get(&buffer->pages, buffer->size, PAGES_POPULATED))
        return false;
    buffer->data = buffer->pages.data;
    return true;
}

static void destroy(port *buffer)
{
    const vulkan_gpu *gpu = &state_of(buffer->rig)->gpu;
    sides *both = buffer->staging;
    if (both) {
        vulkan_memory_destroy(gpu, &both->host);
        vulkan_memory_destroy(gpu, &both->device);
    }
    free(both);
    host_pages_free(&buffer->pages);
}

/* ---- A frame's steps ----------------------------------------------------------------------- */

static bool flush(port *input)
{
    const sides *both = input->staging;
    if (input->data != both->host.data)
        memcpy(both->host.data, input->data, input->size);
    return runner_ok(vulkan_memory_flush(&state_of(input->rig)->gpu, &both->host));
}

static bool invalidate(port *output)
{
    const sides *both = output->staging;
    if (!runner_ok(vulkan_memory_invalidate(&state_of(output->rig)->gpu, &both->host)))
        return false;
    if (output->data != both->host.data)
        memcpy(output->data, both->host.data, output->size);
    return true;
}

/* Outside a recording, each is a submission. Within one, a GPU serves repeats from its cache. */
static bool upload(port *input, void *queue, byte_range range)
{
    const sides *both = input->staging;
    vulkan_stream *stream = queue;
    bool alone = !stream->recording;
    if (alone && !runner_ok(vulkan_stream_open(stream)))
        return false;
    if (alone)
        vulkan_commands_follow_queue(stream->recording);
    vulkan_commands_copy(stream->recording, both->host.buffer, both->device.buffer, range.offset,
                         range.size);
    return !alone || runner_ok(vulkan_stream_flush(stream));
}

static bool download(port *output, void *queue, byte_range range)
{
    const sides *both = output->staging;
    vulkan_commands_copy(((vulkan_stream *)queue)->recording, both->device.buffer,
                         both->host.buffer, range.offset, range.size);
    return true;
}

#define IN_PLACE(memory, ...)                                                                      \
    {                                                                                              \
        .flags = (memory), .hand_over = flush, .take_back = invalidate, .destroy = destroy,        \
        __VA_ARGS__                                                                                \
    }
#define STAGED(memory, ...)                                                                        \
    IN_PLACE((memory) | TWINNED, .send = upload, .receive = download, __VA_ARGS__)
#define IMPORTED(kind) .create = create, .applies = can_import, .pages = (kind)

static const route device_only = {.create = create_on_device, .destroy = destroy};

static const route pageable = STAGED(IN_CACHED, .create = create_pageable);
static const route pinned = STAGED(IN_CACHED, .create = create);
static const route pinned_write_combined =
    STAGED(IN_WRITE_COMBINED, .create = create, .applies = has_write_combined);
static const route pinned_huge_pages = STAGED(IN_IMPORTED, IMPORTED(PAGES_HUGE));

static const route cached = IN_PLACE(IN_CACHED, .create = create);
static const route write_combined =
    IN_PLACE(IN_WRITE_COMBINED, .create = create, .applies = has_write_combined);
static const route bar =
    IN_PLACE(IN_BAR, .create = create, .applies = has_bar, .transfer_in_fill = true);
static const route untouched_pages = IN_PLACE(IN_IMPORTED, IMPORTED(PAGES_UNTOUCHED));
static const route populated_pages = IN_PLACE(IN_IMPORTED, IMPORTED(PAGES_POPULATED));
static const route huge_pages = IN_PLACE(IN_IMPORTED, IMPORTED(PAGES_HUGE));

/* The CPU reads every output, so none is in memory that is known to be uncached. */
static const recipe recipes[] = {
    {WAY_PAGEABLE, FOR_FRAMES, &pageable, &pageable},
    {WAY_PINNED, FOR_FRAMES, &pinned, &pinned},
    {"zero-copy", FOR_FRAMES, &cached, &cached},
    {"zero-copy-write-combined", FOR_FRAMES, &write_combined, &cached},
    {"zero-copy-huge-pages", FOR_FRAMES, &huge_pages, &huge_pages},
    {"dma-in-zero-copy-out", FOR_FRAMES, &pinned, &cached},
    {"dma-in-write-combined", FOR_FRAMES, &pinned_write_combined, &cached},
    {"dma-in-huge-pages", FOR_FRAMES, &pinned_huge_pages, &huge_pages},
    {"zero-copy-in-dma-out", FOR_FRAMES, &cached, &pinned},
    {"bar-in-zero-copy-out", FOR_FRAMES, &bar, &cached},
    {"bar-in-dma-out", FOR_FRAMES, &bar, &pinned},
    {WAY_DRIVER_ALLOCATION, FOR_COLD | FOR_WARM, &cached, &cached},
    {WAY_UNTOUCHED, FOR_COLD, &untouched_pages, &cached},
    {"register-populated", FOR_COLD, &populated_pages, &cached},
    {"register-huge-pages", FOR_COLD, &huge_pages, &cached},
    {0},
};

const driver vulkan_driver = {
    .api = "vulkan",
    .state_size = sizeof(vulkan_state),
    .queues = 1,
    .lacks_bulk = true,
    .hands_out_uncached = true,
    .bar_method = "vulkan.device_local",
    .open = open_driver,
    .warm_up = vulkan_choose_wait,
    .close = close_driver,
    .argument = argument,
    .replayer = &vulkan_replayer,
    .temporary = &device_only,
    .pinned = &pinned,
    .recipes = recipes,
};
