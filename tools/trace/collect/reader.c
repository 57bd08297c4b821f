#include "tools/trace/collect/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_regular(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

uint64_t reader_creation_time(int folder, const char *name)
{
    uint64_t time = 0;
    int descriptor = open_regular(folder, name);
    if (descriptor < 0)
        return 0;
    if (pread(descriptor, &time, sizeof time, offsetof(record_file, created_ns)) != sizeof time)
        time = 0;
    close(descriptor);
    return time;
}

static bool are_counts_valid(const record_counts *counts)
{
    return counts->environment_bytes <= RECORD_ENVIRONMENT_BYTES &&
           counts->text_bytes - 1 < RECORD_TEXT_BYTES && counts->notes <= RECORD_NOTES &&
           counts->devices <= RECORD_DEVICES && counts->modules - 1 < RECORD_MODULES &&
           counts->origins - 1 < RECORD_ORIGINS && counts->slots - 1 < RECORD_SLOTS;
}

#define ENDS(text) (memchr(text, '\0', sizeof(text)) != NULL)

static bool are_texts_valid(const record_file *file)
{
    const record_counts *counts = &file->counts;
    bool valid = ENDS(file->program) && ENDS(file->folder) && !file->texts[0] &&
                 !file->texts[counts->text_bytes - 1] &&
                 (!counts->environment_bytes || !file->environment[counts->environment_bytes - 1]);
    for (uint32_t i = 0; i < counts->notes; i++)
        valid &= ENDS(file->notes[i].text);
    for (uint32_t i = 0; i < counts->devices; i++) {
        const trace_device *device = &file->devices[i];
        valid &= device->api < TRACE_APIS && ENDS(device->name) && ENDS(device->driver);
    }
    return valid;
}

static bool is_frame_valid(const record_counts *counts, record_frame frame)
{
    return frame.module < counts->modules && frame.through < counts->modules;
}

static bool is_origin_valid(const record_counts *counts, const record_origin *origin)
{
    bool valid =
        origin->script.file < counts->text_bytes && origin->script.function < counts->text_bytes &&
        origin->script.through < counts->modules && is_frame_valid(counts, origin->last_resort) &&
        origin->frame_count <= RECORD_FRAMES;
    for (uint32_t i = 0; valid && i < origin->frame_count; i++)
        valid = is_frame_valid(counts, origin->frames[i]);
    return valid;
}

static bool is_alignment_valid(unsigned alignment)
{
    return alignment <= TRACE_MAX_ALIGNMENT && (alignment & (alignment - 1)) == 0;
}

static bool is_key_valid(const record_counts *counts, const record_key *key)
{
    const trace_kind *kind = &key->kind;
    return key->function < counts->text_bytes && key->origin < counts->origins &&
           kind->api < TRACE_APIS && kind->action < TRACE_ACTIONS &&
           kind->memory < TRACE_MEMORIES &&
           (kind->device < counts->devices || kind->device == TRACE_NO_DEVICE) &&
           is_alignment_valid(kind->address_alignment) && is_alignment_valid(kind->size_alignment);
}

static bool is_valid(const record_file *file, size_t size)
{
    const record_counts *counts = &file->counts;
    if ((size != sizeof *file && size != RECORD_SIZE_WITH_EVENTS) || file->size != size ||
        file->magic != RECORD_MAGIC || file->pid <= 0 || !are_counts_valid(counts) ||
        (size == sizeof *file && file->event_count))
        return false;
    bool valid = are_texts_valid(file);
    for (uint32_t i = 0; i < counts->modules; i++)
        valid &= file->modules[i].path < counts->text_bytes &&
                 file->modules[i].build_id_size <= sizeof file->modules[i].build_id;
    for (uint32_t i = 0; i < counts->origins; i++)
        valid &= is_origin_valid(counts, &file->origins[i]);
    for (uint32_t i = 1; i < counts->slots; i++)
        valid &= is_key_valid(counts, &file->slots[i].key);
    return valid;
}

/* A copy cannot change between the check and the use, nor fault if the file is cut short. */
static size_t read_copy(int descriptor, record_file *file)
{
    size_t size = 0;
    while (size < RECORD_SIZE_WITH_EVENTS) {
        ssize_t got = read(descriptor, (char *)file + size, RECORD_SIZE_WITH_EVENTS - size);
        if (got > 0)
            size += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return size;
}

reading reader_read(int folder, const char *name, record_file *file)
{
    int descriptor = open_regular(folder, name);
    if (descriptor < 0)
        return READING_DAMAGED;
    bool is_mapped = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    size_t size = read_copy(descriptor, file);
    close(descriptor);

    if (size == 0 || (size >= sizeof file->magic && file->magic == 0))
        return READING_UNFINISHED;
    if (!is_valid(file, size))
        return READING_DAMAGED;
    /* A forked child keeps the mapping, but does not write to it. */
    bool is_alive = is_mapped && (kill(file->pid, 0) == 0 || errno == EPERM);
    return is_alive ? READING_STILL_WRITTEN : READING_DONE;
}
