/* `zcbuf doctor`: the parent, which loads no driver, and turns its children's fates into findings.
 */
#include <string.h>
#include <strings.h>

#include "tools/cli/child.h"
#include "tools/cli/command.h"
#include "tools/cli/doctor.h"
#include "tools/cli/icd_quarantine.h"

#define DEFAULT_LIMIT_SECONDS 15
#define LONGEST_LIMIT_SECONDS 86400

typedef struct request {
    const char *device; /* NULL for all */
    const char *root;
    double limit_seconds;
    bool json;
    bool untimed;
    bool heaps_in_child;
    const char *list_in_child;
    const char *examine_in_child;
} request;

typedef struct visit {
    request asked;
    json_t *devices;
    json_t *findings; /* those about no single device */
    json_t *absent;   /* findings about APIs with no driver at all */
    json_t *heaps;    /* the child's survey of them, or NULL */
    bool incomplete;
} visit;

static int print_help(void)
{
    printf("usage: zcbuf doctor [--device D] [--json] [OPTION]...\n"
           "\n"
           "Shows by experiment which methods share memory on each device, what they cost and\n"
           "which to use, and explains what does not work. It changes nothing.\n"
           "\n"
           "  --device D      only this device (opencl:0), one API's (cuda), or the best (auto)\n"
           "  --json          one JSON document instead of text\n"
           "  --untimed       verdicts, alignments and advice, but no costs\n"
           "  --time-limit S  seconds that a driver may take over one step (%d)\n"
           "  --root FOLDER   check driver files and device nodes there instead of under /\n"
           "\n"
           "Exits with 1 if there is no device, or if one could not be examined to the end.\n",
           DEFAULT_LIMIT_SECONDS);
    return EXIT_SUCCESS;
}

static json_t *finding_json(const char *rule, const char *api, const char *problem,
                            const char *remedy)
{
    return json_pack("{s:s, s:o, s:o, s:o}", "rule", rule, "api", json_text(api), "problem",
                     json_text(problem), "remedy", json_text(remedy));
}

static int check_installation(visit *self)
{
    zcb_finding finding = ZCB_INIT(zcb_finding);
    zcb_status status;
    for (size_t i = 0; (status = zcb_check_installation(self->asked.root, i, &finding)) == ZCB_OK;
         i++)
        json_array_append_new(self->findings, finding_json(finding.rule, finding.api,
                                                           finding.problem, finding.remedy));
    return status == ZCB_END ? EXIT_SUCCESS : usage_error("doctor", "%s", zcb_error());
}

/* For a child that did not finish. */
static json_t *fate_json(const visit *self, const char *api, const child_result *child)
{
    char problem[512];
    const char *rule = "crash";
    const char *remedy = "Programs that get this far will probably end the same way. Try another "
                         "release of the driver; dmesg may name the library at fault.";
    if (child->end == CHILD_NOT_STARTED) {
        rule = "not-examined";
        remedy = "The doctor runs itself again through /proc/self/exe. Mount /proc, and check the "
                 "limits on processes and open files.";
    } else if (child->end == CHILD_TIMED_OUT || child->end == CHILD_STUCK) {
        rule = "hang";
        remedy = "On a slow or busy machine, raise --time-limit. Otherwise the driver hangs: look "
                 "in dmesg for a GPU fault, and try another release of the driver.";
    }
    child_describe_fate(child, self->asked.limit_seconds, problem, sizeof problem);
    json_t *finding = finding_json(rule, api, problem, remedy);
    json_object_set_new(finding, "step", json_text(child->step));
    return finding;
}

static int error_number(const json_t *error, const char *key)
{
    return (int)json_integer_value(json_object_get(error, key));
}

static json_t *error_json(const char *rule, const char *api, const json_t *error)
{
    const char *remedy = zcb_driver_remedy(api, error_number(error, "driver_code"));
    if (error_number(error, "status") == ZCB_ERR_INVALID)
        remedy = "Correct the setting, or unset it.";
    else if (strcmp(rule, "failure") == 0)
        remedy = "Check that memory is free and that no other program holds the device; dmesg may "
                 "name the cause.";
    return finding_json(rule, api, text_in(error, "message"), remedy);
}

static child_result run_child(const visit *self, const char *option, const char *value)
{
    const char *arguments[6] = {"zcbuf", "doctor", option, value};
    arguments[value ? 4 : 3] = self->asked.untimed ? "--untimed" : NULL;
    return child_run((char *const *)arguments, self->asked.limit_seconds);
}

static child_result run_examination(const visit *self, const char *name)
{
    return run_child(self, "--examine-in-child", name);
}

