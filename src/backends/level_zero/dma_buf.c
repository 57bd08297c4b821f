/* Importing dma-bufs. The API does not say who closes the descriptor: Intel's driver does from
 * release 26.14 on, and left it open before. So the driver gets a duplicate, and we look whether
 * that is still open, both after the import and after the memory is freed. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/level_zero/backend.h"
#include "util/numbers.h"

enum {
    HIGH_NUMBER = 768
};

typedef struct duplicate {
    int fd; /* -1 once the driver has closed it */
    dev_t file_system;
    ino_t inode;
} duplicate;

/* Between the driver's close and our look, no other import may take the number. */
static pthread_mutex_t numbers_lock = PTHREAD_MUTEX_INITIALIZER;

/* The kernel gives out the lowest free number, so the rest of the program will not take a high one
 * in that moment. If it does, it must be for the same dma-buf to mislead us. */
static zcb_status make_duplicate(int fd, duplicate *made)
{
    struct rlimit limit = {0};
    struct stat file;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (fstat(fd, &file) == 0) {
        int lowest = (int)zcb_min(limit.rlim_cur / 4 * 3, HIGH_NUMBER);
        *made = (duplicate){fcntl(fd, F_DUPFD_CLOEXEC, lowest), file.st_dev, file.st_ino};
        if (made->fd >= 0)
            return ZCB_OK;
    }
    return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot duplicate the dma-buf for the driver: %s",
                    strerror(errno));
}

static bool is_open(const duplicate *given)
{
    struct stat file;
    return given->fd >= 0 && fstat(given->fd, &file) == 0 && file.st_dev == given->file_system &&
           file.st_ino == given->inode;
}

static void close_if_open(const duplicate *given)
{
    if (is_open(given))
        close(given->fd);
}

static zcb_status import_locked(const zcb_level_zero *ze, zcb_memory *memory, duplicate *given)
{
    ZCB_TRY(make_duplicate(memory->fd, given));
    ze_external_memory_import_fd_t source = {.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
                                             .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
                                             .fd = given->fd};
    ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                       .pNext = &source};
    void *address = NULL;
    zcb_status status =
        ZCB_ZE(zeMemAllocDevice, ze->context, &desc, memory->size, 0, ze->id, &address);
    if (status != ZCB_OK) {
        close_if_open(given);
        return status;
    }
    if (!is_open(given))
        given->fd = -1;
    memory->address = (uintptr_t)address;
    memory->state = given;
    return ZCB_OK;
}

zcb_status zcb_level_zero_import_dma_buf(zcb_device *device, zcb_memory *memory)
{
    duplicate *given = malloc(sizeof *given);
    if (!given)
        return ZCB_OUT_OF_MEMORY();
    pthread_mutex_lock(&numbers_lock);
    zcb_status status = import_locked(zcb_level_zero_of(device), memory, given);
    pthread_mutex_unlock(&numbers_lock);
    if (status != ZCB_OK)
        free(given);
    return status;
}

void zcb_level_zero_release_dma_buf(zcb_device *device, zcb_memory *memory)
{
    pthread_mutex_lock(&numbers_lock);
    zcb_ze.zeMemFree(zcb_level_zero_of(device)->context, (void *)(uintptr_t)memory->address);
    close_if_open(memory->state);
    pthread_mutex_unlock(&numbers_lock);
    free(memory->state);
}
