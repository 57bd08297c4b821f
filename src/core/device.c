#include "core/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/abi.h"
#include "core/error.h"
#include "core/fence.h"
#include "core/profile.h"
#include "core/proof.h"
#include "core/retire.h"
#include "os/library.h"

static zcb_status read_options(const zcb_options *theirs, zcb_options *options)
{
    ZCB_TRY(zcb_read_struct(options, sizeof *options, theirs, "zcb_options"));
    if ((unsigned)options->policy > ZCB_MUST_COPY)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_options.policy is %d, which is no zcb_policy",
                        (int)options->policy);
    if ((unsigned)options->wait > ZCB_WAIT_SLEEP)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_options.wait is %d, which is no zcb_wait_mode",
                        (int)options->wait);
    if ((unsigned)options->profile > ZCB_PROFILE_NONE)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_options.profile is %d, which is no zcb_profile_use",
                        (int)options->profile);
    if (options->reserved)
        return ZCB_FAIL(ZCB_ERR_INVALID, "zcb_options.reserved must be zero");
    return ZCB_OK;
}

zcb_status zcb_device_create(const zcb_backend *backend, const zcb_options *options,
                             zcb_device **device)
{
    zcb_options asked;
    zcb_settings settings;
    ZCB_TRY(read_options(options, &asked));
    ZCB_TRY(zcb_read_settings(&settings));
    if (settings.profile > asked.profile)
        asked.profile = settings.profile;

    zcb_device *made = calloc(1, sizeof *made);
    void *state = calloc(1, backend->state_size);
    zcb_profile *profile = zcb_profile_create(&asked);
    if (!made || !state || !profile) {
        free(profile);
        free(made);
        free(state);
        return ZCB_OUT_OF_MEMORY();
    }
    made->backend = backend;
    made->state = state;
    made->profile = profile;
    made->largest_allocation = SIZE_MAX;
    made->plain = (zcb_method){.name = "pageable memory", .traits = ZCB_TRAIT_CARVABLE};
    made->policy = asked.policy ? asked.policy : ZCB_FASTEST;
    made->wait = settings.sets_wait ? settings.wait : asked.wait;
    made->settings = settings;
    made->references = 1;
    zcb_pool_init(&made->pool, &asked);
    pthread_mutex_init(&made->proof_lock, NULL);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->descriptors.lock, NULL);
    zcb_list_init(&made->descriptors.all);
    zcb_list_init(&made->retiring);
    zcb_list_init(&made->spare_buffers);
    *device = made;
    return ZCB_OK;
}

zcb_method *zcb_device_offer(zcb_device *device, const zcb_method *row)
{
    zcb_method *method = &device->methods[device->method_count++];
    *method = *row;
    return method;
}

/* One setting may serve a process that has devices of several APIs. */
static bool belongs_to_other_api(const zcb_device *device, const char *method)
{
    for (const zcb_backend *const *backend = zcb_backends; *backend; backend++) {
        size_t length = strlen((*backend)->api);
        if (strncmp(method, (*backend)->api, length) == 0 && method[length] == '.')
            return *backend != device->backend;
    }
    return false;
}

static zcb_status find_overriding_method(zcb_device *device)
{
    const char *name = device->settings.method;
    if (!name[0] || belongs_to_other_api(device, name) ||
        zcb_find_method(device, name, &device->overriding_method) == ZCB_OK)
        return ZCB_OK;
    return ZCB_FAIL(ZCB_ERR_INVALID, "ZCBUF_METHOD: %s", zcb_error());
}

zcb_status zcb_device_start(zcb_device *device, zcb_status set_up, zcb_device **started)
{
    zcb_status status = set_up;
    if (status == ZCB_OK)
        status = find_overriding_method(device);
    if (status == ZCB_OK)
        status = device->backend->create_queue(device, &device->own_queue);
    if (status != ZCB_OK) {
        zcb_device_release(device);
        return status;
    }
    zcb_profile_load(device);
    *started = device;
    return ZCB_OK;
}

void zcb_name_device(zcb_device_info *info, const zcb_backend *backend, size_t index)
{
    snprintf(info->api, sizeof info->api, "%s", backend->api);
    if (index == SIZE_MAX)
        snprintf(info->id, sizeof info->id, "%s:adopted", backend->api);
    else
        snprintf(info->id, sizeof info->id, "%s:%zu", backend->api, index);
}

