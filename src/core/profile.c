#include "core/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "core/abi.h"
#include "core/error.h"
#include "core/profile_format.h"
#include "os/files.h"
#include "os/library.h"
#include "util/numbers.h"

_Static_assert((int)ZCB_MAX_METHODS <= (int)ZCB_PROFILE_MAX_METHODS, "a profile holds them all");

/* Constant once the device has started, but for info.state. */
struct zcb_profile {
    zcb_profile_use use;
    const char *no_path; /* why info.path is empty */
    zcb_profile_key key;
    zcb_verdict verdicts[ZCB_MAX_METHODS];
    zcb_profile_info info; /* the path is the folder's until the device is known */
};

typedef struct workspace {
    zcb_profile_entries entries;
    char text[ZCB_PROFILE_MAX_BYTES + 1];
} workspace;

enum {
    ROOM_FOR_FILE_NAME = 64
};

static void find_folder(zcb_profile *profile, const char *named)
{
    const char *cache = zcb_environment("XDG_CACHE_HOME");
    const char *home = zcb_environment("HOME");
    char *path = profile->info.path;
    size_t room = sizeof profile->info.path - ROOM_FOR_FILE_NAME;
    int length = 0;
    if (named && named[0])
        length = snprintf(path, room, "%s", named);
    else if (cache && cache[0] == '/') /* the XDG specification has a relative one ignored */
        length = snprintf(path, room, "%s/zcbuf", cache);
    else if (home)
        length = snprintf(path, room, "%s/.cache/zcbuf", home);
    else
        profile->no_path = "there is no cache folder: set XDG_CACHE_HOME to an absolute path, or "
                           "HOME, or zcb_options.cache_folder";
    if ((size_t)length >= room) {
        path[0] = '\0';
        profile->no_path = "the cache folder's path is longer than 4031 bytes";
    }
}

zcb_profile *zcb_profile_create(const zcb_options *options)
{
    zcb_profile *profile = calloc(1, sizeof *profile);
    if (profile) {
        profile->use = options->profile;
        find_folder(profile, options->cache_folder);
    }
    return profile;
}

/* Whatever stands between zcbuf and the driver may copy, or change the costs. */
static void set_layers(zcb_profile_key *key)
{
    static const char *const variables[] = {"OPENCL_LAYERS", "CUDA_INJECTION64_PATH",
                                            "VK_INSTANCE_LAYERS", "LD_PRELOAD"};
    char layers[2 * ZCB_KEY_SIZE] = "";
    for (size_t i = 0; i < ZCB_COUNT(variables); i++) {
        const char *value = zcb_environment(variables[i]);
        if (!value)
            continue;
        zcb_append(layers, sizeof layers, "%s%s=%.100s", layers[0] ? " " : "", variables[i], value);
        if (strlen(value) > 100)
            zcb_append(layers, sizeof layers, "...%016" PRIx64, zcb_hash_text(0, value));
    }
    zcb_set_key(key, ZCB_KEY_LAYERS, layers);
}

/* A new kernel's file replaces the old one's. Two drivers, or sets of layers, may be in use side by
 * side. */
static void identify(zcb_profile *profile, const zcb_device_info *device)
{
    zcb_profile_key *key = &profile->key;
    struct utsname system;
    zcb_set_key(key, ZCB_KEY_API, device->api);
    zcb_set_key(key, ZCB_KEY_DEVICE, device->name);
    zcb_set_key(key, ZCB_KEY_DRIVER, device->driver);
    zcb_set_key(key, ZCB_KEY_KERNEL, uname(&system) == 0 ? system.release : "");
    set_layers(key);
    uint64_t hash = 0;
    for (size_t part = 0; part < ZCB_KEY_KERNEL; part++)
        hash = zcb_hash_text(hash, key->parts[part]);
    if (!profile->no_path)
        zcb_append(profile->info.path, sizeof profile->info.path, "/%s-%016" PRIx64 ".profile",
                   device->api, hash);
}

zcb_status zcb_adopt_timings(zcb_device *device, const zcb_timings *timings)
{
    zcb_timings *kept = malloc(sizeof *kept);
    if (!kept)
        return ZCB_OUT_OF_MEMORY();
    *kept = *timings;
    pthread_mutex_lock(&device->proof_lock);
    kept->older = atomic_load(&device->timings);
    atomic_store(&device->timings, kept);
    pthread_mutex_unlock(&device->proof_lock);
    return ZCB_OK;
}

#define SAY(profile, ...) snprintf((profile)->info.state, sizeof(profile)->info.state, __VA_ARGS__)

