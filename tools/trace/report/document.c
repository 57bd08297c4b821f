/* The report as JSON. Jansson takes a NULL value for an error, so each is found in the end. */
#include <stdlib.h>

#include "tools/cli/json.h"
#include "tools/trace/report/rules.h"
#include "tools/trace/report/words.h"

static json_int_t integer(uint64_t count)
{
    return (json_int_t)lesser(count, MOST_COUNTED);
}

static double ms(uint64_t ns)
{
    return (double)ns / 1e6;
}

static json_t *take_text(char *text)
{
    json_t *string = text ? json_text(text) : NULL;
    free(text);
    return string;
}

/* These two take the value, and give NULL once anything has failed. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *place_json(const trace_place *place)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:I, s:o}", "file", json_text(place->file), "line",
                     place->file ? json_integer(place->line) : json_null(), "function",
                     json_text(place->function), "module", json_text(place->module), "offset",
                     integer(place->offset), "through", json_text(place->through));
}

/* What sites and findings have in common. */
static json_t *with_calls(json_t *object, const trace_report *report, const trace_site *site,
                          const trace_tally *tally, uint64_t frames)
{
    const trace_kind *kind = &site->kind;
    object = with(object, "site", take_text(place_text(&site->place, true)));
    object = with(object, "place", place_json(&site->place));
    object = with(object, "api", json_string(api_key(kind->api)));
    object = with(object, "function", json_text(site->function));
    object = with(object, "action", json_string(action_key(kind->action)));
    object = with(object, "memory", json_string(memory_key(kind->memory)));
    object =
        with(object, "device", device_of(report, site) ? json_integer(kind->device) : json_null());
    object = with(object, "count", json_integer(integer(tally->count)));
    object = with(object, "bytes", json_integer(integer(tally->bytes)));
    object = with(object, "frames", json_integer(integer(frames)));
    object = with(object, "call_ms", json_real(ms(tally->call_ns)));
    object = with(object, "copy_ms", json_real(ms(tally->copy_ns)));
    return with(object, "wait_ms", json_real(ms(tally->wait_ns)));
}

static json_t *site_json(const trace_report *report, const trace_site *site)
{
    const frame_loop *loop = context_of(report, site)->loop;
    json_t *object = with_calls(json_object(), report, site, &site->tally, loop ? loop->frames : 0);
    json_t *flags = json_array();
    for (unsigned bit = 0; flag_key(bit); bit++) {
        if (site->kind.flags & 1U << bit)
            flags = appended(flags, json_string(flag_key(bit)));
    }
    object = with(object, "flags", flags);
    object = with(object, "process", json_integer(integer(site->process)));
    if (site->kind.address_alignment) {
        object = with(object, "address_alignment", json_integer(site->kind.address_alignment));
        object = with(object, "size_alignment", json_integer(site->kind.size_alignment));
    }
    if (is_hand_over(&site->kind) || site->proof.verdict != ZCB_UNKNOWN) {
        object = with(object, "verdict", json_string(zcb_verdict_name(site->proof.verdict)));
        object = with(object, "reason", json_text(site->proof.reason));
    }
    return object;
}

static json_t *finding_json(const trace_report *report, const finding *found)
{
    json_t *object = json_pack("{s:s, s:s, s:b}", "rule", found->rule->name, "evidence",
                               found->inferred ? "inferred" : "observed", "wrong_results",
                               found->rule->wrong_results);
    object = with_calls(object, report, found->site, &found->tally, found->frames);
    object = with(object, "saving_ms", json_real(ms(rounded_estimate(found->saving.ns))));
    object = with(object, "saving_basis", json_string(found->saving.basis));
    object = with(object, "worth_changing", json_boolean(found->saving.excuse == NO_EXCUSE));
    return with(object, "advice", take_text(finding_advice(report, found)));
}

static json_t *totals_json(const run_totals *totals)
{
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"to_device_bytes", totals->to_device.bytes},
        {"to_host_bytes", totals->to_host.bytes},
        {"explicit_to_device_bytes", totals->to_device.explicit_bytes},
        {"explicit_to_host_bytes", totals->to_host.explicit_bytes},
        {"hidden_to_device_bytes", totals->to_device.hidden_bytes},
        {"hidden_to_host_bytes", totals->to_host.hidden_bytes},
        {"on_device_bytes", totals->on_device_bytes},
        {"on_host_bytes", totals->on_host_bytes},
        {"shared_bytes", totals->shared_bytes},
        {"unproved_bytes", totals->unproved_bytes},
        {"kernels", totals->kernels},
        {"failed_calls", totals->failed_calls},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        object = with(object, counts[i].key, json_integer(integer(counts[i].value)));
    object = with(object, "copy_ms", json_real(ms(totals->copy_ns)));
    return with(object, "wait_ms", json_real(ms(totals->wait_ns)));
}

