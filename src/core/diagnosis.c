/* The examination of a device, one step at a time. All verdicts come before any timing, so that a
 * driver that fails under load has been judged by then. */
#include <stdlib.h>

#include "core/abi.h"
#include "core/alignment.h"
#include "core/crossover.h"
#include "core/device.h"
#include "core/error.h"
#include "core/plain_memory.h"
#include "core/proof.h"
#include "core/specialist.h"
#include "os/library.h"
#include "util/numbers.h"

#define NS_PER_S 1e9

typedef struct subject {
    zcb_method *method;
    zcb_method_report report;
    zcb_costs costs;
} subject;

struct zcb_diagnosis {
    zcb_device *device;
    bool timed;
    size_t stage;
    size_t subject; /* within a stage that goes over the methods */
    char next[96];
    subject subjects[ZCB_MAX_METHODS];
    zcb_costs plain;
    zcb_advice advice;
};

static bool works(const subject *each)
{
    return each->report.verdict != ZCB_UNAVAILABLE;
}

static bool allocates(const subject *each)
{
    return works(each) && !(each->method->traits & ZCB_TRAIT_DMA_BUF);
}

static bool shares_imports(const subject *each)
{
    return each->report.verdict == ZCB_SHARED && zcb_can_wrap(each->method);
}

static zcb_status prove(zcb_diagnosis *self, subject *each)
{
    zcb_method_report *report = &each->report;
    const zcb_proof *proof;
    if (zcb_proof_afresh(self->device, each->method, (zcb_memory_class){0}, &proof) == ZCB_OK) {
        report->verdict = proof->verdict;
        report->driver_code = proof->driver_code;
        report->needs_upkeep = proof->needs_upkeep;
        snprintf(report->reason, sizeof report->reason, "%s", proof->reason);
    } else {
        report->verdict = ZCB_UNAVAILABLE;
        report->driver_code = zcb_driver_error();
        snprintf(report->reason, sizeof report->reason, "%s", zcb_error());
    }
    report->remedy = zcb_specialist_for(self->device->info.api)->method_remedy(report);
    if (report->verdict == ZCB_SHARED && !zcb_can_wrap(each->method)) {
        report->min_alignment = self->device->info.alignment;
        report->size_multiple = 1;
    }
    return ZCB_OK;
}

/* The search takes a failure for a refusal of that alignment, so a failure has to repeat itself. */
static zcb_status prove_insistently(zcb_device *device, zcb_method *method, zcb_memory_class of,
                                    const zcb_proof **proof)
{
    if (zcb_proof_afresh(device, method, of, proof) == ZCB_OK &&
        (*proof)->verdict != ZCB_UNAVAILABLE)
        return ZCB_OK;
    return zcb_proof_afresh(device, method, of, proof);
}

/* If even whole pages fail after the search, its refusals said nothing about alignment. */
static zcb_status check_whole_pages(zcb_device *device, zcb_method *method)
{
    size_t page = zcb_page_size();
    if (page % device->info.alignment)
        return ZCB_OK;
    zcb_memory_class of = {
        .kind = ZCB_MEMORY_ANONYMOUS, .address_alignment = page, .size_alignment = page};
    const zcb_proof *proof;
    ZCB_TRY(prove_insistently(device, method, of, &proof));
    return proof->verdict == ZCB_UNAVAILABLE ? ZCB_FAIL(ZCB_ERR_DRIVER, "%s", proof->reason)
                                             : ZCB_OK;
}

static zcb_status find_alignment(zcb_diagnosis *self, subject *each)
{
    zcb_method_report *report = &each->report;
    zcb_alignment found;
    if (zcb_find_alignment(self->device, each->method, prove_insistently, &found) != ZCB_OK)
        ZCB_SAY(report->trouble, "%s", zcb_error());
    if (check_whole_pages(self->device, each->method) != ZCB_OK) {
        report->trouble[0] = '\0';
        ZCB_SAY(report->trouble, "no alignment was found: %s", zcb_error());
    }
    if (report->trouble[0]) {
        /* What zcbuf's own memory had when it was seen to share. */
        found.size = zcb_page_size();
        found.address = zcb_max(found.size, self->device->info.alignment);
    }
    report->min_alignment = found.address;
    report->size_multiple = found.size;
    return ZCB_OK;
}

static double speed_of(double ns_per_byte)
{
    return ns_per_byte > 0 ? NS_PER_S / ns_per_byte : 0;
}

