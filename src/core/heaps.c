#include "core/heaps.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/abi.h"
#include "core/error.h"
#include "util/numbers.h"

#define HEAP_FOLDER "/dev/dma_heap"
#define CACHED_HEAP "system"
#define UDMABUF "udmabuf"
#define MEMFD "memfd"

/* How much of a buffer's reason the heaps that failed may take. */
#define STORY_ROOM 200

typedef struct listing {
    struct dirent **entries;
    size_t count;
} listing;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static listing list_folder(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    return count < 0 ? (listing){0} : (listing){entries, (size_t)count};
}

static void free_listing(listing *heaps)
{
    for (size_t i = 0; i < heaps->count; i++)
        free(heaps->entries[i]);
    free(heaps->entries);
}

static bool is_named(const char *name, const char *as)
{
    return strcmp(name, as) == 0;
}

static zcb_status fail(const char *doing, const char *path, int error, const char *remedy)
{
    bool exhausted = error == ENOMEM || error == EMFILE || error == ENFILE;
    if (error == EMFILE || error == ENFILE)
        remedy = "close some descriptors, or raise their limit";
    return ZCB_FAIL_DRIVER(exhausted ? ZCB_ERR_NO_MEMORY : ZCB_ERR_NO_DEVICE, error,
                           "cannot %s %s: %s (errno %d); %s", doing, path, strerror(error), error,
                           remedy);
}

static zcb_status explain_missing_heap(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    listing heaps = list_folder(folder);
    char remedy[ZCB_MESSAGE_SIZE / 2] = "";
    if (!heaps.count)
        zcb_append(remedy, sizeof remedy,
                   "there are no heaps: use a kernel with CONFIG_DMABUF_HEAPS_SYSTEM, or pass "
                   "the folder into the container");
    for (size_t i = 0; i < heaps.count; i++)
        zcb_append(remedy, sizeof remedy, "%s \"%s\"",
                   i ? "," : "name one of the heaps that are there:", heaps.entries[i]->d_name);
    free_listing(&heaps);
    return fail("open", path, ENOENT, remedy);
}

static zcb_status open_node(const char *name, char path[PATH_MAX], int *node)
{
    bool is_udmabuf = is_named(name, UDMABUF);
    const char *folder = is_udmabuf ? "/dev/" : HEAP_FOLDER "/";
    if (!name[0] ||
        snprintf(path, PATH_MAX, "%s%s", strchr(name, '/') ? "" : folder, name) >= PATH_MAX)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the heap's name is %s", name[0] ? "too long" : "empty");
    /* Allocating takes no right to write, and Android gives none. */
    *node = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*node >= 0)
        return ZCB_OK;
    int error = errno;
    if (error == EACCES || error == EPERM)
        return fail("open", path, error,
                    "give it a group that this user is in, as a udev rule with GROUP=\"video\", "
                    "MODE=\"0660\" does");
    if (error != ENOENT)
        return fail("open", path, error, "name another heap");
    if (!is_udmabuf)
        return explain_missing_heap(path);
    return fail("open", path, error,
                "use a kernel with CONFIG_UDMABUF, or pass the device into the container");
}

static const char *remedy_for(bool is_udmabuf, int error)
{
    if (error == ENOMEM)
        return "it is out of memory: free buffers (zcb_trim lets go of imports), or enlarge it, as "
               "cma= does a contiguous heap";
    if (is_udmabuf && error == EINVAL)
        return "raise /sys/module/udmabuf/parameters/size_limit_mb";
    return error == ENOTTY ? "it is no dma-heap" : "name another heap";
}

static zcb_status allocate_from(const char *name, size_t size, int *fd)
{
    char doing[64];
    snprintf(doing, sizeof doing, "allocate %zu bytes from", size);
    bool fits = size <= zcb_ram_size();
    if (is_named(name, MEMFD)) {
        int error = fits ? zcb_new_memfd(size, fd) : ENOMEM;
        return error ? fail(doing, "a memfd", error, "free memory, or ask for less") : ZCB_OK;
    }
    char path[PATH_MAX];
    int node;
    ZCB_TRY(open_node(name, path, &node));
    bool is_udmabuf = is_named(name, UDMABUF);
    /* The system heap would wake the OOM killer rather than refuse. */
    int error = ENOMEM;
    if (fits)
        error = (is_udmabuf ? zcb_new_from_udmabuf : zcb_new_from_heap)(node, size, fd);
    close(node);
    return error ? fail(doing, path, error, remedy_for(is_udmabuf, error)) : ZCB_OK;
}

