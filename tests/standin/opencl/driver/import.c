/* cl_arm_import_memory. */
#include "memory.h"

#include <stdio.h>

/* What Mali's driver says whenever its kernel side refuses something. */
#define REFUSED CL_OUT_OF_HOST_MEMORY

static cl_int check_properties(const cl_import_properties_arm *properties)
{
    bool compiled_out = model->import == IMPORT_COMPILED_OUT;
    if (!properties || !properties[0])
        return compiled_out ? REFUSED : CL_SUCCESS;
    bool names_host = properties[0] == CL_IMPORT_TYPE_ARM &&
                      properties[1] == CL_IMPORT_TYPE_HOST_ARM && !properties[2];
    return names_host && !compiled_out ? CL_SUCCESS : CL_INVALID_PROPERTY;
}

/* A driver that is older than the consistency key refuses it. */
static bool asks_for_dma_buf(const cl_import_properties_arm *pair)
{
    unsigned types = 0;
    for (; pair && pair[0]; pair += 2) {
        if (pair[0] == CL_IMPORT_TYPE_ARM && pair[1] == CL_IMPORT_TYPE_DMA_BUF_ARM)
            types++;
        else if (pair[0] != CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM ||
                 model->import != IMPORT_1_1)
            return false;
    }
    return types == 1 && model->arm_dma_buf;
}

static cl_int check_pages(uintptr_t start, size_t size, bool writable)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        fatal("cannot read /proc/self/maps");
    uintptr_t end = start + size;
    bool permitted = true;
    char *line = NULL;
    size_t capacity = 0;
    while (start < end && getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        uintptr_t low = strtoull(line, &rest, 16);
        uintptr_t high = strtoull(rest + 1, &rest, 16);
        if (low <= start && start < high) {
            permitted = permitted && rest[1] == 'r' && (rest[2] == 'w' || !writable);
            start = high;
        }
    }
    free(line);
    (void)fclose(maps);
    if (start < end)
        return CL_INVALID_OPERATION;
    return permitted ? CL_SUCCESS : REFUSED;
}

static bool is_whole_pages(const void *memory, size_t size)
{
    return ((uintptr_t)memory | size) % page_size() == 0;
}

static bool share_a_page(const unsigned char *a, size_t a_size, const unsigned char *b,
                         size_t b_size)
{
    size_t page = page_size();
    return (uintptr_t)a / page <= (uintptr_t)(b + b_size - 1) / page &&
           (uintptr_t)b / page <= (uintptr_t)(a + a_size - 1) / page;
}

static bool clashes_with_unaligned_import(const void *memory, size_t size, cl_mem_flags flags)
{
    for (cl_mem other = object_first(BUFFER); other; other = object_next(other)) {
        const struct storage *storage = other->storage;
        if (other->parent || storage->sharing != IMPORTED ||
            is_whole_pages(storage->host, storage->size))
            continue;
        if (share_a_page(memory, size, storage->host, storage->size) ||
            (!is_whole_pages(memory, size) && (flags ^ other->flags) & KERNEL_ACCESS_FLAGS))
            return true;
    }
    return false;
}

static cl_int check_import(cl_context context, cl_mem_flags flags,
                           const cl_import_properties_arm *properties, const void *memory,
                           size_t size)
{
    if (model->import == IMPORT_ABSENT)
        return CL_INVALID_OPERATION;
    TRY(buffer_check(context, flags, 0, size));
    if (!memory)
        return CL_INVALID_VALUE;
    if (asks_for_dma_buf(properties))
        return CL_SUCCESS;
    TRY(check_properties(properties));
    if ((uintptr_t)memory > UINTPTR_MAX - size)
        return CL_INVALID_OPERATION;
    TRY(check_pages((uintptr_t)memory, size, !(flags & CL_MEM_READ_ONLY)));
    if (((uintptr_t)memory | size) % CACHE_LINE)
        return REFUSED;
    return clashes_with_unaligned_import(memory, size, flags) ? REFUSED : CL_SUCCESS;
}

static void fault_in(volatile unsigned char *memory, size_t size, bool writable)
{
    size_t page = page_size();
    for (size_t at = 0; at < size; at += page - (uintptr_t)(memory + at) % page) {
        unsigned char byte = memory[at];
        if (writable)
            memory[at] = byte;
    }
}

cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                         const cl_import_properties_arm *properties, void *memory, size_t size,
                         cl_int *error)
{
    ENTER_CREATOR(clImportMemoryARM, error);
    flags &= ~(cl_mem_flags)CL_MEM_USE_HOST_PTR;
    if (!(flags & KERNEL_ACCESS_FLAGS))
        flags |= CL_MEM_READ_WRITE;
    cl_int problem = check_import(context, flags, properties, memory, size);
    if (problem)
        return creation_failed(error, problem);
    if (asks_for_dma_buf(properties))
        return dma_buf_import(context, flags, *(int *)memory, size, false, error);
    fault_in(memory, size, !(flags & CL_MEM_READ_ONLY));
    return buffer_new(context, flags, storage_new(IMPORTED, size, memory), error);
}