static json_t *apis_json(const bool attached[TRACE_APIS])
{
    json_t *apis = json_array();
    for (unsigned api = 0; api < TRACE_APIS; api++) {
        if (attached[api])
            apis = appended(apis, json_string(api_key(api)));
    }
    return apis;
}

static json_t *device_json(const trace_run_device *device)
{
    return json_pack("{s:s, s:o, s:o, s:s, s:b, s:o}", "api", api_key(device->facts.api), "name",
                     json_text(device->facts.name), "driver", json_text(device->facts.driver),
                     "kind", device_kind_key(device->facts.kind), "examined", device->examined,
                     "sharing_method",
                     json_text(*device->sharing_method ? device->sharing_method : NULL));
}

static json_t *with_program(json_t *document, const trace_run *run)
{
    json_t *command = json_array(), *processes = json_array(), *devices = json_array();
    for (size_t i = 0; run->command && run->command[i]; i++)
        command = appended(command, json_text(run->command[i]));
    for (size_t i = 0; i < run->process_count; i++) {
        const trace_process *process = &run->processes[i];
        processes = appended(processes, json_pack("{s:i, s:o, s:o}", "pid", process->pid, "program",
                                                  json_text(process->program), "attached",
                                                  apis_json(process->attached)));
    }
    for (size_t i = 0; i < run->device_count; i++)
        devices = appended(devices, device_json(&run->devices[i]));
    document = with(document, "command", command);
    document = with(document, "exit_status", json_integer(run->exit_status));
    document = with(document, "signal", json_integer(run->signal));
    document = with(document, "run_ms", json_real(ms(minus(run->end_ns, run->begin_ns))));
    document = with(document, "processes", processes);
    return with(document, "devices", devices);
}

static json_t *with_notes(json_t *document, const trace_report *report)
{
    json_t *gaps = json_array(), *remarks = json_array();
    for (size_t i = 0; i < report->gap_count; i++)
        gaps = appended(gaps, json_text(report->gaps[i]));
    for (size_t i = 0; i < report->run->note_count; i++) {
        if (!report->run->notes[i].is_gap)
            remarks = appended(remarks, json_text(report->run->notes[i].text));
    }
    document = with(document, "gaps", gaps);
    document = with(document, "remarks", remarks);
    return with(document, "not_seen", json_string(NOT_SEEN));
}

static json_t *gate_json(const trace_report *report)
{
    if (!report->is_gate)
        return json_null();
    return json_pack("{s:b, s:I, s:I}", "passed", report->passes, "allowed_bytes",
                     integer(report->allowed_bytes), "copied_bytes",
                     integer(report->totals.copied_bytes));
}

bool trace_report_write_json(const trace_report *report, FILE *stream)
{
    static const char *const verdicts[] = {
        [VERDICT_NOT_ATTACHED] = "not_attached",
        [VERDICT_COPIES] = "copies",
        [VERDICT_INCOMPLETE] = "incomplete",
        [VERDICT_NO_COPIES] = "no_copies",
        [VERDICT_CLEAN] = "clean",
    };
    json_t *findings = json_array(), *sites = json_array();
    for (size_t i = 0; i < report->finding_count; i++)
        findings = appended(findings, finding_json(report, &report->findings[i]));
    for (size_t i = 0; i < report->run->site_count; i++)
        sites = appended(sites, site_json(report, &report->run->sites[i]));

    json_t *document = with(json_document(), "verdict", json_string(verdicts[report->verdict]));
    document = with(document, "attached", apis_json(report->attached));
    document = with(document, "gate", gate_json(report));
    document = with(document, "totals", totals_json(&report->totals));
    document = with(document, "findings", findings);
    document = with_notes(document, report);
    document = with_program(document, report->run);
    document = with(document, "sites", sites);
    bool written = document && json_print(stream, document) && fflush(stream) == 0;
    json_decref(document);
    return written;
}
