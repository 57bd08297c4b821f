#include "sweep.h"

#include <stdio.h>
#include <stdlib.h>

#include "driver_objects.h"
#include "tests/common/ledger.h"
#include "tests/common/usage.h"

static const char *const mode_names[] = {"once", "lasting", "lost"};

static fault_mode mode;
static unsigned failures_before;
static char round_name[128];

bool bytes_may_be_lost(void)
{
    return mode != FAULT_ONCE && fault_so_far().call;
}

bool device_is_lost(void)
{
    return mode == FAULT_LOST && fault_so_far().call;
}

static void note_fault(void)
{
    fault_report fault = fault_so_far();
    note("%s: %s fails (%s), called from libzcbuf-fallible.so+%#zx", round_name,
         fault.call ? fault.call : "nothing", mode_names[mode], fault.place);
}

#define FAIL_ATTEMPT(...) fail_at(ledger->file, ledger->line, __VA_ARGS__)

void before_attempt(const char *file, int line)
{
    reached(file, line);
    fault_announce_to(note_fault);
    failures_before = fault_so_far().failures;
    fault_arm();
}

static bool tells_of_lost_bytes(zcb_status status)
{
    return status == ZCB_ERR_DRIVER && mentions(zcb_error(), "bytes are unknown|may lack");
}

/* The library names some calls without their version. */
bool names_fault(const char *message)
{
    const char *cause = fault_so_far().cause;
    char words[128];
    snprintf(words, sizeof words, "%.*s", (int)strcspn(cause, "_"), cause);
    return mentions(message, words);
}

zcb_status after_attempt(zcb_status status, const char *call)
{
    fault_disarm();
    if (status == ZCB_OK || (bytes_may_be_lost() && tells_of_lost_bytes(status)))
        return status;
    fault_report fault = fault_so_far();
    const char *complaint = NULL;
    if (fault.failures == failures_before)
        complaint = "though nothing failed in it";
    else if (status != ZCB_ERR_NO_MEMORY && status != ZCB_ERR_DRIVER &&
             status != ZCB_ERR_NO_METHOD && status != ZCB_ERR_NO_DEVICE)
        complaint = "which blames the caller";
    else if (!names_fault(zcb_error()))
        complaint = "without naming the cause";
    if (complaint)
        FAIL_ATTEMPT("%.40s gave %s, %s: %s", call, zcb_status_name(status), complaint,
                     zcb_error());
    return status;
}

bool recovered(zcb_status status, const char *call)
{
    if (status != ZCB_OK && !device_is_lost() &&
        !(bytes_may_be_lost() && tells_of_lost_bytes(status)))
        FAIL_ATTEMPT("%.40s gave %s when it was made again: %s", call, zcb_status_name(status),
                     zcb_error());
    return status == ZCB_OK;
}

static void close_after_round(void *device)
{
    ATTEMPT_VOID(zcb_close(device));
}

zcb_device *new_device(zcb_wait_mode wait)
{
    /* The cap keeps slabs small, and so rounds short. */
    const zcb_options *options =
        ZCB_OPTIONS(.wait = wait, .max_idle_bytes = 64 << 10, .profile = ZCB_PROFILE_NONE);
    zcb_device *device = NULL;
    OK(rig.native->adopt(rig.context, options, &device));
    defer(close_after_round, device);
    return device;
}

static void replay_proofs(void *unused)
{
    (void)unused;
    fault_run_proofs(false);
}

void run_proofs_in_this_round(void)
{
    fault_run_proofs(true);
    defer(replay_proofs, NULL);
}

typedef struct holdings {
    fault_holdings of_libc;
    long descriptors;
    long driver_objects;
} holdings;

static holdings count_holdings(void)
{
    return (holdings){fault_held(), (long)open_descriptors(), live_driver_objects()};
}

static void check_none_leaked(long before, long after, const char *what)
{
    if (after != before)
        FAIL("the round leaked %ld %s", after - before, what);
}

static void check_holdings(holdings before)
{
    holdings after = count_holdings();
    check_none_leaked(before.of_libc.blocks, after.of_libc.blocks, "heap blocks");
    check_none_leaked(before.of_libc.mapped_bytes, after.of_libc.mapped_bytes, "mapped bytes");
    check_none_leaked(before.of_libc.threads, after.of_libc.threads, "threads");
    check_none_leaked(before.descriptors, after.descriptors, "descriptors");
    check_none_leaked(before.driver_objects, after.driver_objects, "of the driver's objects");
}

/* Runs last in a round, and so after its devices have closed. */
static void end_faults(void *unused)
{
    (void)unused;
    /* A buffer that cannot be unmapped must still be released, which OpenCL's stand-in resents. */
    if (bytes_may_be_lost() && mentions(rig.info.api, "opencl"))
        rig.native->take_violations();
}

/* Gives whether a call failed. */
static bool play_round(scenario *play)
{
    fault_start_round();
    note_fault();
    defer(end_faults, &mode);
    play();
    rig_tidy();
    bool failed = fault_so_far().call != NULL;
    fault_start_round();
    return failed;
}

static bool is_wanted(fault_mode each)
{
    const char *wanted = getenv("ZCBUF_TEST_FAULT_MODES");
    return !wanted || strstr(wanted, mode_names[each]);
}

static unsigned sweep_modes(scenario *play, bool thorough)
{
    unsigned faults = 0;
    fault_be_thorough(thorough);
    snprintf(round_name, sizeof round_name, "%s", configured.name);
    /* What drivers and proofs keep for good, they take in a first round with no fault. */
    fault_start_sweep(mode = FAULT_ONCE, "");
    play_round(play);
    holdings before = count_holdings();
    for (mode = 0; mode < FAULT_MODES; mode++) {
        fault_start_sweep(mode, NULL);
        for (bool failed = is_wanted(mode); failed;) {
            failed = play_round(play);
            check_holdings(before);
            faults += failed;
            ledger->heartbeat++; /* the time limit is for one round */
        }
    }
    fault_start_sweep(mode = FAULT_ONCE, "");
    report("%5u faults in %s with %s\n", faults, ledger->name, round_name);
    return faults;
}

unsigned sweep(scenario *play)
{
    return sweep_modes(play, false);
}

unsigned sweep_thoroughly(scenario *play)
{
    return sweep_modes(play, true);
}

static bool can_serve(const char *method, uint32_t flags, bool wrapping)
{
    zcb_method_info info = proof_of(method);
    return info.verdict != ZCB_UNAVAILABLE && (info.can_wrap || !wrapping) &&
           (info.fixed_address || !(flags & (ZCB_FIXED_ADDRESS | ZCB_CPU_AT_REST))) &&
           (info.reads_at_once || !(flags & ZCB_CONCURRENT_READS));
}

void sweep_methods(scenario *play, uint32_t flags, bool wrapping)
{
    for (size_t i = 0; i < configuration_count(); i++) {
        configuration_select(i);
        if (configured.method ? can_serve(configured.method, flags, wrapping) : i == 0)
            sweep(play);
    }
    configuration_select(0);
}