void zcb_device_retain(zcb_device *device)
{
    pthread_mutex_lock(&device->lock);
    device->references++;
    pthread_mutex_unlock(&device->lock);
}

void zcb_device_release(zcb_device *device)
{
    pthread_mutex_lock(&device->lock);
    bool last = --device->references == 0;
    pthread_mutex_unlock(&device->lock);
    if (!last)
        return;

    zcb_free_spare_buffers(device);
    zcb_trim_descriptors(device, 0);
    zcb_pool_destroy(device);
    zcb_free_spare_fences(device);
    if (device->own_queue.native)
        device->backend->destroy_queue(&device->own_queue);
    device->backend->close(device);
    for (size_t i = 0; i < device->method_count; i++)
        zcb_forget_proofs(&device->methods[i]);
    zcb_profile_destroy(device);
    pthread_mutex_destroy(&device->proof_lock);
    pthread_mutex_destroy(&device->descriptors.lock);
    pthread_mutex_destroy(&device->lock);
    free(device->state);
    free(device);
}

void zcb_close(zcb_device *device)
{
    if (!device || zcb_forked())
        return;
    pthread_mutex_lock(&device->lock);
    device->closed = true;
    pthread_mutex_unlock(&device->lock);
    zcb_collect(device, ZCB_FOREVER);
    zcb_trim_descriptors(device, 0);
    zcb_pool_trim(device, 0);
    zcb_device_release(device);
}

zcb_status zcb_check_device(const zcb_device *device)
{
    if (!device)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the device is NULL");
    return zcb_check_not_forked();
}

void *zcb_device_state(const zcb_device *device, const zcb_backend *backend)
{
    return device && device->backend == backend ? device->state : NULL;
}

zcb_status zcb_find_method(zcb_device *device, const char *name, zcb_method **method)
{
    for (size_t i = 0; i < device->method_count; i++) {
        *method = &device->methods[i];
        if (strcmp((*method)->name, name) == 0)
            return ZCB_OK;
    }
    *method = NULL;
    char known[512] = "";
    for (size_t i = 0; i < device->method_count; i++)
        zcb_append(known, sizeof known, "%s%s", i ? ", " : "", device->methods[i].name);
    return ZCB_FAIL(ZCB_ERR_INVALID, "%s has no method \"%.80s\"; it has %s", device->info.id, name,
                    known);
}

const char *zcb_method_name(zcb_device *device, size_t index)
{
    return device && index < device->method_count ? device->methods[index].name : NULL;
}

zcb_policy zcb_policy_override(zcb_device *device)
{
    if (!device)
        return ZCB_POLICY_DEFAULT;
    if (device->settings.policy)
        return device->settings.policy;
    return device->overriding_method ? ZCB_FASTEST : ZCB_POLICY_DEFAULT;
}

zcb_function zcb_driver_function(zcb_device *device, const char *name)
{
    if (!device || !name)
        return NULL;
    const zcb_backend *backend = device->backend;
    return backend->function ? backend->function(name) : backend->device_function(device, name);
}

zcb_status zcb_device_get_info(zcb_device *device, zcb_device_info *info)
{
    ZCB_REQUIRE(device);
    return zcb_write_struct(info, &device->info, sizeof device->info, "zcb_device_info");
}

zcb_status zcb_device_get_counters(zcb_device *device, zcb_counters *counters)
{
    ZCB_TRY(zcb_check_device(device));
    zcb_counters now = {
        .bytes_to_gpu = device->totals.bytes_to_gpu,
        .bytes_to_cpu = device->totals.bytes_to_cpu,
        .waits = device->totals.waits,
        .wait_ns = device->totals.wait_ns,
        .imports = device->totals.imports,
    };
    pthread_mutex_lock(&device->pool.lock);
    now.pool_hits = device->pool.hits;
    now.pool_misses = device->pool.misses;
    now.reserved_bytes = device->pool.reserved_bytes;
    now.idle_bytes = device->pool.idle_bytes;
    pthread_mutex_unlock(&device->pool.lock);
    pthread_mutex_lock(&device->lock);
    now.live_buffers = device->live_buffers;
    now.retiring_buffers = device->retiring_buffers;
    now.requested_bytes = device->requested_bytes;
    pthread_mutex_unlock(&device->lock);
    return zcb_write_struct(counters, &now, sizeof now, "zcb_counters");
}
