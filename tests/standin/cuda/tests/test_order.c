/* Streams, events, contexts and capture. */
#include "fixture.h"

#include <pthread.h>
#include <sched.h>

static void a_missing_wait_gives_old_bytes(void **state)
{
    (void)state;
    OK(invert(gpu.mapped, gpu.mapped, gpu.streams[0]));
    assert_int_equal(cuStreamQuery(gpu.streams[0]), CUDA_ERROR_NOT_READY);
    OK(cuStreamSynchronize(gpu.streams[1]));
    assert_int_equal(gpu.pinned[0], 0);
    OK(cuStreamSynchronize(gpu.streams[0]));
    assert_int_equal(gpu.pinned[BYTES - 1], 0xFF);
}

static void polling_makes_progress(void **state)
{
    (void)state;
    OK(invert(gpu.mapped, gpu.mapped, gpu.streams[0]));
    OK(cuEventRecord(gpu.event, gpu.streams[0]));
    while (cuEventQuery(gpu.event) == CUDA_ERROR_NOT_READY)
        continue;
    assert_int_equal(gpu.pinned[0], 0xFF);
}

static void work_starts_unasked_after_the_delay(void **state)
{
    (void)state;
    standin_cuda_set_delay(1);
    OK(invert(gpu.mapped, gpu.mapped, gpu.streams[0]));
    while (*(volatile unsigned char *)gpu.pinned == 0)
        sched_yield();
    assert_int_equal(gpu.pinned[0], 0xFF);
}

static void a_stream_waits_for_an_event_as_it_was_recorded_then(void **state)
{
    (void)state;
    OK(cuMemsetD8Async(gpu.device, 0x0F, BYTES, gpu.streams[0]));
    OK(cuEventRecord(gpu.event, gpu.streams[0]));
    OK(cuStreamWaitEvent(gpu.streams[1], gpu.event, 0));
    hold_stream(gpu.streams[0]);
    OK(cuEventRecord(gpu.event, gpu.streams[0]));
    OK(invert(gpu.device, gpu.mapped, gpu.streams[1]));
    OK(cuStreamSynchronize(gpu.streams[1]));
    assert_int_equal(gpu.pinned[0], 0xF0);
    assert_int_equal(cuEventQuery(gpu.event), CUDA_ERROR_NOT_READY);
    release_stream();
}

static void the_legacy_stream_waits_only_for_blocking_streams(void **state)
{
    (void)state;
    OK(cuMemsetD8Async(gpu.device, 1, BYTES, CU_STREAM_PER_THREAD));
    hold_stream(gpu.streams[0]);
    OK(cuMemsetD8Async(gpu.device, 2, BYTES, gpu.streams[0]));
    assert_int_equal(download(gpu.device), 1);
    release_stream();
}

static void only_a_blocking_sync_event_waits_without_spinning(void **state)
{
    (void)state;
    CUevent sleepy;
    OK(cuEventCreate(&sleepy, CU_EVENT_BLOCKING_SYNC));
    size_t before = standin_cuda_spinning_waits();
    OK(cuEventRecord(sleepy, gpu.streams[0]));
    OK(cuEventSynchronize(sleepy));
    assert_int_equal(standin_cuda_spinning_waits(), before);
    OK(cuEventRecord(gpu.event, gpu.streams[0]));
    OK(cuEventSynchronize(gpu.event));
    assert_int_equal(standin_cuda_spinning_waits(), before + 1);
    OK(cuEventDestroy(sleepy));
}

static void call_driver(void *result)
{
    *(CUresult *)result = cuEventQuery(gpu.event);
}

static void a_host_function_may_not_call_the_driver(void **state)
{
    (void)state;
    CUresult result = CUDA_SUCCESS;
    OK(cuLaunchHostFunc(gpu.streams[0], call_driver, &result));
    OK(cuStreamSynchronize(gpu.streams[0]));
    assert_int_equal(result, CUDA_ERROR_NOT_PERMITTED);
    assert_int_equal(standin_cuda_take_violations(), 1);
}

static void calls_need_the_right_context(void **state)
{
    (void)state;
    CUdeviceptr address;
    OK(cuCtxPopCurrent(NULL));
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT);
    OK(cuCtxPushCurrent(gpu.context));

    CUcontext other;
    OK(cuCtxCreate_v2(&other, 0, 0));
    assert_int_equal(invert(gpu.mapped, gpu.mapped, gpu.streams[0]), CUDA_ERROR_INVALID_HANDLE);
    assert_int_equal(cuEventRecord(gpu.event, NULL), CUDA_ERROR_INVALID_HANDLE);
    OK(cuCtxDestroy(other));
}

static void a_graph_runs_at_each_launch_and_not_before(void **state)
{
    (void)state;
    CUgraph graph;
    CUgraphExec executable;
    OK(cuStreamBeginCapture(gpu.streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(invert(gpu.mapped, gpu.mapped, gpu.streams[0]));
    OK(cuStreamEndCapture(gpu.streams[0], &graph));
    OK(cuGraphInstantiate(&executable, graph, NULL, NULL, 0));
    OK(cuGraphDestroy(graph));
    for (int launches = 0; launches < 3; launches++) {
        OK(cuCtxSynchronize());
        assert_int_equal(gpu.pinned[0], launches % 2 ? 0xFF : 0);
        OK(cuGraphLaunch(executable, gpu.streams[1]));
    }
    OK(cuGraphExecDestroy(executable));
}

static void *query_in_mode(void *mode)
{
    cuThreadExchangeStreamCaptureMode(mode);
    cuEventQuery(gpu.event);
    return NULL;
}

static CUresult capture_while_another_thread_queries(CUstreamCaptureMode its_mode)
{
    pthread_t thread;
    CUgraph graph;
    OK(cuStreamBeginCapture(gpu.streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_int_equal(pthread_create(&thread, NULL, query_in_mode, &its_mode), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    CUresult result = cuStreamEndCapture(gpu.streams[0], &graph);
    return result == CUDA_SUCCESS ? cuGraphDestroy(graph) : result;
}

static void an_unsafe_call_ruins_a_capture_unless_relaxed(void **state)
{
    (void)state;
    assert_int_equal(capture_while_another_thread_queries(CU_STREAM_CAPTURE_MODE_GLOBAL),
                     CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    OK(capture_while_another_thread_queries(CU_STREAM_CAPTURE_MODE_RELAXED));
}

int run_order_tests(void)
{
    const struct CMUnitTest order[] = {
        GPU_TEST(a_missing_wait_gives_old_bytes),
        GPU_TEST(polling_makes_progress),
        GPU_TEST(work_starts_unasked_after_the_delay),
        GPU_TEST(a_stream_waits_for_an_event_as_it_was_recorded_then),
        GPU_TEST(the_legacy_stream_waits_only_for_blocking_streams),
        GPU_TEST(only_a_blocking_sync_event_waits_without_spinning),
        GPU_TEST(a_host_function_may_not_call_the_driver),
        GPU_TEST(calls_need_the_right_context),
        GPU_TEST(a_graph_runs_at_each_launch_and_not_before),
        GPU_TEST(an_unsafe_call_ruins_a_capture_unless_relaxed),
    };
    return cmocka_run_group_tests(order, NULL, NULL);
}