zcb_status zcb_heap_allocate(const zcb_heap *heap, size_t size, int *fd, char *story,
                             size_t capacity)
{
    char failures[ZCB_MESSAGE_SIZE] = "";
    zcb_status first = ZCB_OK;
    int first_error = 0;
    for (size_t i = 0; i <= ZCB_MAX_FALLBACKS; i++) {
        const char *name = i ? heap->fallbacks[i - 1] : heap->name;
        if (!name && i)
            continue;
        name = name ? name : CACHED_HEAP;
        zcb_status status = allocate_from(name, zcb_round_up(size, zcb_page_size()), fd);
        if (status == ZCB_OK) {
            zcb_append(story, capacity, "from the heap \"%s\"", name);
            if (i)
                zcb_append(story, capacity, " as a fallback (%.*s%s)", STORY_ROOM, failures,
                           strlen(failures) > STORY_ROOM ? "..." : "");
            return ZCB_OK;
        }
        if (status == ZCB_ERR_INVALID)
            return status;
        first = i ? first : status;
        first_error = i ? first_error : zcb_driver_error();
        zcb_append(failures, sizeof failures, "%s%s", i ? "; and " : "", zcb_error());
    }
    return ZCB_FAIL_DRIVER(first, first_error, "%s", failures);
}

zcb_status zcb_scratch_create(const char *name, size_t size, zcb_scratch *scratch)
{
    zcb_heap heap = {.name = name, .fallbacks = {name ? NULL : UDMABUF}};
    char story[64] = "";
    int fd;
    ZCB_TRY(zcb_heap_allocate(&heap, size, &fd, story, sizeof story));
    zcb_file file = {.writable = true, .size = zcb_round_up(size, zcb_page_size())};
    int error = zcb_map_file(fd, &file, &scratch->pages);
    if (error) {
        close(fd);
        return fail("map memory", story, error, "it may be for devices alone");
    }
    scratch->fd = fd;
    return ZCB_OK;
}

void zcb_scratch_destroy(zcb_scratch *scratch)
{
    if (scratch->pages.start)
        close(scratch->fd);
    zcb_pages_unmap(&scratch->pages);
}

static bool find_name(size_t index, zcb_heap_info *info)
{
    static const char *const last[] = {UDMABUF, MEMFD};
    const char *name = index ? NULL : CACHED_HEAP;
    size_t counted = 1;
    listing heaps = list_folder(HEAP_FOLDER);
    for (size_t i = 0; i < heaps.count; i++) {
        if (!is_named(heaps.entries[i]->d_name, CACHED_HEAP) && counted++ == index)
            name = heaps.entries[i]->d_name;
    }
    if (!name && index - counted < ZCB_COUNT(last))
        name = last[index - counted];
    if (name)
        zcb_append(info->name, sizeof info->name, "%s", name);
    free_listing(&heaps);
    return name != NULL;
}

zcb_status zcb_list_heaps(size_t index, zcb_heap_info *info)
{
    ZCB_REQUIRE(info);
    zcb_heap_info ours = {0};
    if (!find_name(index, &ours))
        return ZCB_FAIL(ZCB_END, "there is no heap %zu", index);
    char path[PATH_MAX];
    int fd;
    ours.gives_dma_bufs = !is_named(ours.name, MEMFD);
    ours.usable = (ours.gives_dma_bufs ? open_node(ours.name, path, &fd)
                                       : allocate_from(MEMFD, 0, &fd)) == ZCB_OK;
    if (ours.usable)
        close(fd);
    else
        zcb_append(ours.reason, sizeof ours.reason, "%s", zcb_error());
    return zcb_write_struct(info, &ours, sizeof ours, "zcb_heap_info");
}
