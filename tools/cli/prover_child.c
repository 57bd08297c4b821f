/* The prover's work with drivers. */
#include <string.h>
#include <zcbuf/diagnose.h>

#include "tools/cli/child.h"
#include "tools/cli/command.h"
#include "tools/cli/prover.h"

enum {
    API,
    NAME,
    DRIVER,
    QUESTIONS,
    ARGUMENTS
};

/* By name, since the program may have numbered its devices otherwise. Gives the trouble, or NULL.
 */
static const char *open_again(char **wanted, zcb_device **device)
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    zcb_driver_info driver = ZCB_INIT(zcb_driver_info);
    zcb_status status;
    for (size_t i = 0; (status = zcb_identify(wanted[API], i, &info, &driver)) == ZCB_OK; i++) {
        if (strcmp(info.name, wanted[NAME]) == 0 && strcmp(info.driver, wanted[DRIVER]) == 0) {
            /* Stored timings count, so that the advice is what programs get. */
            status = zcb_open(info.id, ZCB_OPTIONS(.profile = ZCB_PROFILE_TIMINGS), device);
            break;
        }
    }
    if (status == ZCB_END)
        return "the program's device was not found again";
    return status == ZCB_OK ? NULL : zcb_error();
}

static zcb_status prove_allocation(zcb_device *device, const char *method,
                                   zcb_import_report *report)
{
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    zcb_status status = zcb_prove(device, method, &info);
    report->verdict = report->page_verdict = info.verdict;
    snprintf(report->reason, sizeof report->reason, "%s", info.reason);
    return status;
}

static json_t *answer(zcb_device *device, const json_t *question, json_t *known)
{
    const char *method = json_string_value(json_array_get(question, 0));
    size_t address = (size_t)json_integer_value(json_array_get(question, 1));
    size_t size = (size_t)json_integer_value(json_array_get(question, 2));
    char step[96];
    snprintf(step, sizeof step, "proving %s", method ? method : "nothing");
    child_begin_step(step, known);

    zcb_import_report report = ZCB_INIT(zcb_import_report);
    zcb_status status = address ? zcb_prove_import(device, method, address, size, &report)
                                : prove_allocation(device, method, &report);
    return json_pack("{s:i, s:i, s:I, s:I, s:o}", "verdict", (int)report.verdict, "page_verdict",
                     (int)report.page_verdict, "min_alignment", (json_int_t)report.min_alignment,
                     "size_multiple", (json_int_t)report.size_multiple, "reason",
                     json_text(status == ZCB_OK ? report.reason : zcb_error()));
}

static void find_sharing_method(zcb_device *device, json_t *known)
{
    child_begin_step("ranking the methods", known);
    const zcb_desc *frame =
        ZCB_DESC(.size = ZCB_DIAGNOSIS_FRAME_BYTES, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    zcb_rank_info best = ZCB_INIT(zcb_rank_info);
    if (zcb_rank(device, frame, 0, &best) != ZCB_OK)
        json_object_set_new(known, "error", json_text(zcb_error()));
    else
        json_object_set_new(
            known, "sharing_method",
            json_text(best.usable && best.verdict == ZCB_SHARED ? best.method : ""));
}

int prove_in_child(int argc, char **argv)
{
    if (argc != ARGUMENTS || !child_attach())
        return usage_error("trace", "that option is for the command's own child processes");
    json_t *questions = json_loads(argv[QUESTIONS], 0, NULL);
    json_t *known = json_pack("{s:[]}", "answers");
    zcb_device *device = NULL;
    child_begin_step("opening the device", known);
    const char *trouble = open_again(argv, &device);
    if (trouble) {
        json_object_set_new(known, "error", json_text(trouble));
    } else {
        for (size_t i = 0; i < json_array_size(questions); i++)
            json_array_append_new(json_object_get(known, "answers"),
                                  answer(device, json_array_get(questions, i), known));
        find_sharing_method(device, known);
    }
    child_begin_step("closing the device", known);
    zcb_close(device);
    child_begin_step(NULL, known);
    json_decref(known);
    json_decref(questions);
    return EXIT_SUCCESS;
}
