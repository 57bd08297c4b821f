/* The memory that the driver knows of: allocations and registrations. */
#ifndef STANDIN_CUDA_REGION_H
#define STANDIN_CUDA_REGION_H

#include "object.h"

#include <stdint.h>

/* What memory holds before anyone writes to it. */
#define POISON 0xA5

typedef struct mapping {
    unsigned char *start;
    size_t size;
} mapping;

typedef struct region {
    object header;
    uint64_t id;
    size_t size;
    unsigned flags;
    CUdeviceptr host;     /* the CPU's address, or 0 */
    CUdeviceptr device;   /* the GPU's address */
    unsigned char *bytes; /* where kernels and copies really find the bytes */
    mapping backing;      /* owned: holds `bytes`, unless the caller's memory does */
    mapping addresses;    /* owned: holds `device`, where that differs from `bytes` */

    const void *external; /* the external memory that holds `bytes`, or NULL */

    /* Registrations: pages that show whether the mapping has been replaced, or NULL. */
    void *witnesses[2];

    /* Managed memory. */
    unsigned attachment;
    struct stream *attached_stream;
    size_t pending_attachments;
    bool hidden_from_cpu;
} region;

size_t page_size(void);
size_t whole_pages(size_t bytes);

/* The page that holds an address, and whether anything is mapped there. */
void *page_of(CUdeviceptr address);
bool page_is_mapped(CUdeviceptr address);

/* Adds a region of the current context. `destroy` ends by calling region_free. */
region *region_create(standin_cuda_kind kind, size_t size, unsigned flags, void (*destroy)(void *));
void region_free(void *self);

/* Gives it poisoned bytes of its own, before a guard page: private ones, or with fd >= 0 a file's.
 */
CUresult region_add_backing(region *self, int fd);

/* Gives it a GPU address at which the CPU finds nothing. */
CUresult region_add_device_address(region *self);

/* Waits for the owner's work, as the driver does, and destroys it. */
CUresult region_release(region *self);

/* The region that holds an address, or NULL. */
region *region_at_device(CUdeviceptr address);
region *region_at(CUdeviceptr address);

/* A region with a byte in this range of CPU addresses, or NULL. */
region *region_over_host(CUdeviceptr address, size_t size);

/* How far one of its addresses, on either side, is from its start. */
size_t region_offset(const region *self, CUdeviceptr address);

/* What the GPU finds now at one of its addresses. */
unsigned char *region_bytes(region *self, CUdeviceptr address);

bool region_is_read_only(const region *self);

/* The bytes allocated, or registered, of one kind. */
size_t region_total(standin_cuda_kind kind);

#endif