/* `listed` holds what is known of the device even if the child got nowhere. Takes the result. */
static void add_device(visit *self, json_t *listed, child_result child)
{
    json_t *device = json_copy(listed);
    json_t *findings = json_array();
    const json_t *error = json_object_get(child.known, "error");
    json_object_set_new(device, "methods", json_array());
    json_object_update(device, json_array_get(json_object_get(child.known, "devices"), 0));
    if (error)
        json_array_append_new(findings, error_json("failure", text_in(device, "api"), error));
    if (child.end != CHILD_FINISHED)
        json_array_append_new(findings, fate_json(self, text_in(device, "api"), &child));
    self->incomplete |= json_array_size(findings) > 0;
    json_object_set_new(device, "complete", json_boolean(!json_array_size(findings)));
    json_object_set_new(device, "findings", findings);
    if (!self->asked.json) {
        print_examined_device(device);
        fflush(stdout);
    }
    json_array_append_new(self->devices, device);
    json_decref(child.known);
}

static bool is_wanted(const visit *self, const char *id)
{
    const char *name = self->asked.device;
    return !name || !strchr(name, ':') || strcasecmp(name, id) == 0;
}

static child_result run_listing(const visit *self, const char *api)
{
    return run_child(self, "--list-in-child", api);
}

static bool can_list(const visit *self, const char *api)
{
    child_result child = run_listing(self, api);
    json_decref(child.known);
    return child.end == CHILD_FINISHED;
}

/* Leaves in the quarantine the entries that the listing survives, and reports the others. */
static bool expel_culprits(visit *self, const char *api, const icd_quarantine *quarantine)
{
    if (!can_list(self, api))
        return false;
    for (int i = 0; i < quarantine->count; i++) {
        if (!quarantine_admit(quarantine, i) || can_list(self, api))
            continue;
        quarantine_expel(quarantine, i);
        char problem[2 * PATH_MAX];
        snprintf(problem, sizeof problem,
                 "the driver in %s/%s keeps all OpenCL devices from being listed; the others were "
                 "numbered and examined without it",
                 quarantine->source, quarantine->entries[i]->d_name);
        json_array_append_new(self->findings,
                              finding_json("icd-faulty", api, problem,
                                           "Update or remove that driver, or move its .icd file "
                                           "out of the folder."));
    }
    return true;
}

static void examine_listed(visit *self, const json_t *known)
{
    const json_t *listed = json_object_get(known, "devices");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *device = json_array_get(listed, i);
        if (is_wanted(self, text_in(device, "id")))
            add_device(self, device, run_examination(self, text_in(device, "id")));
    }
}

/* False if the failure cannot be put down to single drivers. */
static bool examine_survivors(visit *self, const char *api)
{
    icd_quarantine quarantine;
    if (strcmp(api, "opencl") != 0 || !quarantine_begin(&quarantine))
        return false;
    bool sorted_out = expel_culprits(self, api, &quarantine);
    if (sorted_out) {
        child_result child = run_listing(self, api);
        examine_listed(self, child.known);
        json_decref(child.known);
    }
    quarantine_end(&quarantine);
    return sorted_out;
}

/* One child for each API, so that a driver that cannot even be loaded hides no other's devices. */
static void visit_api(visit *self, const char *api)
{
    child_result child = run_listing(self, api);
    const json_t *error = json_object_get(child.known, "error");
    if (child.end != CHILD_FINISHED) {
        self->incomplete = true;
        json_array_append_new(self->findings, fate_json(self, api, &child));
    } else if (error && error_number(error, "driver_code")) {
        json_array_append_new(self->findings, error_json("driver-error", api, error));
    } else if (error) {
        json_array_append_new(self->absent, error_json("no-driver", api, error));
    }
    if (child.end == CHILD_FINISHED || !examine_survivors(self, api))
        examine_listed(self, child.known);
    json_decref(child.known);
}

/* Leaves it to the library to make sense of "auto", or to say what is wrong with a name. */
static int visit_by_name(visit *self, const char *name)
{
    child_result child = run_examination(self, name);
    const json_t *error = json_object_get(child.known, "error");
    json_t *device = json_array_get(json_object_get(child.known, "devices"), 0);
    if (device) {
        add_device(self, device, child);
        return EXIT_SUCCESS;
    }
    int status = EXIT_SUCCESS;
    if (error_number(error, "status") == ZCB_ERR_INVALID)
        status = usage_error("doctor", "%s", text_in(error, "message"));
    else if (error)
        json_array_append_new(self->findings,
                              finding_json("no-device", NULL, text_in(error, "message"),
                                           "Leave --device out to see all that there is."));
    else
        json_array_append_new(self->findings, fate_json(self, NULL, &child));
    json_decref(child.known);
    return status;
}

