#include "tools/trace/record/presence.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/trace/record/libraries.h"
#include "tools/trace/record/recorder.h"
#include "tools/trace/record/store.h"

typedef struct census {
    size_t count;
    bool has[LIBRARY_KINDS];
    bool opened[LIBRARY_KINDS]; /* by dlopen, which merely linking does not do */
} census;

/* These come first in the loader's list, and stay. */
static size_t linked_count = SIZE_MAX;

static int count_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)object;
    (void)size;
    ++*(size_t *)data;
    return 0;
}

__attribute__((constructor)) static void count_linked_objects(void)
{
    size_t count = 0;
    dl_iterate_phdr(count_object, &count);
    linked_count = count;
}

static int classify_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    census *found = data;
    library_kind kind = library_kind_of(object->dlpi_name);
    found->has[kind] = true;
    found->opened[kind] |= found->count++ >= linked_count;
    return 0;
}

/* NVIDIA's driver starts threads, named "cuda-EvtHandlr" and the like, once it is initialised. */
static bool has_cuda_thread(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    bool found = false;
    for (const struct dirent *thread; !found && (thread = readdir(threads));) {
        char path[sizeof thread->d_name + 8];
        char name[5];
        snprintf(path, sizeof path, "%s/comm", thread->d_name);
        int descriptor = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        found =
            read(descriptor, name, sizeof name) == sizeof name &&
            (memcmp(name, "cuda0", sizeof name) == 0 || memcmp(name, "cuda-", sizeof name) == 0);
        close(descriptor);
    }
    closedir(threads);
    return found;
}

/* A loader opens its drivers at the first call, and not before. */
static record_presence behind_loader(const census *found, library_kind loader, library_kind driver)
{
    if (found->opened[driver] || (found->has[driver] && found->has[loader]))
        return RECORD_IN_USE;
    return found->has[driver] ? RECORD_LOADED : RECORD_ABSENT;
}

static record_presence opencl_presence(const census *found)
{
    record_presence presence = behind_loader(found, LIBRARY_OPENCL_LOADER, LIBRARY_OPENCL_DRIVER);
    if (!presence)
        presence = behind_loader(found, LIBRARY_OPENCL_LOADER, LIBRARY_NVIDIA_OPENCL_DRIVER);
    if (!presence && (found->opened[LIBRARY_OPENCL_LOADER] || found->opened[LIBRARY_MALI_DRIVER]))
        presence = RECORD_LOADED;
    return presence;
}

static record_presence cuda_presence(const census *found)
{
    /* NVIDIA's OpenCL brings the same library and threads with it. */
    if (!found->has[LIBRARY_CUDA_DRIVER] || found->has[LIBRARY_NVIDIA_OPENCL_DRIVER])
        return RECORD_ABSENT;
    return has_cuda_thread() ? RECORD_IN_USE : RECORD_LOADED;
}

/* The collector compares this with what has attached by the end. */
static void note_presence(trace_api api, record_presence presence)
{
    record_file *file = presence ? store_lock() : NULL;
    if (!file)
        return;
    if (presence > file->presence[api])
        file->presence[api] = (uint8_t)presence;
    store_unlock();
}

static void note_untraced(bool is_loaded, const char *api)
{
    if (is_loaded)
        trace_remark("%s was loaded, and is not traced: any copies made with it are not counted.",
                     api);
}

void presence_look(void)
{
    census found = {0};
    store_hold_forks();
    dl_iterate_phdr(classify_object, &found);
    store_allow_forks();

    note_presence(TRACE_OPENCL, opencl_presence(&found));
    note_presence(TRACE_CUDA, cuda_presence(&found));
    note_presence(TRACE_LEVEL_ZERO,
                  behind_loader(&found, LIBRARY_LEVEL_ZERO_LOADER, LIBRARY_LEVEL_ZERO_DRIVER));
    note_untraced(found.has[LIBRARY_VULKAN], "Vulkan");
    note_untraced(found.has[LIBRARY_OPENGL], "OpenGL or EGL");
    note_untraced(found.has[LIBRARY_HIP], "HIP");
}

/* A forked child may have inherited the loader's lock from a thread that it does not have. */
__attribute__((destructor)) static void look_at_exit(void)
{
    int error = errno;
    if (trace_is_wanted() && !store_is_idle_child())
        presence_look();
    errno = error;
}
