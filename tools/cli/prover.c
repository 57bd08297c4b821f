#include "tools/cli/prover.h"

#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/tally.h"
#include "tools/cli/child.h"

/* Arm's import needs no experiment, and the other kinds of memory have no hand-overs. */
static const char *const methods[TRACE_MEMORIES] = {
    [TRACE_USE_HOST_PTR] = "opencl.use_host_ptr",
    [TRACE_ALLOC_HOST_PTR] = "opencl.alloc_host_ptr",
    [TRACE_DEVICE_MEMORY] = "opencl.alloc_host_ptr",
    [TRACE_NV_HOST] = "opencl.nv_host",
    [TRACE_SVM_COARSE] = "opencl.svm_coarse",
};

static bool needs_verdict(const trace_kind *kind)
{
    return !(kind->flags & TRACE_FAILED) &&
           (kind->action == TRACE_HAND_TO_DEVICE || kind->action == TRACE_HAND_TO_HOST ||
            kind->action == TRACE_IMPORT || kind->flags & TRACE_NEVER_MAPPED);
}

static bool needs_experiment(const trace_kind *kind)
{
    return needs_verdict(kind) && kind->api == TRACE_OPENCL && kind->memory < TRACE_MEMORIES &&
           methods[kind->memory];
}

/* Whether the report will want to say what sharing would save. */
static bool crosses_over(const trace_kind *kind)
{
    return !(kind->flags & TRACE_FAILED) &&
           (kind->action == TRACE_COPY_TO_DEVICE || kind->action == TRACE_COPY_TO_HOST ||
            kind->action == TRACE_MIGRATE_TO_DEVICE || kind->action == TRACE_MIGRATE_TO_HOST);
}

static void conclude(trace_proof *proof, zcb_verdict verdict, const char *reason)
{
    *proof = (trace_proof){.verdict = verdict, .aligned_verdict = verdict};
    snprintf(proof->reason, sizeof proof->reason, "%s", reason);
}

/* Adds the site's question unless it is there, and gives its index. */
static size_t ask(json_t *questions, const trace_kind *kind)
{
    int address = 0;
    int size = 0;
    if (kind->memory == TRACE_USE_HOST_PTR) {
        address = kind->address_alignment ? kind->address_alignment : TRACE_MAX_ALIGNMENT;
        size = kind->size_alignment ? kind->size_alignment : TRACE_MAX_ALIGNMENT;
    }
    json_t *question = json_pack("[s, i, i]", methods[kind->memory], address, size);
    size_t index = 0;
    while (index < json_array_size(questions) &&
           !json_equal(question, json_array_get(questions, index)))
        index++;
    if (index == json_array_size(questions))
        json_array_append(questions, question);
    json_decref(question);
    return index;
}

static size_t number_in(const json_t *answer, const char *key)
{
    return (size_t)json_integer_value(json_object_get(answer, key));
}

static void take_answer(trace_proof *proof, const json_t *answer)
{
    const char *reason = json_string_value(json_object_get(answer, "reason"));
    conclude(proof, (zcb_verdict)number_in(answer, "verdict"), reason ? reason : "");
    proof->aligned_verdict = (zcb_verdict)number_in(answer, "page_verdict");
    proof->min_alignment = number_in(answer, "min_alignment");
    proof->size_multiple = number_in(answer, "size_multiple");
    /* It worked for the program, so it is the experiment that failed. */
    if (proof->verdict == ZCB_UNAVAILABLE)
        proof->verdict = ZCB_UNKNOWN;
}

/* The experiment was on a buffer that asks for host memory, which is the better case. */
static void apply_to_plain_buffer(trace_proof *proof, const trace_device *device)
{
    if (proof->verdict == ZCB_COPIED)
        conclude(
            proof, ZCB_COPIED,
            "the driver copies at maps even with CL_MEM_ALLOC_HOST_PTR, which this buffer lacks");
    else if (proof->verdict != ZCB_SHARED)
        return;
    else if (device->kind == ZCB_DEVICE_CPU)
        conclude(proof, ZCB_SHARED,
                 "the device has only the CPU's memory, and its driver shares a buffer made with "
                 "CL_MEM_ALLOC_HOST_PTR; a plain one is taken to be the same");
    else if (device->kind == ZCB_DEVICE_DISCRETE)
        conclude(proof, ZCB_COPIED,
                 "a plain buffer is taken to lie in the card's own memory; one made with "
                 "CL_MEM_ALLOC_HOST_PTR is shared");
    else
        conclude(proof, ZCB_UNKNOWN,
                 "only a buffer made with CL_MEM_ALLOC_HOST_PTR was shown to be shared, and this "
                 "one lacks that flag");
}

