/* Imports of the program's memory and of dma-bufs. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver.h"
#include "tests/standin/dma_buf_pages.h"

/* ZE_extension_external_memmap_sysmem, which older headers lack. */
enum {
    SYSTEM_MEMORY_TYPE = 0x00020037,
    READ_ONLY_MEMORY = 16,
};

typedef struct system_memory_desc {
    ze_base_desc_t base;
    unsigned char *address;
    uint64_t size;
} system_memory_desc;

/* Has the kernel OR zero into a word, which fails where the program would fault. */
static bool is_writable(void *page)
{
    uint32_t nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, NULL, page,
                   FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* An import's first page is locked, and one that is mapped in its place is not. The calls go by
 * number, because the sanitizers turn mlock and munlock into nothing. */
static bool is_locked(void *page)
{
    return msync(page, 1, MS_INVALIDATE) != 0 && errno == EBUSY;
}

bool import_is_stale(const block *import)
{
    return import->watched && !is_locked(import->address);
}

void end_import(const block *import)
{
    if (import->watched)
        syscall(SYS_munlock, import->address, 1);
    if (import->descriptor >= 0 && close(import->descriptor) != 0)
        violation("the program has closed a descriptor that was the driver's to close");
}

ze_result_t import_system_memory(void *context, const ze_host_mem_alloc_desc_t *desc,
                                 void **address)
{
    const system_memory_desc *own = desc->pNext;
    size_t page = (size_t)getpagesize();
    if ((int)own->base.stype != SYSTEM_MEMORY_TYPE || !model->imports_system_memory)
        return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    if (((uintptr_t)own->address | own->size) % page)
        return violation("an import is not of whole pages");
    if (block_at(own->address, own->size))
        return violation("an import overlaps another, or USM");
    bool read_only = desc->flags & READ_ONLY_MEMORY;
    if (syscall(SYS_msync, own->address, own->size, MS_ASYNC) != 0 ||
        !(read_only || (is_writable(own->address) && is_writable(own->address + own->size - page))))
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;

    block *import = block_add(context, ZE_MEMORY_TYPE_HOST, own->address, own->address, own->size);
    import->borrowed = true;
    import->read_only = read_only;
    import->watched = syscall(SYS_mlock, own->address, 1) == 0 && is_locked(own->address);
    *address = own->address;
    return ZE_RESULT_SUCCESS;
}

ze_result_t import_dma_buf(void *context, const ze_external_memory_import_fd_t *source, size_t size,
                           void **address)
{
    if (source->stype != ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD ||
        source->flags != ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF)
        return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    dma_buf_facts facts = dma_buf_examine(source->fd);
    size_t whole = facts.size;
    if (whole && size > whole)
        return violation("an import is larger than its dma-buf");
    void *view = whole ? dma_buf_map_ram(source->fd, facts) : NULL;
    if (!view)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    void *bytes = map_pages(whole, PROT_NONE);
    if (mremap(view, whole, whole, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) != bytes)
        fail("a dma-buf's pages cannot be moved");

    *address = map_pages(whole, PROT_NONE);
    block *import = block_add(context, ZE_MEMORY_TYPE_DEVICE, *address, bytes, whole);
    import->read_only = !facts.writable;
    if (model->descriptors == CLOSES_AT_IMPORT)
        close(source->fd);
    if (model->descriptors == CLOSES_AT_FREE)
        import->descriptor = source->fd;
    return ZE_RESULT_SUCCESS;
}

ze_result_t import_pointer(ze_driver_handle_t driver, void *address, size_t size)
{
    ENTER(zexDriverImportExternalPointer);
    if (!size || block_at(address, size))
        return ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    block_add(NULL, ZE_MEMORY_TYPE_UNKNOWN, address, address, size)->borrowed = true;
    return ZE_RESULT_SUCCESS;
}

ze_result_t release_pointer(ze_driver_handle_t driver, void *address)
{
    ENTER(zexDriverReleaseImportedPointer);
    return block_free(NULL, address);
}
