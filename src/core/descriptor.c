#include "core/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/device.h"
#include "core/error.h"

/* As many buffers as a V4L2 queue has at most by default. */
enum {
    MOST_IDLE = 32
};

static void drop_import(zcb_device *device, zcb_link *link)
{
    zcb_list_remove(link);
    zcb_region_destroy(device, ZCB_OWNER(link, zcb_region, link));
}

static void drop_oldest_imports(zcb_device *device, zcb_descriptor *descriptor, size_t keep)
{
    zcb_link *list = &descriptor->idle_imports;
    size_t counted = 0;
    for (zcb_link *link = list->previous, *older; link != list; link = older) {
        older = link->previous;
        if (++counted > keep)
            drop_import(device, link);
    }
}

static void destroy(zcb_device *device, zcb_descriptor *descriptor)
{
    zcb_list_remove(&descriptor->link);
    drop_oldest_imports(device, descriptor, 0);
    zcb_pages_unmap(&descriptor->pages);
    if (descriptor->fd >= 0)
        close(descriptor->fd);
    free(descriptor->story);
    free(descriptor);
}

static zcb_status hold(zcb_descriptor *descriptor, int fd, const char *story)
{
    if (story && !(descriptor->story = strdup(story)))
        return ZCB_OUT_OF_MEMORY();
    descriptor->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (descriptor->fd < 0)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate descriptor %d: %s", fd,
                        strerror(errno));
    const zcb_file *file = &descriptor->file;
    int error = zcb_map_file(descriptor->fd, file, &descriptor->pages);
    if (error && error != ENOMEM && file->is_dma_buf) {
        descriptor->map_error = error;
        error = zcb_reserve_addresses(file->size, &descriptor->pages);
    }
    if (error)
        return ZCB_FAIL(error == ENOMEM ? ZCB_ERR_NO_MEMORY : ZCB_ERR_BAD_MEMORY,
                        "cannot map the %zu bytes of descriptor %d: %s", file->size, fd,
                        strerror(error));
    return ZCB_OK;
}

static zcb_status create(zcb_device *device, int fd, const zcb_file *file, const char *story,
                         zcb_descriptor **descriptor)
{
    zcb_descriptor *made = malloc(sizeof *made);
    if (!made)
        return ZCB_OUT_OF_MEMORY();
    *made = (zcb_descriptor){.fd = -1, .file = *file, .users = 1};
    zcb_list_init(&made->idle_imports);
    zcb_list_append(&device->descriptors.all, &made->link);
    zcb_status status = hold(made, fd, story);
    if (status == ZCB_OK)
        *descriptor = made;
    else
        destroy(device, made);
    return status;
}

static zcb_descriptor *find(zcb_device *device, int fd, const zcb_file *file, size_t reach)
{
    const zcb_link *list = &device->descriptors.all;
    for (zcb_link *link = list->next; link != list; link = link->next) {
        zcb_descriptor *held = ZCB_OWNER(link, zcb_descriptor, link);
        if (held->file.writable == file->writable && held->file.size >= reach &&
            zcb_same_file(fd, file, held->fd, &held->file))
            return held;
    }
    return NULL;
}

zcb_status zcb_descriptor_take(zcb_device *device, int fd, const zcb_file *file, size_t reach,
                               const char *story, zcb_descriptor **descriptor)
{
    zcb_status status = ZCB_OK;
    pthread_mutex_lock(&device->descriptors.lock);
    *descriptor = find(device, fd, file, reach);
    if (*descriptor)
        (*descriptor)->users++;
    else
        status = create(device, fd, file, story, descriptor);
    pthread_mutex_unlock(&device->descriptors.lock);
    return status;
}