static bool run_child(const trace_run *run, const trace_run_device *device, const json_t *questions,
                      double limit_seconds, child_result *child)
{
    const trace_process *process = &run->processes[device->process];
    char **environment = prover_environment(process);
    char *text = json_dumps(questions, JSON_COMPACT);
    const char *api = device->facts.api == TRACE_CUDA ? "cuda" : "opencl";
    const char *arguments[] = {
        "zcbuf", "trace", PROVER_OPTION, api, device->facts.name, device->facts.driver, text, NULL};
    bool has_memory = environment && text;
    if (has_memory)
        *child =
            child_run_in(environment, process->folder, (char *const *)arguments, limit_seconds);
    free(text);
    prover_environment_free(environment);
    return has_memory;
}

static bool take_results(trace_run *run, size_t index, json_t *questions, const child_result *child,
                         double limit_seconds)
{
    trace_run_device *device = &run->devices[index];
    char trouble[sizeof run->sites->proof.reason];
    const char *error = json_string_value(json_object_get(child->known, "error"));
    if (error)
        snprintf(trouble, sizeof trouble, "%s", error);
    else
        child_describe_fate(child, limit_seconds, trouble, sizeof trouble);

    const json_t *answers = json_object_get(child->known, "answers");
    for (trace_site *site = run->sites; site < run->sites + run->site_count; site++) {
        if (site->kind.device != index || !needs_experiment(&site->kind))
            continue;
        const json_t *answer = json_array_get(answers, ask(questions, &site->kind));
        if (answer)
            take_answer(&site->proof, answer);
        else
            conclude(&site->proof, ZCB_UNKNOWN, trouble);
        if (site->kind.memory == TRACE_DEVICE_MEMORY)
            apply_to_plain_buffer(&site->proof, &device->facts);
    }

    const char *method = json_string_value(json_object_get(child->known, "sharing_method"));
    device->examined = method != NULL;
    snprintf(device->sharing_method, sizeof device->sharing_method, "%s", method ? method : "");
    return device->examined ||
           trace_add_note(run, false, "What %s can share was not found out: %s.",
                          device->facts.name, trouble);
}

static bool examine(trace_run *run, size_t index, double limit_seconds)
{
    json_t *questions = json_array();
    bool is_needed = false;
    for (size_t i = 0; i < run->site_count; i++) {
        const trace_kind *kind = &run->sites[i].kind;
        if (kind->device != index)
            continue;
        if (needs_experiment(kind))
            ask(questions, kind);
        is_needed = is_needed || needs_experiment(kind) || crosses_over(kind);
    }
    child_result child = {0};
    bool has_memory =
        !is_needed || (run_child(run, &run->devices[index], questions, limit_seconds, &child) &&
                       take_results(run, index, questions, &child, limit_seconds));
    json_decref(child.known);
    json_decref(questions);
    return has_memory;
}

static bool judge_arm_import(trace_run *run, trace_proof *proof)
{
    /* If `zcbuf run` started this command, its library is beneath the tracer and copies unseen. */
    const char *may_copy = getenv(ALLOW_COPY_VARIABLE);
    if (!may_copy || strcmp(may_copy, "1") != 0) {
        conclude(proof, ZCB_SHARED, "Arm's import maps the pages or fails");
        return true;
    }
    conclude(proof, ZCB_UNKNOWN, "`zcbuf run --allow-copy` may have put a mirror in its place");
    return trace_add_note(run, true,
                          "What `zcbuf run --allow-copy` copies is out of the tracer's sight. Swap "
                          "the two: zcbuf trace -- zcbuf run --allow-copy -- PROGRAM.");
}

bool prove_run(trace_run *run, double limit_seconds)
{
    for (size_t i = 0; i < run->site_count; i++) {
        trace_site *site = &run->sites[i];
        if (needs_verdict(&site->kind) && site->kind.memory == TRACE_ARM_IMPORT &&
            !judge_arm_import(run, &site->proof))
            return false;
        if (needs_experiment(&site->kind))
            conclude(&site->proof, ZCB_UNKNOWN, "the tracer could not tell which device it was on");
    }
    /* Somebody who will not wait for the proofs still wants the counts. */
    child_take_interrupts(true);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < run->device_count; i++)
        if (run->devices[i].facts.api != TRACE_LEVEL_ZERO) /* no site there needs a proof */
            has_memory = examine(run, i, limit_seconds);
    child_take_interrupts(false);
    return has_memory;
}
