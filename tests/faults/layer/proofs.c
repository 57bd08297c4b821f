/* Replays the findings of proofs, so that a round can afford a new device. */
#include <stdlib.h>
#include <string.h>

#include "core/experiment.h"
#include "plan.h"

typedef struct memory {
    const char *method;
    zcb_memory_class of;
    zcb_findings findings;
} memory;

enum {
    MOST_PROOFS = 256
};

static memory memories[MOST_PROOFS];
static size_t memory_count;
static bool runs_proofs;

void fault_run_proofs(bool run)
{
    runs_proofs = run;
}

static const memory *recall(const zcb_method *method, zcb_memory_class of)
{
    for (const memory *each = memories; each < memories + memory_count; each++) {
        if (strcmp(each->method, method->name) == 0 && each->of.kind == of.kind &&
            each->of.read_only == of.read_only && each->of.dma_buf == of.dma_buf &&
            each->of.address_alignment == of.address_alignment &&
            each->of.size_alignment == of.size_alignment)
            return each;
    }
    return NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(zcb_experiment) __real_zcb_experiment, __wrap_zcb_experiment;

zcb_status __wrap_zcb_experiment(zcb_device *device, const zcb_method *method, zcb_memory_class of,
                                 zcb_verdict stored, zcb_findings *findings)
{
    const memory *known = recall(method, of);
    if (known && runs_proofs) {
        /* This leaves out the large trial, which makes the same calls as the small one. */
        stored = known->findings.outcome == ZCB_SAW_NONE ? ZCB_COPIED : ZCB_SHARED;
        return __real_zcb_experiment(device, method, of, stored, findings);
    }
    if (known) {
        *findings = known->findings;
        return ZCB_OK;
    }
    plan_pause();
    zcb_status status = __real_zcb_experiment(device, method, of, stored, findings);
    plan_resume();
    if (memory_count == MOST_PROOFS)
        abort();
    if (status == ZCB_OK)
        memories[memory_count++] = (memory){method->name, of, *findings};
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */
