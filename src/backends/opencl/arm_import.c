/* cl_arm_import_memory, for host memory. Before version 1.1.0 an import may be given to kernels and
 * to nothing else, and no version needs more, so this method has no hand-overs: the driver cleans
 * the caches round each flushed batch. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backends/opencl/backend.h"
#include "core/error.h"
#include "util/numbers.h"

enum {
    IMPORT_TYPE_HOST_ARM = 0x40B3
};

/* The pages that an import touches. It is the import's memory->state. */
typedef struct page_claim {
    zcb_interval pages;
    bool partial;
} page_claim;

/* Of every device, since the kernel driver keeps one record for the process. */
static pthread_mutex_t claims_lock = PTHREAD_MUTEX_INITIALIZER;
static zcb_intervals claims;

static bool is_aligned(const zcb_memory *memory, size_t alignment)
{
    return (uintptr_t)memory->cpu % alignment == 0 && memory->size % alignment == 0;
}

static const char *objection(const zcb_device *device, const zcb_memory *memory,
                             zcb_memory_kind kind)
{
    if (kind == ZCB_MEMORY_DEVICE)
        return "a host import of a dma-buf or another driver's mapping is undefined";
    if (!is_aligned(memory, zcb_opencl_of(device)->arm.cache_line))
        return "the address and the size must both be multiples of the cache line";
    /* All imports of partial pages must ask for the same access, and the others ask to write. */
    if (memory->read_only && !is_aligned(memory, zcb_page_size()))
        return "read-only memory is imported only in whole pages";
    return NULL;
}

static bool clashes(zcb_interval *held, void *wanted)
{
    return ZCB_OWNER(held, page_claim, pages)->partial || ((page_claim *)wanted)->partial;
}

static zcb_status claim_pages(zcb_memory *memory)
{
    size_t page = zcb_page_size();
    uintptr_t begin = zcb_round_down((uintptr_t)memory->cpu, page);
    uintptr_t end = zcb_round_up((uintptr_t)memory->cpu + memory->size, page);
    page_claim *claim = malloc(sizeof *claim);
    if (!claim)
        return ZCB_OUT_OF_MEMORY();
    claim->partial = !is_aligned(memory, page);

    pthread_mutex_lock(&claims_lock);
    bool taken = zcb_intervals_find(&claims, begin, end, clashes, claim) != NULL;
    if (!taken)
        zcb_intervals_add(&claims, &claim->pages, begin, end);
    pthread_mutex_unlock(&claims_lock);
    if (taken) {
        free(claim);
        return ZCB_FAIL(ZCB_ERR_CONFLICT, "the range has a page in common with another import, "
                                          "which is allowed only if both are whole pages");
    }
    memory->state = claim;
    return ZCB_OK;
}

static void give_pages_up(page_claim *claim)
{
    pthread_mutex_lock(&claims_lock);
    zcb_intervals_remove(&claims, &claim->pages);
    pthread_mutex_unlock(&claims_lock);
    free(claim);
}

static const char *meaning(cl_int plain, cl_int typed)
{
    if (typed == CL_INVALID_PROPERTY)
        return plain == CL_OUT_OF_HOST_MEMORY
                   ? "the first is a catch-all, and the second means that the driver was built "
                     "without host import"
                   : "the driver does not know the host type";
    if (typed == CL_OUT_OF_HOST_MEMORY)
        return "that is the driver's catch-all for memory that its kernel side refuses";
    if (typed == CL_INVALID_OPERATION)
        return "the driver lacks host import, or the range has unmapped pages";
    return "the driver refuses this memory";
}

/* The two forms mean the same, but a driver may take only one, and only both codes tell why. */
static zcb_status call_driver(const zcb_opencl *opencl, zcb_memory *memory)
{
    static const intptr_t host_type[] = {ZCB_IMPORT_TYPE_ARM, IMPORT_TYPE_HOST_ARM, 0};
    const intptr_t *const forms[] = {NULL, host_type};
    cl_mem_flags flags = memory->read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int codes[ZCB_COUNT(forms)] = {0};
    for (size_t i = 0; i < ZCB_COUNT(forms); i++) {
        memory->handle = opencl->arm.import(opencl->context, flags, forms[i], memory->cpu,
                                            memory->size, &codes[i]);
        if (memory->handle)
            return ZCB_OK;
    }
    /* Not ZCB_ERR_NO_MEMORY even for -6, since freeing memory would not help. */
    return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, codes[0],
                           "clImportMemoryARM failed with %s (%d), and with %s (%d) when the host "
                           "type was named: %s",
                           zcb_opencl_code_name(codes[0]), codes[0], zcb_opencl_code_name(codes[1]),
                           codes[1], meaning(codes[0], codes[1]));
}

/* The core has faulted the pages in, which the driver would do far more slowly. */
static zcb_status import(zcb_device *device, zcb_memory *memory)
{
    const char *broken_rule = objection(device, memory, ZCB_MEMORY_OWN);
    if (broken_rule)
        return ZCB_FAIL(ZCB_ERR_NO_METHOD, "%s", broken_rule);
    /* The driver pins pages only for the length of a job, so on any kernel a fork between jobs
     * makes them copy-on-write. The caller's pages are not ours to take from its children. */
    if (memory->own_pages)
        madvise(memory->cpu, memory->size, MADV_DONTFORK);

    ZCB_TRY(claim_pages(memory));
    zcb_status status = call_driver(zcb_opencl_of(device), memory);
    if (status != ZCB_OK)
        give_pages_up(memory->state);
    return status;
}

static void destroy(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    zcb_cl.clReleaseMemObject(memory->handle);
    give_pages_up(memory->state);
}

/* Not carvable: the CPU may not write one part of an import while the GPU reads another. */
static const zcb_method row = {
    .name = "opencl.arm_import",
    .traits = ZCB_TRAIT_UPKEEP_AT_FLUSH | ZCB_TRAIT_PINS,
    .objection = objection,
    .import = import,
    .destroy = destroy,
};

void zcb_opencl_offer_arm_import(zcb_device *device)
{
    zcb_opencl *opencl = zcb_opencl_of(device);
    /* The extension strings mislead both ways, so the proof's trial import decides. But a function
     * that the process merely exports may be another platform's, and would crash on this context.
     */
    zcb_function function = strstr(opencl->extensions, "cl_arm_")
                                ? zcb_opencl_extension_function(opencl, "clImportMemoryARM")
                                : zcb_opencl_platform_function(opencl, "clImportMemoryARM");
    opencl->arm.import = (zcb_import_memory_arm *)function;

    cl_uint gpu_line = 0;
    zcb_cl.clGetDeviceInfo(opencl->id, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, sizeof gpu_line,
                           &gpu_line, NULL);
    opencl->arm.cache_line = zcb_max(zcb_cache_line(), gpu_line);
    zcb_device_offer(device, &row)->missing =
        function ? NULL : "the driver lacks clImportMemoryARM";
}
