#include "tools/arm_import/request.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "tools/arm_import/process.h"

/* Newer than some headers. */
enum {
    DMA_BUF_FILE_SYSTEM = 0x444d4142
};

cl_import_properties_arm request_value(const import_request *request, cl_import_properties_arm key,
                                       cl_import_properties_arm otherwise)
{
    for (const cl_import_properties_arm *pair = request->properties; pair && pair[0]; pair += 2)
        if (pair[0] == key)
            return pair[1];
    return otherwise;
}

cl_import_properties_arm request_type(const import_request *request)
{
    return request_value(request, CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_HOST_ARM);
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

/* The other keys, and protection, go only with what we do not supply. */
static bool has_plain_keys(const cl_import_properties_arm *pair, bool of_dma_buf)
{
    unsigned types = 0;
    unsigned protections = 0;
    unsigned consistencies = 0;
    for (; pair && pair[0]; pair += 2) {
        if (pair[0] == CL_IMPORT_TYPE_ARM)
            types++;
        else if (pair[0] == CL_IMPORT_TYPE_PROTECTED_ARM && pair[1] == CL_FALSE)
            protections++;
        else if (pair[0] == CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM && of_dma_buf &&
                 (pair[1] == CL_FALSE || pair[1] == CL_TRUE))
            consistencies++;
        else
            return false;
    }
    return types <= 1 && protections <= 1 && consistencies <= 1;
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
    if (!has_plain_keys(request->properties, false))
        return CL_INVALID_PROPERTY;
    /* That is CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM, and host memory has no known allocation. */
    return request->size == SIZE_MAX ? CL_INVALID_BUFFER_SIZE : check_pages(request);
}

bool request_suits_dma_buf(const import_request *request)
{
    return has_plain_keys(request->properties, true);
}

/* Negative unless it is a dma-buf. Those had no file system and no st_size before Linux 5.3. */
static off_t size_of_dma_buf(int fd)
{
    struct statfs system;
    struct stat file;
    if (fstatfs(fd, &system) == 0 && system.f_type == DMA_BUF_FILE_SYSTEM)
        return fstat(fd, &file) == 0 ? file.st_size : -1;
    char path[32];
    char target[32] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    bool is_old =
        readlink(path, target, sizeof target - 1) > 0 && strcmp(target, "anon_inode:dmabuf") == 0;
    return is_old ? lseek(fd, 0, SEEK_END) : -1;
}

cl_int request_check_dma_buf(import_request *request)
{
    if (!request_suits_dma_buf(request))
        return CL_INVALID_PROPERTY;
    memcpy(&request->fd, request->memory, sizeof request->fd);
    off_t size = size_of_dma_buf(request->fd);
    if (size < 0) {
        say("cannot import descriptor %d: it is not an open dma-buf", request->fd);
        return CL_INVALID_VALUE;
    }
    if (request->size > (uintmax_t)size)
        return CL_INVALID_BUFFER_SIZE;
    request->keeps_consistency =
        request_value(request, CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM, CL_FALSE);
    request->writable = (fcntl(request->fd, F_GETFL) & O_ACCMODE) == O_RDWR;
    if (!request->writable)
        request->flags = (request->flags & ~(cl_mem_flags)KERNEL_ACCESS_FLAGS) | CL_MEM_READ_ONLY;
    return CL_SUCCESS;
}
