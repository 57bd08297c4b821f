/* Several threads on one device, and a forked child. */
#include "suite.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    THREADS = 4,
    ROUNDS = 12,
};

static void on_all_threads(blocking_call *call, void *argument)
{
    require_thread_safe_driver();
    test_thread *threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(call, argument);
    for (size_t i = 0; i < THREADS; i++)
        OK(join_thread(threads[i]));
}

static zcb_status read_table_into_own_buffers(void *table)
{
    void *queue = rig.native->queue_create(rig.context);
    for (int round = 0; round < ROUNDS; round++) {
        zcb_buffer *own = NULL;
        OK(zcb_alloc(rig.device, CONFIGURED(.size = zcb_buffer_size(table)), &own));
        model_add(own, NULL);
        transfer(queue, table, own);
        ON_CPU(own, ZCB_WRITE);
        ON_QUEUE(queue, own, ZCB_WRITE);
        if (round % 2)
            ON_CPU(own, ZCB_READ);
        free(model_take(own));
        OK(zcb_release(own));
        if (round % 5 == 4)
            OK(zcb_trim(rig.device, 0));
    }
    rig.native->queue_destroy(queue);
    return ZCB_OK;
}

TEST_EACH(threads_with_their_own_queues_share_a_pool_and_an_input)
{
    on_all_threads(read_table_into_own_buffers, FILLED(.size = 64));
}

typedef struct bands {
    zcb_buffer *image;
    atomic_size_t next;
} bands;

static zcb_status change_own_band(void *argument)
{
    bands *work = argument;
    size_t band = work->next++;
    for (int round = 0; round < ROUNDS; round++)
        ON_CPU(work->image, ZCB_WRITE, .offset = band * 100, .size = 100);
    return ZCB_OK;
}

TEST_EACH(threads_change_disjoint_bands_of_a_gpu_result)
{
    zcb_buffer *image = FILLED(.size = SMALL);
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_GPU(image, ZCB_WRITE);
        on_all_threads(change_own_band, &(bands){.image = image});
    }
    ON_GPU(image, ZCB_READ);
}

TEST_EACH(of_two_waiting_writers_only_one_gets_the_bytes)
{
    require_gate();
    zcb_buffer *buffer = FILLED(.size = SMALL);
    gate_close(rig.queue);
    ON_GPU(buffer, ZCB_WRITE);
    zcb_use uses[] = {ZCB_USE(buffer, ZCB_WRITE), ZCB_USE(buffer, ZCB_WRITE)};
    test_thread *first = start_blocked(call_cpu_begin, &uses[0]);
    test_thread *second = start_thread(call_cpu_begin, &uses[1]);
    gate_open();
    zcb_status statuses[] = {join_thread(first), join_thread(second)};
    size_t winner = statuses[1] == ZCB_OK;
    CHECK(statuses[winner] == ZCB_OK && statuses[1 - winner] == ZCB_ERR_CONFLICT);
    cpu_work(&uses[winner]);
    OK(zcb_cpu_end(&uses[winner]));
}

TEST_EACH(a_bracket_may_end_on_another_thread)
{
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    ON_GPU(use.buffer, ZCB_WRITE);
    OK(join_thread(start_thread(call_cpu_begin, &use)));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
    ON_GPU(use.buffer, ZCB_READ);
}

static zcb_status prove_every_method(void *device)
{
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(device, i)); i++) {
        zcb_method_info info = ZCB_INIT(zcb_method_info);
        OK(zcb_prove(device, method, &info));
        CHECK(info.verdict == proof_of(method).verdict);
    }
    return ZCB_OK;
}

TEST_ONCE(threads_that_need_a_proof_at_once_all_get_it)
{
    on_all_threads(prove_every_method, another_device(NULL));
}

static zcb_status fail_differently(void *unused)
{
    (void)unused;
    CHECK(zcb_error() && !mentions(zcb_error(), "no.such.method"));
    EXPECT(ZCB_ERR_INVALID, zcb_cpu_begin(NULL));
    return ZCB_OK;
}

TEST_ONCE(each_thread_has_its_own_error)
{
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    EXPECT(ZCB_ERR_INVALID, zcb_prove(rig.device, "no.such.method", &info));
    const char *message = zcb_error();
    CHECK(join_thread(start_thread(fail_differently, NULL)) == ZCB_OK);
    CHECK(mentions(message, "no.such.method"));
}

/* The exit status is the number of the first call that answered wrongly. */
static int use_parents_device(zcb_buffer *busy)
{
    zcb_buffer *buffer = NULL;
    zcb_device *device = NULL;
    zcb_use use = ZCB_USE(busy, ZCB_READ);
    const zcb_status answers[] = {
        zcb_alloc(rig.device, CONFIGURED(.size = MIB), &buffer),
        zcb_cpu_begin(&use),
        gpu_begin(rig.queue, &use, 1),
        zcb_collect(rig.device, ZCB_FOREVER),
        zcb_open(NULL, NULL, &device),
    };
    for (size_t i = 0; i < COUNT(answers); i++)
        if (answers[i] != ZCB_ERR_FORKED)
            return (int)i + 1;
    if (!mentions(zcb_error(), "fork"))
        return COUNT(answers) + 1;
    zcb_release(busy);
    zcb_close(rig.device);
    return 0;
}

static void check_child(zcb_buffer *busy)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(use_parents_device(busy));
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 0);
}

TEST_EACH(a_forked_child_gets_errors_and_the_parent_carries_on)
{
    zcb_buffer *buffer = FILLED(.size = 4 * MIB);
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    check_child(buffer);
    ON_CPU(buffer, ZCB_WRITE, .size = SMALL);
    ON_GPU(buffer, ZCB_READ, .size = SMALL);
}

TEST_ONCE(a_child_forked_while_a_thread_waits_does_not_hang)
{
    require_gate();
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_READ);
    gate_close(rig.queue);
    ON_GPU(use.buffer, ZCB_WRITE);
    test_thread *waiter = start_blocked(call_cpu_begin, &use);
    check_child(use.buffer);
    gate_open();
    OK(join_thread(waiter));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}
