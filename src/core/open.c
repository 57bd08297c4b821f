/* Finding devices across the back ends. */
#include <stdlib.h>
#include <string.h>

#include "core/abi.h"
#include "core/device.h"
#include "core/error.h"
#include "os/library.h"

static zcb_status describe(const zcb_backend *backend, size_t index, zcb_device_info *info)
{
    *info = (zcb_device_info)ZCB_INIT(zcb_device_info);
    zcb_name_device(info, backend, index);
    return backend->describe(index, info);
}

zcb_status zcb_list(size_t index, zcb_device_info *info)
{
    ZCB_REQUIRE(info);
    ZCB_TRY(zcb_check_not_forked());
    char reasons[ZCB_MESSAGE_SIZE] = "";
    size_t seen = 0;
    for (const zcb_backend *const *backend = zcb_backends; *backend; backend++) {
        zcb_device_info found;
        zcb_status status;
        for (size_t i = 0; (status = describe(*backend, i, &found)) == ZCB_OK; i++) {
            if (seen++ == index)
                return zcb_write_struct(info, &found, sizeof found, "zcb_device_info");
        }
        if (status != ZCB_END)
            zcb_append(reasons, sizeof reasons, "; %s", zcb_error());
    }
    return ZCB_FAIL(ZCB_END, "there are %zu devices%s", seen, reasons);
}

/* Tries one API's devices of one kind, and notes why each that fails does so. */
static zcb_status open_kind(const zcb_backend *backend, zcb_device_kind kind,
                            const zcb_options *options, zcb_device **device,
                            char reasons[ZCB_MESSAGE_SIZE])
{
    zcb_device_info info;
    zcb_status status;
    for (size_t i = 0; (status = describe(backend, i, &info)) == ZCB_OK; i++) {
        if (info.kind != kind)
            continue;
        status = backend->open(i, options, device);
        if (status == ZCB_OK || status == ZCB_ERR_INVALID)
            return status;
        zcb_append(reasons, ZCB_MESSAGE_SIZE, "; %s: %s", info.id, zcb_error());
    }
    if (status != ZCB_END && !strstr(reasons, zcb_error()))
        zcb_append(reasons, ZCB_MESSAGE_SIZE, "; %s", zcb_error());
    return ZCB_ERR_NO_DEVICE;
}

/* `only` is NULL for any API. */
static zcb_status open_best(const zcb_backend *only, const zcb_options *options,
                            zcb_device **device)
{
    char reasons[ZCB_MESSAGE_SIZE] = "";
    for (int kind = ZCB_DEVICE_DISCRETE; kind <= ZCB_DEVICE_CPU; kind++) {
        for (const zcb_backend *const *backend = zcb_backends; *backend; backend++) {
            if (only && only != *backend)
                continue;
            zcb_status status =
                open_kind(*backend, (zcb_device_kind)kind, options, device, reasons);
            if (status != ZCB_ERR_NO_DEVICE)
                return status;
        }
    }
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "no device could be opened%s",
                    zcb_backends[0] ? reasons : "; zcbuf was built without any GPU API's headers");
}

static zcb_status open_numbered(const zcb_backend *backend, const char *number,
                                const zcb_options *options, zcb_device **device)
{
    if (!number[0] || strlen(number) > 6 || number[strspn(number, "0123456789")])
        return ZCB_FAIL(ZCB_ERR_INVALID, "\"%s:%s\" is no device name; try \"%s:0\"", backend->api,
                        number, backend->api);
    size_t index = strtoul(number, NULL, 10);
    zcb_device_info info;
    zcb_status status = describe(backend, index, &info);
    if (status == ZCB_END)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "there is no device %s; `zcbuf devices` lists them",
                        info.id);
    ZCB_TRY(status);
    return backend->open(index, options, device);
}

static zcb_status open_named(const char *name, const zcb_options *options, zcb_device **device)
{
    size_t api_length = strcspn(name, ":");
    char known[128] = "auto";
    for (const zcb_backend *const *backend = zcb_backends; *backend; backend++) {
        const char *api = (*backend)->api;
        if (strlen(api) == api_length && strncmp(name, api, api_length) == 0)
            return name[api_length]
                       ? open_numbered(*backend, name + api_length + 1, options, device)
                       : open_best(*backend, options, device);
        zcb_append(known, sizeof known, ", %s, %s:N", api, api);
    }
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "there is no device \"%s\"; this build of zcbuf knows %s",
                    name, known);
}

static bool means_any(const char *name)
{
    return !name[0] || strcmp(name, "auto") == 0;
}

zcb_status zcb_open(const char *name, const zcb_options *options, zcb_device **device)
{
    ZCB_REQUIRE(device);
    *device = NULL;
    ZCB_TRY(zcb_check_not_forked());
    char word[ZCB_WORD_SIZE];
    ZCB_TRY(zcb_tidy_word(name, "the device's name", word));
    if (!means_any(word))
        return open_named(word, options, device);

    ZCB_TRY(zcb_tidy_word(zcb_environment("ZCBUF_DEVICE"), "ZCBUF_DEVICE", word));
    if (means_any(word))
        return open_best(NULL, options, device);
    zcb_status status = open_named(word, options, device);
    if (status != ZCB_OK)
        zcb_set_error(zcb_driver_error(), "%s (ZCBUF_DEVICE is \"%s\")", zcb_error(), word);
    return status;
}