/* An unknown method may be a later version's, or a slip of the hand. */
static void take_entries(zcb_device *device, const zcb_profile_entries *entries)
{
    zcb_profile *profile = device->profile;
    zcb_timings timings = {0};
    bool any = false;
    SAY(profile, "read");
    for (const zcb_profile_entry *entry = entries->items; entry < entries->items + entries->count;
         entry++) {
        size_t i = 0;
        while (i < device->method_count && strcmp(entry->method, device->methods[i].name) != 0)
            i++;
        if (i == device->method_count) {
            SAY(profile, "read, but this device has no method \"%s\"", entry->method);
            continue;
        }
        if (profile->use == ZCB_PROFILE_ALL)
            profile->verdicts[i] = entry->verdict;
        timings.known[i] = entry->has_costs;
        timings.costs[i] = entry->costs;
        any |= entry->has_costs;
    }
    if (any && zcb_adopt_timings(device, &timings) != ZCB_OK)
        SAY(profile, "read, but there was no memory for its timings");
}

static void read_file(zcb_device *device, workspace *work)
{
    zcb_profile *profile = device->profile;
    size_t size;
    char why[ZCB_PROFILE_WHY_SIZE];
    int error = zcb_read_file(profile->info.path, work->text, ZCB_PROFILE_MAX_BYTES, &size);
    if (error == ENOENT) {
        SAY(profile, "there is none yet; `zcbuf tune` makes one");
    } else if (error == EFBIG) {
        SAY(profile, "ignored: it is larger than %d bytes", ZCB_PROFILE_MAX_BYTES);
    } else if (error) {
        SAY(profile, "ignored: %s", error == EINVAL ? "it is not a regular file" : strerror(error));
    } else if (!zcb_parse_profile(work->text, size, &profile->key, &work->entries, why)) {
        SAY(profile, "ignored: %s", why);
    } else {
        take_entries(device, &work->entries);
    }
}

void zcb_profile_load(zcb_device *device)
{
    zcb_profile *profile = device->profile;
    identify(profile, &device->info);
    if (profile->no_path || profile->use == ZCB_PROFILE_NONE) {
        SAY(profile, "%s", profile->no_path ? profile->no_path : "not read, as was asked");
        return;
    }
    workspace *work = malloc(sizeof *work);
    if (work)
        read_file(device, work);
    else
        SAY(profile, "ignored: there was no memory to read it");
    free(work);
}

static int write_file(zcb_device *device, const zcb_verdict *verdicts, workspace *work)
{
    const zcb_timings *timings = atomic_load(&device->timings);
    work->entries.count = device->method_count;
    for (size_t i = 0; i < device->method_count; i++) {
        zcb_profile_entry *entry = &work->entries.items[i];
        *entry = (zcb_profile_entry){.has_verdict = true,
                                     .verdict = verdicts[i],
                                     .has_costs = timings->known[i],
                                     .costs = timings->costs[i]};
        snprintf(entry->method, sizeof entry->method, "%s", device->methods[i].name);
    }
    zcb_format_profile(&device->profile->key, &work->entries, work->text);
    return zcb_replace_file(device->profile->info.path, work->text);
}

zcb_status zcb_profile_store(zcb_device *device, const zcb_verdict *verdicts)
{
    zcb_profile *profile = device->profile;
    if (profile->no_path)
        return ZCB_FAIL(ZCB_ERR_STORAGE, "cannot store the profile: %s", profile->no_path);
    workspace *work = malloc(sizeof *work);
    int error = work ? write_file(device, verdicts, work) : ENOMEM;
    free(work);
    pthread_mutex_lock(&device->proof_lock);
    SAY(profile, "%s%s", error ? "not stored: " : "stored", error ? strerror(error) : "");
    pthread_mutex_unlock(&device->proof_lock);
    if (!error)
        return ZCB_OK;
    return ZCB_FAIL(ZCB_ERR_STORAGE,
                    "cannot store the profile (%s) as %.700s; set XDG_CACHE_HOME or "
                    "zcb_options.cache_folder to a folder that can be written",
                    strerror(error), profile->info.path);
}

zcb_verdict zcb_stored_verdict(const zcb_device *device, const zcb_method *method)
{
    for (size_t i = 0; i < device->method_count; i++) {
        if (method == &device->methods[i])
            return device->profile->verdicts[i];
    }
    return ZCB_UNKNOWN;
}

void zcb_profile_destroy(zcb_device *device)
{
    for (zcb_timings *timings = atomic_load(&device->timings); timings;) {
        zcb_timings *older = timings->older;
        free(timings);
        timings = older;
    }
    free(device->profile);
}

zcb_status zcb_device_get_profile(zcb_device *device, zcb_profile_info *info)
{
    ZCB_TRY(zcb_check_device(device));
    pthread_mutex_lock(&device->proof_lock);
    zcb_profile_info ours = device->profile->info;
    pthread_mutex_unlock(&device->proof_lock);
    ours.has_timings = atomic_load(&device->timings) != NULL;
    return zcb_write_struct(info, &ours, sizeof ours, "zcb_profile_info");
}
