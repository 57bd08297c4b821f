#include "memory.h"

#include <sys/mman.h>

enum {
    UNWRITTEN_BYTE = 0xa5
};

static void copy_in(struct storage *storage, size_t offset, size_t size)
{
    if (storage->awaits_first_copy) {
        offset = 0;
        size = storage->size;
        storage->awaits_first_copy = false;
    }
    memcpy(storage->device + offset, storage->host + offset, size);
    counts.hidden_bytes += (long long)size;
}

static bool give_pages(struct storage *storage)
{
    if (storage->sharing == SHARED) {
        if (!storage->host)
            storage->host = pages_new(storage->size);
        storage->device = storage->host;
        return storage->device;
    }
    storage->device = pages_new(storage->size);
    if (storage->sharing == SHADOWED && !storage->host)
        storage->host = pages_new(storage->size);
    if (storage->sharing == IMPORTED)
        storage->import_cache =
            (struct cache){storage->host, storage->device, pages_new(storage->size), storage->size};
    return storage->device && (storage->host || storage->sharing == CACHED) &&
           (storage->import_cache.clean || storage->sharing != IMPORTED);
}

struct storage *storage_new(enum sharing sharing, size_t size, void *borrowed_host)
{
    struct storage *storage = allocate(sizeof *storage);
    *storage = (struct storage){
        .sharing = sharing,
        .size = size,
        .host = borrowed_host,
        .host_is_borrowed = borrowed_host != NULL,
    };
    if (!give_pages(storage)) {
        storage_free(storage);
        return NULL;
    }
    if (!borrowed_host) {
        memset(storage->device, UNWRITTEN_BYTE, size);
    } else if (sharing == SHADOWED) {
        storage->awaits_first_copy = true;
        if (model->vendor->host_pointer != COPIES_AT_FIRST_USE)
            copy_in(storage, 0, size);
    }
    return storage;
}

void storage_free(struct storage *storage)
{
    if (!storage->host_is_borrowed)
        pages_free(storage->host, storage->size);
    if (storage->sharing != SHARED)
        pages_free(storage->device, storage->size);
    pages_free(storage->import_cache.clean, storage->size);
    if (storage->dma_buf)
        dma_buf_free(storage->dma_buf);
    free(storage);
}

void storage_guard(const struct storage *storage, bool mapped)
{
    if (storage->faults_unless_mapped &&
        mprotect(storage->host, storage->size, mapped ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        fatal("cannot change the protection of SVM");
}

void storage_map(struct mapping *mapping)
{
    const struct storage *storage = mapping->buffer->storage;
    const struct cache *view = &mapping->view;
    storage_guard(storage, true);
    if (storage->sharing == CACHED) {
        cache_invalidate(view);
    } else if (storage->sharing == SHADOWED && !storage->awaits_first_copy &&
               !(mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION)) {
        copy_changed_lines(view->cpu, view->ram, view->size);
        counts.hidden_bytes += (long long)view->size;
    }
}

void storage_unmap(struct mapping *mapping)
{
    struct storage *storage = mapping->buffer->storage;
    const struct cache *view = &mapping->view;
    if (!mapped_for_writing(mapping))
        return;
    if (storage->sharing == CACHED)
        cache_write_back(view);
    else if (storage->sharing == SHADOWED)
        copy_in(storage, (size_t)(view->ram - storage->device), view->size);
}

static bool uses_host_pointer(const struct storage *storage)
{
    return storage->host_is_borrowed && storage->sharing != IMPORTED;
}

/* A buffer that is merely mapped is not in use: that is how its memory is lent to another. */
void storage_command_enqueued(struct storage *storage)
{
    storage->pending_commands++;
    if (!uses_host_pointer(storage))
        return;
    for (cl_mem buffer = object_first(BUFFER); buffer; buffer = object_next(buffer)) {
        const struct storage *other = buffer->storage;
        if (other != storage && uses_host_pointer(other) && other->pending_commands &&
            ranges_overlap(storage->host, storage->size, other->host, other->size)) {
            violation("two CL_MEM_USE_HOST_PTR buffers over overlapping memory are in use at once");
            return;
        }
    }
}

static bool needs_upkeep(struct use use)
{
    return use.buffer->storage->sharing == IMPORTED && use.access != MAPS;
}

bool storage_command_flushed(struct use use)
{
    struct storage *storage = use.buffer->storage;
    if (needs_upkeep(use) && storage->commands_in_flight++ == 0)
        cache_write_back(&storage->import_cache);
    return needs_upkeep(use);
}

static void overflow_caches(const struct storage *storage, struct use use)
{
    if (storage->sharing != CACHED || use.access == MAPS)
        return;
    for (const struct mapping *mapping = LIST_FIRST(&storage->mappings); mapping;
         mapping = LIST_NEXT(mapping, link))
        if (mapping->has_run)
            cache_overflow(&mapping->view);
}

void storage_command_starts(const struct work *work, struct use use)
{
    struct storage *storage = use.buffer->storage;
    if (use.access == MAPS)
        return;
    if (!work->is_proof && buffer_is_mapped(use.buffer, true))
        violation("%s ran on a buffer that is mapped for writing", work->name);
    else if (use.access == WRITES && buffer_is_mapped(use.buffer, false))
        violation("%s wrote a buffer that is mapped for reading", work->name);

    if (storage->dma_buf)
        dma_buf_command_starts(storage->dma_buf, work);
    if (storage->awaits_first_copy)
        copy_in(storage, 0, storage->size);
    overflow_caches(storage, use);
}

void storage_command_finished(const struct work *work, struct use use)
{
    struct storage *storage = use.buffer->storage;
    storage->pending_commands--;
    if (storage->dma_buf)
        dma_buf_command_finished(storage->dma_buf, work);
    overflow_caches(storage, use);
    if (!needs_upkeep(use))
        return;
    storage->commands_in_flight--;
    if (cache_is_dirty(&storage->import_cache))
        violation("the CPU wrote imported memory while %s was in flight on it", work->name);
    cache_invalidate(&storage->import_cache);
}
