/* What befalls a whole process: a driver that fails to load, a fork, and exit with work in flight.
 * Each round is a process of its own. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zcbuf/bulk.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/fd.h>
#include <zcbuf/tune.h>

#include "subject.h"
#include "tests/common/gate.h"

enum {
    NOTHING_FAILED = 40,
    WENT_WELL
};

/* A failed check in the child must not return into the parent's list of tests. */
static int status_of_child(void (*body)(void))
{
    CHECK(fflush(NULL) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        body();
        _exit(WENT_WELL);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status))
        FAIL("the child was ended by %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

static void open_in_child(void)
{
    zcb_device *device = NULL;
    REFUSED(ZCB_ERR_FORKED, "fork", zcb_open(NULL, NULL, &device));
}

static void load_driver(void)
{
    zcb_device_info device = ZCB_INIT(zcb_device_info);
    zcb_driver_info driver = ZCB_INIT(zcb_driver_info);
    fault_start_round();
    CHECK(INSIST(zcb_identify(getenv("ZCBUF_DEVICE"), 0, &device, &driver)));
    if (!fault_so_far().call)
        _exit(NOTHING_FAILED);
    CHECK(status_of_child(open_in_child) == WENT_WELL);
}

TEST_NO_DRIVER(a_driver_that_fails_to_load_is_tried_again)
{
    fault_be_thorough(false);
    fault_start_sweep(FAULT_ONCE, "dlopen dlsym pthread_atfork cuInit cuDriverGetVersion "
                                  "clGetPlatformIDs vkCreateInstance zeInitDrivers zeDriverGet");
    int status;
    unsigned rounds = 0;
    while ((status = status_of_child(load_driver)) == WENT_WELL)
        rounds++;
    CHECK(status == NOTHING_FAILED && rounds >= 4);
}

/* One of each kind of object, with work that cannot finish, an open bracket and a waiting thread.
 */
static struct {
    subject *busy, *lent;
    zcb_use open, awaited;
    zcb_ring *ring;
    zcb_bulk *bulk;
    test_thread *waiter;
} held;

static void start_work(void)
{
    require_gate();
    held.busy = allocated(rig.device, ZCB_DESC(.size = SUBJECT_BYTES));
    held.lent = wrapped(rig.device, pages(SUBJECT_BYTES), ZCB_DESC(.size = SUBJECT_BYTES));
    OK(zcb_ring_create(rig.device, ZCB_DESC(.size = SMALL), NULL, 2, &held.ring));
    OK(zcb_bulk_create(rig.device, ZCB_BULK_OPTIONS(.threads = 3, .staging_bytes = MIB),
                       &held.bulk));
    on_cpu(held.busy, WHOLE(ZCB_OVERWRITE));
    /* Once before the gate closes, since a driver may wait for its queues when it compiles. */
    on_gpu(rig.queue, held.busy, held.busy, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    on_cpu(held.busy, WHOLE(ZCB_READ));
    held.open = ZCB_USE(held.lent->buffer, ZCB_WRITE);
    OK(zcb_cpu_begin(&held.open));
    gate_close(rig.queue);
    on_gpu(rig.queue, held.busy, held.busy, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    held.awaited = ZCB_USE(held.busy->buffer, ZCB_READ);
    held.waiter = start_blocked(call_cpu_begin, &held.awaited);
}

static void finish_work(void)
{
    gate_open();
    OK(join_thread(held.waiter));
    check_bytes(held.awaited.data, held.busy->model, SUBJECT_BYTES, "the parent's result", 0);
    OK(zcb_cpu_end(&held.awaited));
    OK(zcb_cpu_end(&held.open));
    zcb_bulk_destroy(held.bulk);
    OK(zcb_ring_destroy(held.ring));
}

#define FORKED(call) REFUSED(ZCB_ERR_FORKED, "fork", call)

/* With the device lost, each call that reaches the driver is counted. */
static void use_everything_in_child(void)
{
    zcb_buffer *buffer = held.busy->buffer;
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    zcb_desc *desc = ZCB_DESC(.size = SMALL);
    const char *method = zcb_method_name(rig.device, 0);
    zcb_buffer *made;
    zcb_frame *frame;
    int fd;
    fault_start_sweep(FAULT_LOST, NULL);
    fault_lose_device();
    FORKED(zcb_list(0, &(zcb_device_info)ZCB_INIT(zcb_device_info)));
    FORKED(zcb_device_get_counters(rig.device, &(zcb_counters)ZCB_INIT(zcb_counters)));
    FORKED(zcb_prove(rig.device, method, &(zcb_method_info)ZCB_INIT(zcb_method_info)));
    FORKED(zcb_rank(rig.device, desc, 0, &(zcb_rank_info)ZCB_INIT(zcb_rank_info)));
    FORKED(zcb_tune(rig.device));
    FORKED(zcb_diagnosis_create(rig.device, 0, &(zcb_diagnosis *){NULL}));
    FORKED(zcb_alloc(rig.device, desc, &made));
    FORKED(zcb_wrap(rig.device, &fd, ZCB_DESC(.size = sizeof fd), &made));
    FORKED(zcb_wrap_fd(rig.device, ZCB_FD(0), desc, &made));
    FORKED(zcb_alloc_fd(rig.device, NULL, desc, &made));
    FORKED(zcb_export_fd(buffer, &fd));
    FORKED(zcb_reserve(rig.device, desc, 1));
    FORKED(zcb_buffer_get_info(buffer, &(zcb_buffer_info)ZCB_INIT(zcb_buffer_info)));
    FORKED(zcb_cpu_begin(&use));
    FORKED(zcb_outside_begin(&use, ZCB_FOREVER));
    FORKED(zcb_wait_for_outside(buffer, ZCB_READ, ZCB_FOREVER));
    FORKED(zcb_reclaim(buffer, ZCB_FOREVER));
    FORKED(zcb_cpu_keep_reading(&held.open));
    FORKED(zcb_cpu_end(&held.open));
    FORKED(runner_begin(rig.runner, rig.queue, &use, 1));
    FORKED(runner_end(rig.runner, rig.queue, &use, 1));
    FORKED(zcb_gpu_cancel(&use, 1));
    FORKED(runner_release_after(rig.runner, rig.queue, buffer));
    FORKED(zcb_ring_take(held.ring, ZCB_STAGE_WORK, ZCB_FOREVER, &frame));
    FORKED(zcb_ring_finish(held.ring));
    FORKED(zcb_ring_stop(held.ring));
    FORKED(zcb_ring_destroy(held.ring));
    FORKED(zcb_release(buffer));
    FORKED(zcb_collect(rig.device, ZCB_FOREVER));
    FORKED(zcb_trim(rig.device, 0));
    zcb_bulk_destroy(held.bulk);
    zcb_close(rig.device);
    CHECK(fault_so_far().failures == 0);
}

TEST_ONCE(a_forked_child_is_refused_everything_and_leaves_the_work_alone)
{
    start_work();
    CHECK(status_of_child(use_everything_in_child) == WENT_WELL);
    finish_work();
}

static bool leaves_everything;

/* NOLINTBEGIN(bugprone-reserved-identifier): LeakSanitizer's name */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return leaves_everything;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void open_rig_to_leave_it(void)
{
    static const char *const switches[] = {"STANDIN_CUDA_LEAKS", "STANDIN_LEVEL_ZERO_LEAKS",
                                           "ZCBUF_STANDIN_OPENCL_LEAKS",
                                           "ZCBUF_STANDIN_VULKAN_LEAKS"};
    for (size_t i = 0; i < COUNT(switches); i++)
        setenv(switches[i], "allow", 1);
    leaves_everything = true;
    rig_open();
}

static void exit_with_work_in_flight(void)
{
    open_rig_to_leave_it();
    start_work();
    exit(WENT_WELL);
}

TEST_NO_DRIVER(exit_waits_for_nothing)
{
    assert_int_equal(status_of_child(exit_with_work_in_flight), WENT_WELL);
}

/* As a static object's destructor does, after the driver's own exit handler has run. */
static void release_after_the_driver_has_gone(void)
{
    fault_start_sweep(FAULT_LOST, NULL);
    fault_lose_device();
    zcb_bulk_destroy(held.bulk);
    REFUSED(ZCB_ERR_DRIVER, "may lack", zcb_release(held.lent->buffer));
    zcb_close(rig.device);
}

static void exit_with_a_late_handler(void)
{
    open_rig_to_leave_it();
    start_work();
    finish_work();
    OK(zcb_bulk_create(rig.device, ZCB_BULK_OPTIONS(.staging_bytes = MIB), &held.bulk));
    on_gpu(rig.queue, held.lent, held.lent, WHOLE(ZCB_WRITE), END_ON_QUEUE);
    CHECK(atexit(release_after_the_driver_has_gone) == 0);
    exit(WENT_WELL);
}

TEST_NO_DRIVER(an_exit_handler_may_release_after_the_driver_has_gone)
{
    assert_int_equal(status_of_child(exit_with_a_late_handler), WENT_WELL);
}
