#include "tools/arm_import/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/process.h"

cl_import_properties_arm request_type(const import_request *request)
{
    for (const cl_import_properties_arm *pair = request->properties; pair && pair[0]; pair += 2)
        if (pair[0] == CL_IMPORT_TYPE_ARM)
            return pair[1];
    return CL_IMPORT_TYPE_HOST_ARM;
}

static bool has_several(cl_mem_flags flags)
{
    return (flags & (flags - 1)) != 0;
}

cl_int request_check(const import_request *request)
{
    cl_mem_flags flags = request->flags;
    if (flags & ~(cl_mem_flags)(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | CL_MEM_USE_HOST_PTR) ||
        has_several(flags & KERNEL_ACCESS_FLAGS) || has_several(flags & HOST_ACCESS_FLAGS))
        return CL_INVALID_VALUE;
    if (request->size == 0)
        return CL_INVALID_BUFFER_SIZE;
    return request->memory ? CL_SUCCESS : CL_INVALID_VALUE;
}

/* The other keys, and protection, go with other types only. */
static bool suits_host_memory(const cl_import_properties_arm *pair)
{
    unsigned types = 0;
    unsigned protections = 0;
    for (; pair && pair[0]; pair += 2) {
        if (pair[0] == CL_IMPORT_TYPE_ARM)
            types++;
        else if (pair[0] == CL_IMPORT_TYPE_PROTECTED_ARM && pair[1] == CL_FALSE)
            protections++;
        else
            return false;
    }
    return types <= 1 && protections <= 1;
}

/* A line is "start-end rwxp offset major:minor ...". Gives how far the range is now covered. */
static uintptr_t take_mapping(import_request *request, char *line, uintptr_t covered)
{
    uintptr_t start = strtoull(line, &line, 16);
    uintptr_t end = strtoull(line + 1, &line, 16);
    if (covered < start || covered >= end || line[1] != 'r')
        return covered;
    request->writable &= line[2] == 'w';
    (void)strtoull(line + sizeof "rwxp", &line, 16);
    unsigned long major = strtoul(line, &line, 16);
    unsigned long minor = strtoul(line + 1, &line, 16);
    if (major || minor)
        request->file_system = (unsigned)(major << 20 | minor);
    return end;
}

static cl_int check_pages(import_request *request)
{
    uintptr_t covered = (uintptr_t)request->memory;
    uintptr_t end;
    if (__builtin_add_overflow(covered, request->size, &end))
        return CL_INVALID_OPERATION;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        say("cannot check the memory to import: /proc/self/maps: %s", strerror(errno));
        return CL_OUT_OF_HOST_MEMORY;
    }
    request->writable = true;
    char *line = NULL;
    size_t capacity = 0;
    while (covered < end && getline(&line, &capacity, maps) > 0)
        covered = take_mapping(request, line, covered);
    free(line);
    (void)fclose(maps);
    bool permitted = request->writable || request->flags & CL_MEM_READ_ONLY;
    return covered >= end && permitted ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int request_check_host_memory(import_request *request)
{
    if (!suits_host_memory(request->properties))
        return CL_INVALID_PROPERTY;
    /* That is CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM, and host memory has no known allocation. */
    return request->size == SIZE_MAX ? CL_INVALID_BUFFER_SIZE : check_pages(request);
}