static zcb_status time_plain_memory(zcb_diagnosis *self, subject *unused)
{
    (void)unused;
    ZCB_TRY(zcb_time_plain_memory(&self->plain));
    self->advice.plain_write_bytes_per_s = speed_of(self->plain.cpu_write_ns_per_byte);
    self->advice.plain_read_bytes_per_s = speed_of(self->plain.cpu_read_ns_per_byte);
    return ZCB_OK;
}

static zcb_status time_method(zcb_diagnosis *self, subject *each)
{
    zcb_method_report *report = &each->report;
    zcb_costs costs = ZCB_INIT(zcb_costs);
    if (zcb_measure(self->device, report->name, &costs) != ZCB_OK) {
        ZCB_SAY(report->trouble, "%snot timed: %s", report->trouble[0] ? "; " : "", zcb_error());
        return ZCB_OK;
    }
    double bytes = (double)ZCB_DIAGNOSIS_FRAME_BYTES;
    each->costs = costs;
    report->warm_ns =
        costs.fixed_ns + bytes * (costs.gpu_read_ns_per_byte + costs.gpu_write_ns_per_byte);
    report->cold_ns = report->warm_ns + 2 * bytes * costs.cold_ns_per_byte;
    report->cpu_write_bytes_per_s = speed_of(costs.cpu_write_ns_per_byte);
    report->cpu_read_bytes_per_s = speed_of(costs.cpu_read_ns_per_byte);
    return ZCB_OK;
}

/* The chooser's first method that the new experiments have not ruled out, or NULL. The ranking
 * fails if it lacks the memory for a proof. */
static zcb_status choose_for(zcb_diagnosis *self, zcb_purpose purpose, const subject **chosen)
{
    const zcb_desc *desc =
        ZCB_DESC(.size = ZCB_DIAGNOSIS_FRAME_BYTES,
                 .flow = purpose == ZCB_FOR_OUTPUT ? ZCB_TO_CPU : ZCB_TO_GPU,
                 .gpu_use = purpose == ZCB_FOR_REUSE ? ZCB_USE_MANY : ZCB_USE_ONCE);
    zcb_rank_info rank = ZCB_INIT(zcb_rank_info);
    zcb_status status;
    *chosen = NULL;
    for (size_t place = 0;
         (status = zcb_rank(self->device, desc, place, &rank)) == ZCB_OK && rank.usable; place++) {
        zcb_method *method;
        if (zcb_find_method(self->device, rank.method, &method) != ZCB_OK)
            continue;
        const subject *each = &self->subjects[method - self->device->methods];
        if (works(each)) {
            self->advice.method[purpose] = method->name;
            ZCB_SAY(self->advice.reason[purpose], "%s", rank.reason);
            *chosen = each;
            return ZCB_OK;
        }
    }
    if (status == ZCB_ERR_NO_MEMORY) {
        ZCB_SAY(self->advice.reason[purpose], "the methods were not ranked: %s", zcb_error());
        return status;
    }
    ZCB_SAY(self->advice.reason[purpose], "no method is usable; see ZCBUF_METHOD and ZCBUF_POLICY");
    return ZCB_OK;
}

static zcb_status advise(zcb_diagnosis *self, subject *unused)
{
    (void)unused;
    const subject *chosen[ZCB_MAX_PURPOSES];
    zcb_failure failure = {.status = ZCB_OK};
    for (zcb_purpose purpose = 0; purpose <= ZCB_FOR_REUSE; purpose++) {
        zcb_status status = choose_for(self, purpose, &chosen[purpose]);
        if (status != ZCB_OK)
            zcb_keep_failure(&failure, status);
    }
    const subject *input = chosen[ZCB_FOR_INPUT];
    const subject *output = chosen[ZCB_FOR_OUTPUT];
    self->advice.tuned = atomic_load(&self->device->timings) != NULL;
    if (self->device->info.kind == ZCB_DEVICE_CPU)
        self->advice.cpu_faster_below = SIZE_MAX;
    else if (input && output && input->report.warm_ns > 0 && output->report.warm_ns > 0 &&
             self->plain.cpu_read_ns_per_byte > 0)
        self->advice.cpu_faster_below = zcb_crossover(&input->costs, &output->costs, &self->plain);
    return failure.status == ZCB_OK ? ZCB_OK : zcb_restore_failure(&failure);
}