static void trim_locked(zcb_device *device, size_t keep_bytes)
{
    const zcb_link *list = &device->descriptors.all;
    size_t count = 0;
    size_t bytes = 0;
    for (zcb_link *link = list->previous, *older; link != list; link = older) {
        zcb_descriptor *held = ZCB_OWNER(link, zcb_descriptor, link);
        older = link->previous;
        if (held->users) {
            if (!keep_bytes)
                drop_oldest_imports(device, held, 0);
        } else if (count < MOST_IDLE && held->file.size <= keep_bytes - bytes) {
            count++;
            bytes += held->file.size;
        } else {
            destroy(device, held);
        }
    }
}

static bool is_worth_keeping(const zcb_descriptor *held)
{
    return !held->story && !zcb_list_empty(&held->idle_imports) &&
           zcb_same_file(held->fd, &held->file, held->fd, &held->file);
}

void zcb_descriptor_give(zcb_device *device, zcb_descriptor *descriptor)
{
    pthread_mutex_lock(&device->descriptors.lock);
    zcb_list_remove(&descriptor->link);
    zcb_list_append(&device->descriptors.all, &descriptor->link);
    if (--descriptor->users == 0 && !is_worth_keeping(descriptor))
        destroy(device, descriptor);
    trim_locked(device, device->pool.max_idle_bytes);
    pthread_mutex_unlock(&device->descriptors.lock);
}

void zcb_trim_descriptors(zcb_device *device, size_t keep_bytes)
{
    pthread_mutex_lock(&device->descriptors.lock);
    trim_locked(device, keep_bytes);
    pthread_mutex_unlock(&device->descriptors.lock);
}

static bool imports_by_address(const zcb_method *method)
{
    return method->import && !(method->traits & (ZCB_TRAIT_DMA_BUF | ZCB_TRAIT_DETOUR));
}

/* Whether a driver may be holding on to the pages at these addresses. */
static bool holds_any_of(const zcb_region *region, const unsigned char *data, size_t size)
{
    const zcb_memory *memory = &region->memory;
    return imports_by_address(region->method) && memory->cpu < data + size &&
           data < memory->cpu + memory->size;
}

void zcb_descriptor_revalidate(zcb_device *device, zcb_descriptor *descriptor,
                               const unsigned char *data, size_t size)
{
    zcb_link *list = &descriptor->idle_imports;
    pthread_mutex_lock(&device->descriptors.lock);
    for (zcb_link *link = list->next, *next; link != list; link = next) {
        const zcb_region *region = ZCB_OWNER(link, zcb_region, link);
        next = link->next;
        if (!holds_any_of(region, data, size))
            continue;
        int error = zcb_check_pages_present(region->memory.cpu, region->memory.size);
        /* Where the kernel will not say, a seal has to do. */
        if (error == ENOENT || (error && descriptor->file.may_shrink))
            drop_import(device, link);
    }
    pthread_mutex_unlock(&device->descriptors.lock);
}

zcb_block *zcb_descriptor_take_import(zcb_device *device, zcb_descriptor *descriptor,
                                      const zcb_method *method, const zcb_memory *memory)
{
    bool by_address = imports_by_address(method);
    zcb_link *list = &descriptor->idle_imports;
    zcb_block *found = NULL;
    pthread_mutex_lock(&device->descriptors.lock);
    for (zcb_link *link = list->next, *next; link != list && !found; link = next) {
        zcb_region *region = ZCB_OWNER(link, zcb_region, link);
        next = link->next;
        if (region->method == method && region->memory.cpu == memory->cpu &&
            region->memory.size == memory->size) {
            zcb_list_remove(link);
            found = region->blocks;
        } else if (by_address && holds_any_of(region, memory->cpu, memory->size)) {
            drop_import(device, link);
        }
    }
    pthread_mutex_unlock(&device->descriptors.lock);
    return found;
}

void zcb_descriptor_keep_import(zcb_device *device, zcb_descriptor *descriptor, zcb_block *block)
{
    pthread_mutex_lock(&device->descriptors.lock);
    zcb_list_append(&descriptor->idle_imports, &block->region->link);
    drop_oldest_imports(device, descriptor, MOST_IDLE);
    pthread_mutex_unlock(&device->descriptors.lock);
}
