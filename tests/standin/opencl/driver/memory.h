/* Buffers, the bytes behind them and their mappings. */
#ifndef STANDIN_MEMORY_H
#define STANDIN_MEMORY_H

#include "cache.h"
#include "command.h"

#define LARGEST_BUFFER ((size_t)1 << 30)

#define KERNEL_ACCESS_FLAGS                                                                        \
    ((cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY))
#define HOST_ACCESS_FLAGS                                                                          \
    ((cl_mem_flags)(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))

/* The bytes of a buffer and its sub-buffers. */
struct storage {
    enum sharing sharing;
    size_t size;
    unsigned char *device; /* what kernels and transfers see */
    unsigned char *host;   /* what the CPU sees; NULL when each mapping has its own */
    bool host_is_borrowed;
    bool awaits_first_copy;
    bool faults_unless_mapped;
    struct cache import_cache;
    struct dma_buf *dma_buf; /* NULL unless it is an import of one */
    unsigned pending_commands;
    unsigned commands_in_flight; /* of an import: flushed and unfinished */
    LIST_HEAD(mapping_list, mapping) mappings;
};

struct _cl_mem { /* NOLINT(bugprone-reserved-identifier): Khronos chose the tag. */
    struct object object;
    struct storage *storage;
    cl_mem parent;
    size_t offset, size;
    cl_mem_flags flags;
    bool is_svm;
    cl_mem real; /* PoCL's buffer over the device's bytes */
};

/* Exists from the map call until the unmap has run. */
struct mapping {
    LIST_ENTRY(mapping) link;
    cl_mem buffer;
    cl_map_flags flags;
    struct cache view; /* `clean` is for CACHED storage only */
    unsigned holds;    /* the map command's, and the program's, which passes to the unmap command */
    bool has_run;
    bool unmap_enqueued;
};

static inline bool ranges_overlap(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return (uintptr_t)a < (uintptr_t)b + b_size && (uintptr_t)b < (uintptr_t)a + a_size;
}

static inline bool range_fits(size_t offset, size_t size, size_t limit)
{
    return size && size <= limit && offset <= limit - size;
}

static inline unsigned char *device_bytes(cl_mem buffer)
{
    return buffer->storage->device + buffer->offset;
}

static inline bool mapped_for_writing(const struct mapping *mapping)
{
    return mapping->flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
}

/* pages.c */
size_t page_size(void);
unsigned char *pages_new(size_t size);
void pages_free(unsigned char *pages, size_t size);

/* Makes the pages fault, and keeps their address from being used again soon. */
void pages_retire(unsigned char *pages, size_t size);

/* storage.c: when bytes move between the two sides. */
struct storage *storage_new(enum sharing sharing, size_t size, void *borrowed_host);
void storage_free(struct storage *storage);
void storage_guard(const struct storage *storage, bool mapped);
void storage_map(struct mapping *mapping);
void storage_unmap(struct mapping *mapping);
void storage_command_enqueued(struct storage *storage);
bool storage_command_flushed(struct use use); /* true if that took cache upkeep */
void storage_command_starts(const struct work *work, struct use use);
void storage_command_finished(const struct work *work, struct use use);

/* buffer.c */
cl_int buffer_check(cl_context context, cl_mem_flags flags, cl_mem_flags other_flags, size_t size);
cl_mem buffer_new(cl_context context, cl_mem_flags flags, struct storage *storage, cl_int *error);
cl_mem buffer_part(cl_mem parent, cl_mem_flags flags, cl_buffer_region region);
cl_int buffer_check_host_access(cl_mem buffer, bool reads, bool writes);
cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t size,
                        void *host_ptr, cl_int *error);

/* dma_buf.c. The caller has checked the context, flags and size, as for any buffer. */
cl_mem dma_buf_import(cl_context context, cl_mem_flags flags, int fd, size_t size, bool is_external,
                      cl_int *error);
bool dma_buf_is_arms(const struct dma_buf *self);
void dma_buf_free(struct dma_buf *self);
void dma_buf_command_starts(const struct dma_buf *self, const struct work *work);
void dma_buf_command_finished(const struct dma_buf *self, const struct work *work);

static inline bool is_arm_import(cl_mem buffer)
{
    return buffer->storage->sharing == IMPORTED || dma_buf_is_arms(buffer->storage->dma_buf);
}

/* svm.c: the allocation that holds this byte, or NULL. */
cl_mem svm_holding(const void *pointer);

/* mapping.c */

/* Whether the buffer, its parent or an overlapping sub-buffer is mapped now. */
bool buffer_is_mapped(cl_mem buffer, bool for_writing);
cl_uint buffer_map_count(cl_mem buffer);
void buffer_drop_mappings(cl_mem buffer);

#endif
