#include "region.h"

#include "call.h"
#include "queue.h"
#include "violation.h"
#include "witness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t whole_pages(size_t bytes)
{
    return (bytes + page_size() - 1) / page_size() * page_size();
}

void *page_of(CUdeviceptr address)
{
    return (void *)(uintptr_t)(address - address % page_size());
}

bool page_is_mapped(CUdeviceptr address)
{
    return msync(page_of(address), page_size(), MS_ASYNC) == 0;
}

region *region_create(standin_cuda_kind kind, size_t size, unsigned flags, void (*destroy)(void *))
{
    static uint64_t regions;
    region *self = must_allocate(sizeof *self);
    *self = (region){.id = ++regions, .size = size, .flags = flags};
    object_add(&self->header, kind, context_current(), destroy);
    return self;
}

static void unmap(mapping owned)
{
    if (owned.start)
        munmap(owned.start, owned.size);
}

void region_free(void *self)
{
    unmap(((region *)self)->backing);
    unmap(((region *)self)->addresses);
    free(self);
}

static CUresult reserve(mapping *reserved, size_t bytes)
{
    size_t size = whole_pages(bytes) + page_size();
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(start != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    *reserved = (mapping){start, size};
    return CUDA_SUCCESS;
}

CUresult region_add_backing(region *self, int fd)
{
    TRY(reserve(&self->backing, self->size));
    size_t size = whole_pages(self->size);
    int flags = MAP_FIXED | MAP_POPULATE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    REQUIRE(mmap(self->backing.start, size, PROT_READ | PROT_WRITE, flags, fd, 0) != MAP_FAILED,
            CUDA_ERROR_OUT_OF_MEMORY);
    self->bytes = memset(self->backing.start, POISON, size);
    return CUDA_SUCCESS;
}

CUresult region_add_device_address(region *self)
{
    size_t in_page = self->host % page_size();
    TRY(reserve(&self->addresses, in_page + self->size));
    self->device = (uintptr_t)self->addresses.start + in_page;
    return CUDA_SUCCESS;
}

CUresult region_release(region *self)
{
    standin_cuda_kind kind = self->header.kind;
    const void *handle = self->header.handle;
    uint64_t id = self->id;
    TRY(queue_finish(self->header.owner));
    region *still = object_peek(kind, handle);
    if (!still || still->id != id)
        return violation(CUDA_ERROR_INVALID_VALUE, "two threads freed the same memory");
    object_destroy(&still->header);
    return CUDA_SUCCESS;
}

static region *find(bool by_host, CUdeviceptr address, size_t size)
{
    for (standin_cuda_kind kind = 0; kind <= STANDIN_CUDA_REGISTRATION; kind++) {
        region *each;
        for (size_t cursor = 0; (each = object_next(kind, &cursor));) {
            CUdeviceptr start = by_host ? each->host : each->device;
            if (start && (address - start < each->size || start - address < size))
                return each;
        }
    }
    return NULL;
}

region *region_at_device(CUdeviceptr address)
{
    return find(false, address, 1);
}

region *region_over_host(CUdeviceptr address, size_t size)
{
    return find(true, address, size);
}

region *region_at(CUdeviceptr address)
{
    region *found = region_at_device(address);
    return found ? found : region_over_host(address, 1);
}

size_t region_offset(const region *self, CUdeviceptr address)
{
    return address - (address - self->device < self->size ? self->device : self->host);
}

unsigned char *region_bytes(region *self, CUdeviceptr address)
{
    if (!self->backing.start && !self->external && witness_saw_replacement(self)) {
        violation(CUDA_SUCCESS, "the GPU used %#llx, which was unmapped while registered",
                  self->host);
        /* A real GPU goes on with the old pages. They are gone, so it gets others of its own. */
        if (region_add_backing(self, -1) != CUDA_SUCCESS)
            fatal("no memory for a stale registration's pages");
    }
    return self->bytes + region_offset(self, address);
}

bool region_is_read_only(const region *self)
{
    return self->header.kind == STANDIN_CUDA_REGISTRATION &&
           (self->flags & CU_MEMHOSTREGISTER_READ_ONLY);
}

size_t region_total(standin_cuda_kind kind)
{
    size_t total = 0;
    const region *each;
    for (size_t cursor = 0; (each = object_next(kind, &cursor));)
        total += each->size;
    return total;
}
