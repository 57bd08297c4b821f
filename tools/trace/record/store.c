#include "tools/trace/record/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/trace/record/recorder.h"
#include "tools/trace/run.h"

static pthread_once_t settings_once = PTHREAD_ONCE_INIT;
static char folder[RECORD_PATH_BYTES];
static size_t file_size;

/* Recursive, because a signal's handler may call exit, and the program then cleans up. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local unsigned fork_holds;
static _Thread_local int thread_id;

static record_file *own_file;
static bool has_tried;
static bool is_child;
static bool is_exiting;
static record_file *parent_file;
static record_counts parent_counts;

static void before_fork(void)
{
    if (!fork_holds)
        pthread_rwlock_wrlock(&fork_gate);
    pthread_mutex_lock(&lock);
    if (own_file)
        parent_counts = own_file->counts;
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
    if (!fork_holds)
        pthread_rwlock_unlock(&fork_gate);
}

static void after_fork_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    fork_gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (fork_holds)
        pthread_rwlock_rdlock(&fork_gate);
    if (own_file)
        parent_file = own_file;
    own_file = NULL;
    has_tried = false;
    is_child = true;
    thread_id = 0;
}

static void read_settings(void)
{
    const char *name = secure_getenv(TRACE_FOLDER_VARIABLE);
    if (!name || !*name)
        return;
    int error = errno;
    if (*name == '/' || !realpath(name, folder))
        snprintf(folder, sizeof folder, "%s", name);
    file_size = getenv(TRACE_TIMELINE_VARIABLE) ? RECORD_SIZE_WITH_EVENTS : sizeof(record_file);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    errno = error;
}

bool trace_is_wanted(void)
{
    pthread_once(&settings_once, read_settings);
    return folder[0] != '\0';
}

/* The program may clear its environment before its first call. */
__attribute__((constructor)) static void read_settings_early(void)
{
    trace_is_wanted();
}

__attribute__((destructor)) static void note_exit(void)
{
    pthread_mutex_lock(&lock);
    is_exiting = true;
    if (own_file)
        own_file->has_exited = true;
    pthread_mutex_unlock(&lock);
}

/* A write to a mapped hole on a full disk is a SIGBUS, and passing the size limit a SIGXFSZ. */
static bool reserve_space(int descriptor)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < file_size)
        return false;
    int error;
    do
        error = posix_fallocate(descriptor, 0, (off_t)file_size);
    while (error == EINTR);
    return error == 0;
}

/* A failure leaves a file without the magic number, which the collector reports. */
static record_file *map_new_file(void)
{
    char path[sizeof folder + 64];
    snprintf(path, sizeof path, "%s/%d-XXXXXX" RECORD_SUFFIX, folder, (int)getpid());
    int descriptor = mkostemps(path, sizeof RECORD_SUFFIX - 1, O_CLOEXEC);
    if (descriptor < 0) {
        mknod(path, S_IFREG | 0600, 0); /* needs no descriptor */
        return NULL;
    }
    /* The mapping keeps this lock, which tells the collector that the file may still change. */
    flock(descriptor, LOCK_SH | LOCK_NB);
    void *file = MAP_FAILED;
    if (reserve_space(descriptor))
        file = mmap(NULL, file_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return file == MAP_FAILED ? NULL : file;
}

/* The agents come through a fork with the numbers that they hold, so those keep their meaning. */
static void inherit(record_file *file, const record_file *parent, record_counts counts)
{
    memcpy(file->attached, parent->attached, sizeof file->attached);
    memcpy(file->folder, parent->folder, sizeof file->folder);
    memcpy(file->environment, parent->environment, counts.environment_bytes);
    memcpy(file->texts, parent->texts, counts.text_bytes);
    memcpy(file->devices, parent->devices, counts.devices * sizeof *file->devices);
    memcpy(file->modules, parent->modules, counts.modules * sizeof *file->modules);
    memcpy(file->origins, parent->origins, counts.origins * sizeof *file->origins);
    for (uint32_t i = 0; i < counts.slots; i++)
        file->slots[i].key = parent->slots[i].key;
    file->counts = counts;
    file->counts.notes = 0;
}

static record_file *create_file(void)
{
    record_file *file = map_new_file();
    if (!file)
        return NULL;
    file->size = file_size;
    file->created_ns = trace_now();
    file->pid = getpid();
    file->has_exited = is_exiting;
    snprintf(file->program, sizeof file->program, "%s", program_invocation_name);
    if (parent_file) {
        inherit(file, parent_file, parent_counts);
        munmap(parent_file, file_size);
        parent_file = NULL;
    } else {
        file->counts = (record_counts){.text_bytes = 1, .modules = 1, .origins = 1, .slots = 1};
        store_keep_surroundings(file);
    }
    STORE_PUBLISH(file->magic, RECORD_MAGIC);
    return file;
}

record_file *store_lock(void)
{
    if (!trace_is_wanted())
        return NULL;
    pthread_mutex_lock(&lock);
    if (!has_tried) {
        has_tried = true;
        int error = errno;
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        own_file = create_file();
        pthread_setcancelstate(cancel_state, NULL);
        errno = error;
    }
    record_file *file = own_file;
    if (!file)
        pthread_mutex_unlock(&lock);
    return file;
}

void store_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void store_keep_surroundings(record_file *file)
{
    if (!getcwd(file->folder, sizeof file->folder))
        file->folder[0] = '\0';
    file->counts.environment_bytes = 0;
    size_t used = 0;
    for (char **entry = environ; entry && *entry; entry++) {
        size_t size = strlen(*entry) + 1;
        if (size > sizeof file->environment - used) {
            file->lost |= RECORD_LOST_ENVIRONMENT;
            continue;
        }
        memcpy(file->environment + used, *entry, size);
        used += size;
    }
    STORE_PUBLISH(file->counts.environment_bytes, (uint32_t)used);
}

void store_hold_forks(void)
{
    if (fork_holds++ == 0)
        pthread_rwlock_rdlock(&fork_gate);
}

void store_allow_forks(void)
{
    if (fork_holds == 1)
        pthread_rwlock_unlock(&fork_gate);
    fork_holds--;
}

bool store_is_idle_child(void)
{
    pthread_mutex_lock(&lock);
    bool is_idle = is_child && !has_tried;
    pthread_mutex_unlock(&lock);
    return is_idle;
}

int store_thread_id(void)
{
    if (!thread_id)
        thread_id = (int)syscall(SYS_gettid);
    return thread_id;
}
