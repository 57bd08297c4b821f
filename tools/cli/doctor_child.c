/* The doctor's work with drivers, and its results as JSON. */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zcbuf/tune.h>

#include "tools/cli/child.h"
#include "tools/cli/command.h"
#include "tools/cli/devices.h"
#include "tools/cli/doctor.h"

const char *const purpose_keys[DOCTOR_PURPOSES] = {"input", "output", "reused"};

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text && text[0])
        json_object_set_new(object, key, json_text(text));
}

static void set_count(json_t *object, const char *key, size_t count)
{
    if (count)
        json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_figure(json_t *object, const char *key, double figure)
{
    if (figure > 0)
        json_object_set_new(object, key, json_real(figure));
}

static void note_error(json_t *known, zcb_status status)
{
    json_object_set_new(known, "error",
                        json_pack("{s:i, s:i, s:o}", "status", (int)status, "driver_code",
                                  zcb_driver_error(), "message", json_text(zcb_error())));
}

static int finish(json_t *known)
{
    child_begin_step(NULL, known);
    json_decref(known);
    return EXIT_SUCCESS;
}

static json_t *identity_json(const zcb_device_info *info, const zcb_driver_info *driver)
{
    json_t *device = device_json(info);
    set_text(device, "driver_file", driver->file);
    set_text(device, "driver_release", driver->release);
    set_text(device, "driver_release_text", driver->release_text);
    return device;
}

int list_in_child(const char *api)
{
    json_t *known = json_pack("{s:[]}", "devices");
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        zcb_device_info info = ZCB_INIT(zcb_device_info);
        zcb_driver_info driver = ZCB_INIT(zcb_driver_info);
        child_begin_step(i ? "listing the devices" : "loading the driver", known);
        zcb_status status = zcb_identify(api, i, &info, &driver);
        if (status != ZCB_OK) {
            if (status != ZCB_END)
                note_error(known, status);
            break;
        }
        json_array_append_new(json_object_get(known, "devices"), identity_json(&info, &driver));
    }
    return finish(known);
}

static json_t *method_json(const zcb_method_report *report)
{
    json_t *method =
        json_pack("{s:s, s:s, s:o, s:b, s:b, s:b}", "name", report->name, "verdict",
                  zcb_verdict_name(report->verdict), "reason", json_text(report->reason),
                  "can_wrap", report->can_wrap, "needs_upkeep", report->needs_upkeep,
                  "pointer_only", report->pointer_only);
    json_object_set_new(method, "dma_buf_only", json_boolean(report->dma_buf_only));
    json_object_set_new(method, "absent", json_boolean(report->absent));
    if (report->driver_code)
        json_object_set_new(method, "driver_code", json_integer(report->driver_code));
    set_text(method, "remedy", report->remedy);
    set_text(method, "trouble", report->trouble);
    set_count(method, "min_alignment", report->min_alignment);
    set_count(method, "size_multiple", report->size_multiple);
    set_figure(method, "cold_us", report->cold_ns / 1e3);
    set_figure(method, "warm_us", report->warm_ns / 1e3);
    set_figure(method, "cpu_write_mb_s", report->cpu_write_bytes_per_s / 1e6);
    set_figure(method, "cpu_read_mb_s", report->cpu_read_bytes_per_s / 1e6);
    return method;
}

static json_t *advice_json(const zcb_advice *advice)
{
    json_t *object = json_pack("{s:b}", "tuned", advice->tuned);
    for (size_t i = 0; i < DOCTOR_PURPOSES; i++)
        json_object_set_new(object, purpose_keys[i],
                            json_pack("{s:o, s:o}", "method", json_text(advice->method[i]),
                                      "reason", json_text(advice->reason[i])));
    bool always = advice->cpu_faster_below == SIZE_MAX;
    if (advice->cpu_faster_below)
        json_object_set_new(object, "cpu_always_faster", json_boolean(always));
    set_count(object, "cpu_faster_below_bytes", always ? 0 : advice->cpu_faster_below);
    return object;
}

static void record(const zcb_diagnosis *diagnosis, json_t *device)
{
    json_t *methods = json_array();
    zcb_method_report report = ZCB_INIT(zcb_method_report);
    for (size_t i = 0; zcb_diagnosis_method(diagnosis, i, &report) == ZCB_OK; i++)
        json_array_append_new(methods, method_json(&report));
    json_object_set_new(device, "methods", methods);

    zcb_advice advice = ZCB_INIT(zcb_advice);
    if (zcb_diagnosis_advice(diagnosis, &advice) != ZCB_OK)
        return;
    if (advice.plain_read_bytes_per_s > 0)
        json_object_set_new(device, "plain_memory",
                            json_pack("{s:f, s:f}", "cpu_write_mb_s",
                                      advice.plain_write_bytes_per_s / 1e6, "cpu_read_mb_s",
                                      advice.plain_read_bytes_per_s / 1e6));
    if (!zcb_diagnosis_next(diagnosis))
        json_object_set_new(device, "advice", advice_json(&advice));
}

static void note_profile(zcb_device *opened, json_t *device)
{
    zcb_profile_info profile = ZCB_INIT(zcb_profile_info);
    if (zcb_device_get_profile(opened, &profile) != ZCB_OK ||
        (access(profile.path, F_OK) != 0 && errno == ENOENT))
        return;
    set_text(device, "profile", profile.path);
    set_text(device, "profile_state", profile.state);
}

static zcb_status identify_opened(zcb_device *opened, json_t *known)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    zcb_device_info listed = ZCB_INIT(zcb_device_info);
    zcb_driver_info driver = ZCB_INIT(zcb_driver_info);
    zcb_status status = zcb_device_get_info(opened, &info);
    if (status == ZCB_OK)
        status = zcb_identify(info.api, strtoul(info.id + strlen(info.api) + 1, NULL, 10), &listed,
                              &driver);
    if (status != ZCB_OK)
        return status;
    json_t *device = identity_json(&info, &driver);
    note_profile(opened, device);
    json_array_append_new(json_object_get(known, "devices"), device);
    return ZCB_OK;
}

static void run_steps(zcb_diagnosis *diagnosis, json_t *known)
{
    json_t *device = json_array_get(json_object_get(known, "devices"), 0);
    for (record(diagnosis, device); zcb_diagnosis_next(diagnosis); record(diagnosis, device)) {
        child_begin_step(zcb_diagnosis_next(diagnosis), known);
        zcb_status status = zcb_diagnosis_step(diagnosis);
        if (status != ZCB_OK)
            note_error(known, status);
    }
}

int examine_in_child(const char *name, uint32_t flags)
{
    json_t *known = json_pack("{s:[]}", "devices");
    zcb_device *device = NULL;
    zcb_diagnosis *diagnosis = NULL;
    child_begin_step("opening the device", known);
    /* Stored timings count, so that the advice is what programs get. */
    zcb_status status = zcb_open(name, ZCB_OPTIONS(.profile = ZCB_PROFILE_TIMINGS), &device);
    if (status == ZCB_OK)
        status = identify_opened(device, known);
    if (status == ZCB_OK)
        status = zcb_diagnosis_create(device, flags, &diagnosis);
    if (status == ZCB_OK)
        run_steps(diagnosis, known);
    else
        note_error(known, status);
    child_begin_step("closing the device", known);
    zcb_diagnosis_destroy(diagnosis);
    zcb_close(device);
    return finish(known);
}
