/* Opening, proving, measuring and closing. */
#include <stdio.h>
#include <sys/mman.h>
#include <zcbuf/tune.h>

#include "subject.h"
#include "tests/common/descriptors.h"

static void use_briefly(zcb_device *device)
{
    subject *frame = ALLOCATED(device, .flow = ZCB_BOTH_WAYS);
    on_cpu(frame, WHOLE(ZCB_OVERWRITE));
    on_gpu(rig.queue, frame, frame, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    on_cpu(frame, WHOLE(ZCB_READ));
}

static void opening(void)
{
    zcb_device *device = NULL;
    if (INSIST(zcb_open(NULL, NULL, &device)))
        ATTEMPT_VOID(zcb_close(device));
}

TEST_ONCE(a_device_opens_and_closes)
{
    /* With the real library in place of the fallible one, every sweep would pass. */
    CHECK(sweep_thoroughly(opening) > 0);
}

/* A question that fails may leave the device with other methods, but not with wrong ones. */
static void adopting(void)
{
    zcb_device *device = NULL;
    if (!INSIST(rig.native->adopt(rig.context, ZCB_OPTIONS(.max_idle_bytes = 1), &device)))
        return;
    defer(close_device, device);
    use_briefly(device);
}

TEST_ONCE(an_adopted_device_works)
{
    sweep(adopting);
}

static void closing_first(void)
{
    uint8_t *data = pages(SUBJECT_BYTES);
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    subject *survivor = wrapped(device, data, CONFIGURED(.size = SUBJECT_BYTES));
    subject *busy = ALLOCATED(device, .flow = ZCB_TO_CPU);
    on_gpu(rig.queue, survivor, busy, WHOLE(ZCB_OVERWRITE), END_ON_QUEUE);
    let_go(busy);
    keep(device);
    ATTEMPT_VOID(zcb_close(device));
    on_gpu(rig.queue, survivor, survivor, WHOLE(ZCB_WRITE), END_ON_QUEUE);
}

TEST_ONCE(a_device_closes_before_its_buffers)
{
    sweep_thoroughly(closing_first);
    sweep_methods(closing_first, 0, true);
}

/* A failure may rule the method out, and then the reason says why. It gives no other verdict. */
static void proving(void)
{
    zcb_verdict usual = proof_of(configured.method).verdict;
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    run_proofs_in_this_round();
    if (!INSIST(zcb_prove(device, configured.method, &info)) || info.verdict == usual)
        return;
    if (info.verdict != ZCB_UNAVAILABLE || !fault_so_far().call || !names_fault(info.reason))
        FAIL("the verdict is %s: %s", zcb_verdict_name(info.verdict), info.reason);
}

TEST_ONCE(each_method_is_proved)
{
    const char *method;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        configured = (configuration){method, ZCB_POLICY_DEFAULT, method};
        if (proof_of(method).verdict != ZCB_UNAVAILABLE && !is_mirror(method))
            sweep(proving);
    }
}

/* Scratch memory for these is a file that is mapped twice, and a dma-buf. */
static void proving_while_wrapping(void)
{
    uint8_t *fixed = pages(SUBJECT_BYTES);
    CHECK(mprotect(fixed, SUBJECT_BYTES, PROT_READ) == 0);
    offer_heaps("udmabuf");
    producer camera = new_dma_buf(SUBJECT_BYTES);
    zcb_device *device = new_device(ZCB_WAIT_FAST);
    run_proofs_in_this_round();
    zcb_desc *desc = ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_SPARSE);
    subject *source = wrapped(device, fixed, desc);
    subject *target = new_subject(camera.view);
    target->lost = !INSIST(zcb_wrap_fd(device, ZCB_FD(camera.fd), desc, &target->buffer));
    on_gpu(rig.queue, source, target, WHOLE(ZCB_WRITE), END_ON_QUEUE);
}

TEST_ONCE(the_callers_memory_is_proved)
{
    sweep(proving_while_wrapping);
}

static void measuring(void)
{
    zcb_device *device = NULL;
    /* The cap keeps the timed frames small. */
    OK(rig.native->adopt(rig.context, ZCB_OPTIONS(.max_bytes = MIB), &device));
    defer(close_device, device);
    char mirror[32];
    snprintf(mirror, sizeof mirror, "%s.mirror", rig.info.api);
    INSIST(zcb_measure(device, mirror, &(zcb_costs)ZCB_INIT(zcb_costs)));
}

TEST_ONCE(a_method_is_timed)
{
    sweep(measuring);
}
