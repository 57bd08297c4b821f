#include "tools/trace/report/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NAME_IN(names, index) ((index) < COUNT(names) ? (names)[index] : "unknown")

const char *api_key(unsigned api)
{
    static const char *const names[TRACE_APIS] = {"opencl", "cuda", "level_zero"};
    return NAME_IN(names, api);
}

const char *api_title(unsigned api)
{
    static const char *const names[TRACE_APIS] = {"OpenCL", "CUDA", "Level Zero"};
    return NAME_IN(names, api);
}

const char *action_key(unsigned action)
{
    static const char *const names[] = {
        [TRACE_COPY_TO_DEVICE] = "copy_to_device",
        [TRACE_COPY_TO_HOST] = "copy_to_host",
        [TRACE_COPY_ON_DEVICE] = "copy_on_device",
        [TRACE_COPY_ON_HOST] = "copy_on_host",
        [TRACE_HAND_TO_DEVICE] = "hand_to_device",
        [TRACE_HAND_TO_HOST] = "hand_to_host",
        [TRACE_MIGRATE_TO_DEVICE] = "migrate_to_device",
        [TRACE_MIGRATE_TO_HOST] = "migrate_to_host",
        [TRACE_ALLOCATE] = "allocate",
        [TRACE_IMPORT] = "import",
        [TRACE_KERNEL] = "kernel",
        [TRACE_FLUSH] = "flush",
        [TRACE_WAIT] = "wait",
    };
    _Static_assert(COUNT(names) == TRACE_ACTIONS, "an action has no name");
    return NAME_IN(names, action);
}

static const struct {
    const char *key;
    const char *phrase;
} memories[] = {
    [TRACE_NO_MEMORY] = {"no_memory", "this memory"},
    [TRACE_PAGEABLE] = {"pageable", "pageable memory"},
    [TRACE_PINNED] = {"pinned", "pinned memory"},
    [TRACE_DEVICE_MEMORY] = {"device_memory", "memory in plain buffers"},
    [TRACE_MANAGED] = {"managed", "managed memory"},
    [TRACE_USE_HOST_PTR] = {"use_host_ptr", "CL_MEM_USE_HOST_PTR memory"},
    [TRACE_ALLOC_HOST_PTR] = {"alloc_host_ptr", "CL_MEM_ALLOC_HOST_PTR memory"},
    [TRACE_NV_HOST] = {"nv_host", "CL_MEM_LOCATION_HOST_NV memory"},
    [TRACE_SVM_COARSE] = {"svm_coarse", "coarse-grained SVM"},
    [TRACE_ARM_IMPORT] = {"arm_import", "clImportMemoryARM memory"},
};
_Static_assert(COUNT(memories) == TRACE_MEMORIES, "a kind of memory has no name");

const char *memory_key(unsigned memory)
{
    return memory < TRACE_MEMORIES ? memories[memory].key : "unknown";
}

const char *memory_phrase(unsigned memory)
{
    return memories[memory < TRACE_MEMORIES ? memory : TRACE_NO_MEMORY].phrase;
}

const char *device_kind_key(unsigned kind)
{
    static const char *const names[] = {
        "unknown", [ZCB_DEVICE_DISCRETE] = "discrete", [ZCB_DEVICE_INTEGRATED] = "integrated",
        [ZCB_DEVICE_CPU] = "cpu"};
    return NAME_IN(names, kind);
}

const char *flag_key(unsigned bit)
{
    static const char *const names[] = {
        "blocking",           "failed",       "untouched", "forbidden",
        "submits_one_kernel", "never_mapped", "estimated", "at_creation",
    };
    return bit < COUNT(names) ? names[bit] : NULL;
}

const char *method_recipe(const char *method)
{
    static const char *const recipes[][2] = {
        {"opencl.use_host_ptr", "a page-aligned CL_MEM_USE_HOST_PTR buffer, with map and unmap"},
        {"opencl.alloc_host_ptr", "a CL_MEM_ALLOC_HOST_PTR buffer, with map and unmap"},
        {"opencl.nv_host", "clCreateBufferNV with CL_MEM_LOCATION_HOST_NV"},
        {"opencl.svm_coarse", "clSVMAlloc memory, with map and unmap"},
        {"opencl.svm_fine", "fine-grained clSVMAlloc memory"},
        {"opencl.svm_system", "your own memory, passed with clSetKernelArgSVMPointer"},
        {"opencl.usm_host", "clHostMemAllocINTEL memory (sycl::malloc_host)"},
        {"opencl.usm_shared", "clSharedMemAllocINTEL memory (sycl::malloc_shared)"},
        {"opencl.arm_import", "whole pages given to clImportMemoryARM"},
        {"cuda.managed", "cudaMallocManaged memory"},
        {"cuda.registered", "your own memory, registered once with cudaHostRegister"},
        {"cuda.pageable", "your own memory, passed straight to the kernel"},
    };
    for (size_t i = 0; i < COUNT(recipes); i++) {
        if (strcmp(method, recipes[i][0]) == 0)
            return recipes[i][1];
    }
    return NULL;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

char *finish_text(FILE *stream, char **text)
{
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return *text;
    free(*text);
    return NULL;
}

char *place_text(const trace_place *place, bool whole_paths)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    if (place->file)
        fprintf(stream, "%s:%d", whole_paths ? place->file : base_name(place->file), place->line);
    else if (place->module)
        fprintf(stream, "%s+0x%" PRIx64, whole_paths ? place->module : base_name(place->module),
                place->offset);
    else
        fputs("(no call site)", stream);
    if (place->function)
        fprintf(stream, " in %s", place->function);
    if (place->through)
        fprintf(stream, ", through %s", place->through);
    return finish_text(stream, &text);
}

static amount scaled(uint64_t count, const char *const *units, size_t unit_count)
{
    double value = (double)count;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < unit_count; unit++)
        value /= 1000;
    amount result;
    snprintf(result.text, sizeof result.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value,
             units[unit]);
    return result;
}

amount bytes_amount(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    return scaled(bytes, units, COUNT(units));
}

amount time_amount(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return ns ? scaled(ns, units, COUNT(units)) : (amount){"0 ms"};
}

uint64_t rounded_estimate(uint64_t ns)
{
    uint64_t step = 1;
    while (ns / step >= 100)
        step *= 10;
    bool rounds_up = step > 1 && ns % step >= step / 2 && ns < UINT64_MAX - step;
    return (ns / step + rounds_up) * step;
}