static const struct stage {
    const char *doing;
    zcb_status (*run)(zcb_diagnosis *self, subject *each);
    bool (*concerns)(const subject *each); /* NULL for a stage of one step */
    bool timed;
} stages[] = {
    {"proving", prove, works, false},
    {"finding the alignment of", find_alignment, shares_imports, false},
    {"timing plain memory", time_plain_memory, NULL, true},
    {"timing", time_method, allocates, true},
    {"ranking the methods", advise, NULL, false},
};

/* Moves on to the first step, from the present one, that has something to do. */
static void seek(zcb_diagnosis *self)
{
    self->next[0] = '\0';
    for (; self->stage < ZCB_COUNT(stages); self->stage++, self->subject = 0) {
        const struct stage *stage = &stages[self->stage];
        if (stage->timed && !self->timed)
            continue;
        if (!stage->concerns && self->subject == 0) {
            ZCB_SAY(self->next, "%s", stage->doing);
            return;
        }
        for (; stage->concerns && self->subject < self->device->method_count; self->subject++) {
            const subject *each = &self->subjects[self->subject];
            if (stage->concerns(each)) {
                ZCB_SAY(self->next, "%s %s", stage->doing, each->report.name);
                return;
            }
        }
    }
}

zcb_status zcb_diagnosis_create(zcb_device *device, uint32_t flags, zcb_diagnosis **diagnosis)
{
    ZCB_REQUIRE(diagnosis);
    *diagnosis = NULL;
    ZCB_TRY(zcb_check_device(device));
    if (flags & ~(uint32_t)ZCB_DIAGNOSE_UNTIMED)
        return ZCB_FAIL(ZCB_ERR_INVALID, "the flags 0x%x hold one that is no ZCB_DIAGNOSE_ flag",
                        flags);
    zcb_diagnosis *made = calloc(1, sizeof *made);
    if (!made)
        return ZCB_OUT_OF_MEMORY();
    made->device = device;
    zcb_device_retain(device);
    made->timed = !(flags & ZCB_DIAGNOSE_UNTIMED);
    for (size_t i = 0; i < device->method_count; i++) {
        zcb_method *method = &device->methods[i];
        made->subjects[i].method = method;
        made->subjects[i].report = (zcb_method_report){
            .name = method->name,
            .absent = method->missing != NULL,
            .can_wrap = zcb_can_wrap(method),
            .dma_buf_only = method->traits & ZCB_TRAIT_DMA_BUF,
            .pointer_only = method->traits & ZCB_TRAIT_POINTER_ONLY,
            .verdict = method->missing ? ZCB_UNAVAILABLE : ZCB_UNKNOWN,
        };
        ZCB_SAY(made->subjects[i].report.reason, "%s",
                method->missing ? method->missing : "the examination has not got this far");
    }
    seek(made);
    *diagnosis = made;
    return ZCB_OK;
}

const char *zcb_diagnosis_next(const zcb_diagnosis *diagnosis)
{
    return diagnosis && diagnosis->next[0] ? diagnosis->next : NULL;
}

zcb_status zcb_diagnosis_step(zcb_diagnosis *diagnosis)
{
    ZCB_REQUIRE(diagnosis);
    ZCB_TRY(zcb_check_device(diagnosis->device));
    if (!diagnosis->next[0])
        return ZCB_FAIL(ZCB_END, "the diagnosis is complete");
    zcb_status status =
        stages[diagnosis->stage].run(diagnosis, &diagnosis->subjects[diagnosis->subject++]);
    seek(diagnosis);
    return status;
}

void zcb_diagnosis_destroy(zcb_diagnosis *diagnosis)
{
    if (diagnosis && !zcb_forked())
        zcb_device_release(diagnosis->device);
    free(diagnosis);
}

zcb_status zcb_diagnosis_method(const zcb_diagnosis *diagnosis, size_t index,
                                zcb_method_report *report)
{
    ZCB_REQUIRE(diagnosis);
    if (index >= diagnosis->device->method_count)
        return ZCB_FAIL(ZCB_END, "there are %zu methods", diagnosis->device->method_count);
    return zcb_write_struct(report, &diagnosis->subjects[index].report, sizeof *report,
                            "zcb_method_report");
}

zcb_status zcb_diagnosis_advice(const zcb_diagnosis *diagnosis, zcb_advice *advice)
{
    ZCB_REQUIRE(diagnosis);
    return zcb_write_struct(advice, &diagnosis->advice, sizeof *advice, "zcb_advice");
}
