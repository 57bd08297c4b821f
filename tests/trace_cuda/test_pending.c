/* Each byte counts once, however late its record comes. The recorder is a fake. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/trace/cuda/pending.h"

enum {
    CALL_BEGIN = 1000,
    CALL_END = 2000,
};

static trace_tally noted;

uint64_t trace_now(void)
{
    return CALL_END;
}

trace_slot trace_record(const trace_call *call)
{
    noted.bytes += call->bytes;
    return 0;
}

void trace_add_time(trace_slot slot, uint64_t copy_ns, uint64_t wait_ns)
{
    (void)slot;
    noted.copy_ns += copy_ns;
    noted.wait_ns += wait_ns;
}

void trace_device_span(trace_slot slot, uint64_t bytes, uint64_t begin_ns, uint64_t end_ns)
{
    (void)slot, (void)bytes, (void)begin_ns, (void)end_ns;
}

static int reset(void **state)
{
    (void)state;
    noted = (trace_tally){0};
    return 0;
}

static void upload(uint32_t id, uint64_t bytes)
{
    cuda_facts facts = {{{TRACE_COPY_TO_DEVICE, TRACE_PAGEABLE, bytes, true}}, .work_count = 1};
    cuda_pending_begin(id);
    cuda_pending_end(id, &(trace_call){.begin_ns = CALL_BEGIN, .end_ns = CALL_END}, &facts,
                     &(trace_slot){0});
}

static void report(uint32_t id, uint64_t bytes, uint64_t begin_ns)
{
    cuda_pending_report(id, &(cuda_move){.action = TRACE_COPY_TO_DEVICE,
                                         .bytes = bytes,
                                         .begin_ns = begin_ns,
                                         .end_ns = begin_ns + 10});
}

static void a_copy_in_pieces_waits_once(void **state)
{
    (void)state;
    upload(1, 100);
    report(1, 60, CALL_BEGIN + 300);
    report(1, 40, CALL_BEGIN + 400);
    assert_int_equal(noted.bytes, 0);
    assert_int_equal(noted.copy_ns, 20);
    assert_int_equal(noted.wait_ns, 300);
}

static void the_wait_lies_within_the_call(void **state)
{
    (void)state;
    upload(2, 100);
    report(2, 100, CALL_BEGIN - 5);
    assert_int_equal(noted.wait_ns, 0);
    upload(3, 100);
    report(3, 100, CALL_END + 5);
    assert_int_equal(noted.wait_ns, CALL_END - CALL_BEGIN);
}

static void a_forgotten_call_does_not_count_again(void **state)
{
    (void)state;
    upload(4, 100);
    upload(4 + CUDA_PENDING_CALLS, 7);
    report(4, 100, CALL_END);
    assert_int_equal(noted.bytes, 0);
    report(5, 30, CALL_END);
    assert_int_equal(noted.bytes, 30);
}

static void calls_without_ids_do_not_count_again(void **state)
{
    (void)state;
    upload(0, 100);
    upload(0, 50);
    report(0, 100, CALL_END);
    report(0, 51, CALL_END);
    assert_int_equal(noted.bytes, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_copy_in_pieces_waits_once, reset),
        cmocka_unit_test_setup(the_wait_lies_within_the_call, reset),
        cmocka_unit_test_setup(a_forgotten_call_does_not_count_again, reset),
        cmocka_unit_test_setup(calls_without_ids_do_not_count_again, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
