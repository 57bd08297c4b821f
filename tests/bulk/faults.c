/* Driver calls that fail part of the way. The stand-ins themselves report leaks. */
#include <sys/mman.h>

#include "fixture.h"

static void require_faults(void)
{
    if (!api()->fail_nth(api()->pinning_call, 0))
        skip_because("only a stand-in driver can be made to fail");
    require_staging();
}

/* Gives whether the copy failed. One that says it worked must have. */
static bool copy_with_fault(zcb_bulk *bulk, void *memory, bool upload, const char *call,
                            unsigned nth)
{
    note("%s, where call %u of %s fails", upload ? "an upload" : "a download", nth, call);
    uint8_t *data = pages(LAPS);
    api()->fail_nth(call, nth);
    zcb_status status = upload ? api()->upload(bulk, rig.queue, memory, 0, data, LAPS)
                               : api()->download(bulk, rig.queue, data, memory, 0, LAPS);
    bool names_cause = mentions(zcb_error(), call) && zcb_driver_error();
    api()->fail_nth(call, 0);
    if (status == ZCB_OK)
        check_gpu(rig.queue, memory, data, LAPS);
    else
        CHECK(names_cause);

    /* A thread or a DMA that was left at work would now fault. */
    CHECK(mprotect(data, LAPS, PROT_NONE) == 0);
    round_trip(bulk, rig.queue, memory, LAPS);
    return status != ZCB_OK;
}

static unsigned count_failures(zcb_bulk *bulk, unsigned last_nth)
{
    void *memory = gpu_memory(LAPS);
    round_trip(bulk, rig.queue, memory, LAPS);
    unsigned failures = 0;
    for (const char *const *call = api()->calls_of_a_copy; *call; call++)
        for (unsigned nth = 1; nth <= last_nth; nth *= 2) {
            failures += copy_with_fault(bulk, memory, true, *call, nth);
            failures += copy_with_fault(bulk, memory, false, *call, nth);
        }
    return failures;
}

TEST_ONCE(a_failed_call_ends_a_staged_copy_cleanly)
{
    require_faults();
    /* Each way needs at least four DMAs, so calls 1, 2 and 4 of those are always reached. */
    CHECK(count_failures(staging_bulk(4), 8) >= 6);
}

TEST_ONCE(a_failed_call_ends_a_direct_copy_cleanly)
{
    require_faults();
    CHECK(count_failures(direct_bulk(), 1) >= 2);
    zcb_device *sleeper = another_device(ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP));
    CHECK(count_failures(bulk_on(sleeper, ZCB_BULK_OPTIONS(.staging_bytes = RING)), 1) >= 2);
}

typedef struct target {
    zcb_bulk *bulk;
    void *memory;
} target;

static zcb_status upload_one_lap(void *argument)
{
    static const uint8_t data[RING];
    const target *to = argument;
    return api()->upload(to->bulk, rig.queue, to->memory, 0, data, RING);
}

TEST_ONCE(a_failed_upload_returns_only_when_its_earlier_dmas_are_over)
{
    require_faults();
    target to = {staging_bulk(1), gpu_memory(RING)};
    gate_close(rig.queue);
    api()->fail_nth(api()->calls_of_a_copy[0], 2);
    CHECK(waits_for_gate(upload_one_lap, &to) == ZCB_ERR_NO_MEMORY);
}

TEST_ONCE(staging_that_cannot_be_pinned_is_an_error)
{
    require_faults();
    zcb_bulk *bulk = (zcb_bulk *)&bulk;
    api()->fail_nth(api()->pinning_call, 1);
    REFUSED(ZCB_ERR_NO_MEMORY, "cannot pin", zcb_bulk_create(rig.device, TINY_RING(4), &bulk));
    CHECK(!bulk);
}
