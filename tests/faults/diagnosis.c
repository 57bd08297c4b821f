/* A diagnosis may lose a finding to a fault, and then says why. It never gives a wrong one. */
#include <zcbuf/diagnose.h>

#include "sweep.h"

enum {
    MOST_METHODS = 32
};

typedef struct findings {
    zcb_method_report methods[MOST_METHODS];
    size_t method_count;
    zcb_advice advice;
    bool a_step_failed;
} findings;

static struct {
    uint32_t flags;
    bool runs_proofs;
    bool in_one_go; /* so that a lasting fault lasts through all the steps */
    findings usual; /* with no fault */
} plan;

static void destroy(void *diagnosis)
{
    ATTEMPT_VOID(zcb_diagnosis_destroy(diagnosis));
}

static void read_findings(const zcb_diagnosis *diagnosis, findings *found)
{
    for (;; found->method_count++) {
        CHECK(found->method_count < MOST_METHODS);
        zcb_method_report *method = &found->methods[found->method_count];
        *method = (zcb_method_report)ZCB_INIT(zcb_method_report);
        zcb_status status = zcb_diagnosis_method(diagnosis, found->method_count, method);
        if (status == ZCB_END)
            break;
        OK(status);
    }
    found->advice = (zcb_advice)ZCB_INIT(zcb_advice);
    OK(zcb_diagnosis_advice(diagnosis, &found->advice));
}

static zcb_status take_steps(zcb_diagnosis *diagnosis)
{
    zcb_status status = zcb_diagnosis_step(diagnosis);
    while (plan.in_one_go && status == ZCB_OK && zcb_diagnosis_next(diagnosis))
        status = zcb_diagnosis_step(diagnosis);
    return status;
}

static void diagnose(findings *found)
{
    zcb_device *device = NULL;
    /* The cap keeps the timed frames small. */
    const zcb_options *options = ZCB_OPTIONS(.max_bytes = MIB, .profile = ZCB_PROFILE_NONE);
    OK(rig.native->adopt(rig.context, options, &device));
    defer(close_device, device);
    zcb_diagnosis *diagnosis = NULL;
    CHECK(INSIST(zcb_diagnosis_create(device, plan.flags, &diagnosis)));
    defer(destroy, diagnosis);
    *found = (findings){0};
    while (zcb_diagnosis_next(diagnosis))
        found->a_step_failed |= ATTEMPT(take_steps(diagnosis)) != ZCB_OK;
    EXPECT(ZCB_END, zcb_diagnosis_step(diagnosis));
    read_findings(diagnosis, found);
}

static bool blames_the_fault(const char *text)
{
    return fault_so_far().call && names_fault(text);
}

static void check_method(const zcb_method_report *got, const zcb_method_report *usual)
{
    if (got->verdict != usual->verdict) {
        if (got->verdict != ZCB_UNAVAILABLE || !blames_the_fault(got->reason))
            FAIL("%s is %s: %s", got->name, zcb_verdict_name(got->verdict), got->reason);
        return;
    }
    if (blames_the_fault(got->trouble)) {
        CHECK(got->min_alignment >= usual->min_alignment);
        CHECK(got->size_multiple >= usual->size_multiple);
    } else if (got->min_alignment != usual->min_alignment ||
               got->size_multiple != usual->size_multiple ||
               (got->warm_ns > 0) != (usual->warm_ns > 0) ||
               strcmp(got->trouble, usual->trouble) != 0) {
        FAIL("%s needs %zu and %zu, takes %.0f ns, and has this trouble: %s", got->name,
             got->min_alignment, got->size_multiple, got->warm_ns, got->trouble);
    }
}

static void check_advice(const findings *found, zcb_purpose purpose)
{
    const char *advised = found->advice.method[purpose];
    const char *reason = found->advice.reason[purpose];
    /* The mirror needs no proof, so there is always something to advise. */
    if (!advised && !(found->a_step_failed && blames_the_fault(reason)))
        FAIL("nothing is advised: %s", reason);
    for (size_t i = 0; advised && i < found->method_count; i++) {
        const zcb_method_report *method = &found->methods[i];
        CHECK(strcmp(method->name, advised) != 0 || method->verdict != ZCB_UNAVAILABLE);
    }
}

static void diagnosing(void)
{
    static findings found;
    if (plan.runs_proofs)
        run_proofs_in_this_round();
    diagnose(&found);
    CHECK(found.method_count == plan.usual.method_count);
    for (size_t i = 0; i < found.method_count; i++)
        check_method(&found.methods[i], &plan.usual.methods[i]);
    for (zcb_purpose purpose = 0; purpose <= ZCB_FOR_REUSE; purpose++)
        check_advice(&found, purpose);
    CHECK(found.a_step_failed || (found.advice.plain_read_bytes_per_s > 0) ==
                                     (plan.usual.advice.plain_read_bytes_per_s > 0));
}

static void prepare(uint32_t flags, bool runs_proofs)
{
    plan.flags = flags;
    plan.runs_proofs = runs_proofs;
    plan.in_one_go = false;
    fault_start_sweep(FAULT_ONCE, "");
    fault_start_round();
    diagnose(&plan.usual);
    rig_tidy();
}

TEST_ONCE(a_device_is_diagnosed)
{
    prepare(ZCB_DIAGNOSE_UNTIMED, false);
    CHECK(sweep_thoroughly(diagnosing) > 0);
    plan.in_one_go = true;
    sweep_thoroughly(diagnosing);
}

TEST_ONCE(each_method_is_proved_in_a_diagnosis)
{
    prepare(ZCB_DIAGNOSE_UNTIMED, true);
    sweep(diagnosing);
}

TEST_ONCE(each_method_is_timed_in_a_diagnosis)
{
    prepare(0, false);
    sweep(diagnosing);
}
