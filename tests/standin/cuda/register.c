/* Registration of the caller's memory. */
#include "call.h"
#include "model.h"
#include "region.h"
#include "tool.h"
#include "violation.h"
#include "witness.h"

#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statfs.h>

/* One line of /proc/self/maps. */
typedef struct area {
    CUdeviceptr start;
    CUdeviceptr end;
    bool readable;
    bool writable;
    bool shared;
    char *path; /* NULL without a file */
} area;

static area parse_area(char *line)
{
    area parsed;
    line[strcspn(line, "\n")] = '\0';
    parsed.start = strtoull(line, &line, 16);
    parsed.end = strtoull(line + 1, &line, 16);
    parsed.readable = line[1] == 'r';
    parsed.writable = line[2] == 'w';
    parsed.shared = line[4] == 's';
    parsed.path = strchr(line, '/');
    return parsed;
}

static bool is_disk_file(char *path)
{
    static const char *const memory_names[] = {"/memfd:", "/dev/zero", "/SYSV", "/anon_hugepage"};
    if (!path)
        return false;
    for (size_t i = 0; i < sizeof memory_names / sizeof memory_names[0]; i++)
        if (strncmp(path, memory_names[i], strlen(memory_names[i])) == 0)
            return false;
    /* The folder, because the file may have been deleted. */
    struct statfs system;
    return statfs(dirname(path), &system) != 0 || system.f_type != TMPFS_MAGIC;
}

static bool can_pin(const area *pages, bool read_only)
{
    if (!pages->readable)
        return false;
    if (read_only || model->host_page_tables)
        return true;
    /* Linux refuses a lasting, writable pin on pages that it must write back. */
    return pages->writable && !(pages->shared && is_disk_file(pages->path));
}

/* Gaps are left to msync, because under QEMU the list of mappings may be incomplete. */
static bool can_pin_range(CUdeviceptr start, CUdeviceptr end, bool read_only)
{
    void *first = page_of(start);
    bool possible = msync(first, whole_pages(end - (uintptr_t)first), MS_ASYNC) == 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        fatal("could not read /proc/self/maps");
    char *line = NULL;
    size_t capacity = 0;
    while (possible && getline(&line, &capacity, maps) > 0) {
        area next = parse_area(line);
        possible = next.end <= start || next.start >= end || can_pin(&next, read_only);
    }
    free(line);
    (void)fclose(maps);
    return possible;
}

static void destroy_registration(void *self)
{
    witness_remove(self);
    region_free(self);
}

static CUresult check_flags(unsigned flags)
{
    unsigned known =
        CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_READ_ONLY;
    REQUIRE(model->can_register, CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE((flags & ~known) == 0, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(model->can_register_read_only || !(flags & CU_MEMHOSTREGISTER_READ_ONLY),
            CUDA_ERROR_NOT_SUPPORTED);
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    REPORT(cuMemHostRegister_v2, p, bytesize, Flags);
    ENTER(NEEDS_NO_CAPTURE);
    TRY(check_flags(Flags));
    CUdeviceptr start = (uintptr_t)p;
    REQUIRE(start + bytesize > start, CUDA_ERROR_INVALID_VALUE);
    const region *other = region_over_host(start, bytesize);
    if (other)
        return other->header.kind == STANDIN_CUDA_REGISTRATION
                   ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                   : CUDA_ERROR_INVALID_VALUE;
    REQUIRE(can_pin_range(start, start + bytesize, Flags & CU_MEMHOSTREGISTER_READ_ONLY),
            CUDA_ERROR_INVALID_VALUE);

    region *created =
        region_create(STANDIN_CUDA_REGISTRATION, bytesize, Flags, destroy_registration);
    created->host = created->device = start;
    created->bytes = p;
    if (!model->host_page_tables)
        witness_place(created);
    if (!model->registered_at_host_address && region_add_device_address(created) != CUDA_SUCCESS) {
        object_destroy(&created->header);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p)
{
    ENTER(NEEDS_NO_CAPTURE);
    region *found = region_over_host((uintptr_t)p, 1);
    REQUIRE(found, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    REQUIRE(found->header.kind == STANDIN_CUDA_REGISTRATION && found->host == (uintptr_t)p,
            CUDA_ERROR_INVALID_VALUE);
    return region_release(found);
}