static int visit_devices(visit *self)
{
    const char *name = self->asked.device;
    size_t length = name ? strcspn(name, ":") : 0;
    const char *api;
    for (size_t i = 0; (api = zcb_api_name(i)); i++) {
        if (!name || (strlen(api) == length && strncasecmp(name, api, length) == 0))
            visit_api(self, api);
    }
    bool explained = self->incomplete || json_array_size(self->absent);
    if (json_array_size(self->devices) || explained)
        return EXIT_SUCCESS;
    return name ? visit_by_name(self, name) : EXIT_SUCCESS;
}

static void visit_heaps(visit *self)
{
    child_result child = run_child(self, "--heaps-in-child", NULL);
    self->heaps = child.known;
    if (child.end != CHILD_FINISHED) {
        self->incomplete = true;
        json_array_append_new(self->findings, fate_json(self, NULL, &child));
    }
}

static int report(visit *self)
{
    bool found = json_array_size(self->devices) > 0;
    /* Whoever has a working device need not be told to install another vendor's driver. */
    if (self->asked.json || !found)
        json_array_extend(self->findings, self->absent);
    if (self->asked.json) {
        json_t *document = json_document();
        bool printed = json_object_set_new(document, "frame_bytes",
                                           json_integer(ZCB_DIAGNOSIS_FRAME_BYTES)) == 0 &&
                       json_object_set(document, "devices", self->devices) == 0 &&
                       json_object_set(document, "findings", self->findings) == 0 &&
                       (!self->heaps || json_object_update(document, self->heaps) == 0) &&
                       json_print(stdout, document);
        json_decref(document);
        if (!printed)
            return complain("cannot write the JSON document");
    } else {
        if (self->heaps)
            print_heaps(self->heaps);
        print_findings(self->findings);
        fflush(stdout);
    }
    if (!found)
        return complain("no device could be examined");
    return self->incomplete ? complain("not every examination came to its end") : EXIT_SUCCESS;
}

static bool read_limit(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    return !*end && *seconds > 0 && *seconds <= LONGEST_LIMIT_SECONDS;
}

/* Gives the exit status, or -1 to go on. */
static int read_request(int argc, char **argv, request *asked)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"json", no_argument, NULL, 'j'},
        {"untimed", no_argument, NULL, 'u'},
        {"time-limit", required_argument, NULL, 't'},
        {"root", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, OPTION_HELP},
        {"list-in-child", required_argument, NULL, 'L'},
        {"examine-in-child", required_argument, NULL, 'E'},
        {"heaps-in-child", no_argument, NULL, 'H'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, options)) != OPTIONS_END;) {
        switch (option) {
        case 'd':
            asked->device = strcasecmp(optarg, "all") == 0 ? NULL : optarg;
            break;
        case 'j':
            asked->json = true;
            break;
        case 'u':
            asked->untimed = true;
            break;
        case 't':
            if (!read_limit(optarg, &asked->limit_seconds))
                return usage_error("doctor",
                                   "--time-limit takes seconds, above 0 and up to %d, "
                                   "not '%s'",
                                   LONGEST_LIMIT_SECONDS, optarg);
            break;
        case 'r':
            asked->root = optarg;
            break;
        case 'L':
            asked->list_in_child = optarg;
            break;
        case 'E':
            asked->examine_in_child = optarg;
            break;
        case 'H':
            asked->heaps_in_child = true;
            break;
        case OPTION_HELP:
            return print_help();
        default:
            return EXIT_USAGE;
        }
    }
    return -1;
}

static int serve_parent(const request *asked)
{
    if (!child_attach())
        return usage_error("doctor", "that option is for the doctor's own child processes");
    if (asked->heaps_in_child)
        return survey_heaps_in_child(!asked->untimed);
    if (asked->list_in_child)
        return list_in_child(asked->list_in_child);
    return examine_in_child(asked->examine_in_child, asked->untimed ? ZCB_DIAGNOSE_UNTIMED : 0);
}

int doctor_command(int argc, char **argv)
{
    request asked = {.limit_seconds = DEFAULT_LIMIT_SECONDS};
    int status = read_request(argc, argv, &asked);
    if (status >= 0)
        return status;
    if (asked.list_in_child || asked.examine_in_child || asked.heaps_in_child)
        return serve_parent(&asked);

    visit self = {asked, json_array(), json_array(), json_array(), NULL, false};
    status = check_installation(&self);
    if (status == EXIT_SUCCESS)
        status = visit_devices(&self);
    if (status == EXIT_SUCCESS) {
        visit_heaps(&self);
        status = report(&self);
    }
    json_decref(self.heaps);
    json_decref(self.devices);
    json_decref(self.findings);
    json_decref(self.absent);
    return status;
}
