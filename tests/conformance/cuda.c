/* What only CUDA has: a current context, default streams, graphs and the caller's own pins. */
#include "suite.h"

#include "tests/common/native_cuda.h"

#ifdef ZCB_HAVE_OPENCL
#include <zcbuf/opencl.h>
#endif

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    DRIVER_OK(cuCtxGetCurrent, &context);
    return context;
}

#define LEAVES_CURRENT(context, call) (call, CHECK(current_context() == (context)))

static void run_all_calls_under(CUcontext context)
{
    zcb_device *device = NULL;
    zcb_buffer *buffer = NULL;
    LEAVES_CURRENT(context, OK(zcb_list(0, &(zcb_device_info)ZCB_INIT(zcb_device_info))));
    LEAVES_CURRENT(context, OK(zcb_open(rig.info.id, NULL, &device)));
    const char *method = NULL;
    for (size_t i = 0; (method = allocating_method(i)); i++) {
        note("%s", method);
        if (proof_of(method).verdict == ZCB_UNAVAILABLE)
            continue;
        zcb_desc *desc = ZCB_DESC(.size = page_size(), .method = method);
        LEAVES_CURRENT(context, buffer = filled(alloc_on(device, desc)));
        LEAVES_CURRENT(context, ON_GPU(buffer, ZCB_WRITE, .size = SMALL));
        LEAVES_CURRENT(context, ON_CPU(buffer, ZCB_READ));
        LEAVES_CURRENT(context, release(buffer));
        if (proof_of(method).can_wrap) {
            LEAVES_CURRENT(context, buffer = wrap_on(device, pages(page_size()), desc));
            LEAVES_CURRENT(context, release(buffer));
        }
    }
    LEAVES_CURRENT(context, OK(zcb_trim(device, 0)));
    LEAVES_CURRENT(context, zcb_close(device));
}

TEST_ONCE_ON("cuda", no_call_changes_the_current_context)
{
    run_all_calls_under(NULL);
    CUcontext foreign = foreign_context();
    push_context(foreign);
    run_all_calls_under(foreign);
    pop_context();
    CHECK(current_context() == NULL);
}

TEST_ONCE_ON("cuda", adopting_null_takes_the_current_context_or_the_primary_one)
{
    CUcontext primary = NULL;
    CUdevice first = 0;
    DRIVER_OK(cuDeviceGet, &first, 0);
    DRIVER_OK(cuDevicePrimaryCtxRetain, &primary, first);
    CHECK(zcb_cuda_context(device_on(NULL, NULL)) == primary);
    CHECK(strcmp(rig.info.id, "cuda:0") != 0 || rig.context == primary);
    CHECK(DRIVER_EXPORT(cuDevicePrimaryCtxRelease)(first) == CUDA_SUCCESS);

    CUcontext foreign = foreign_context();
    push_context(foreign);
    CHECK(zcb_cuda_context(device_on(NULL, NULL)) == foreign);
    pop_context();
}

TEST_EACH_ON("cuda", the_default_streams_work)
{
    CUstream streams[] = {NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (size_t i = 0; i < COUNT(streams); i++) {
        note("default stream %zu", i);
        gate_close(streams[i]);
        ON_QUEUE(streams[i], buffer, ZCB_WRITE);
        CHECK(!is_ready(ZCB_USE(buffer, ZCB_READ)));
        ON_GPU(buffer, ZCB_WRITE);
        gate_open();
        ON_QUEUE(streams[i], buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_WRITE);
    }
}

static zcb_status write_on_own_default_stream(void *buffer)
{
    ON_QUEUE(CU_STREAM_PER_THREAD, buffer, ZCB_OVERWRITE);
    gate_open();
    ON_CPU(buffer, ZCB_READ);
    return ZCB_OK;
}

TEST_EACH_ON("cuda", the_per_thread_streams_of_two_threads_are_two_queues)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    gate_close(CU_STREAM_PER_THREAD);
    ON_QUEUE(CU_STREAM_PER_THREAD, buffer, ZCB_WRITE);
    OK(join_thread(start_thread(write_on_own_default_stream, buffer)));
    CUDA_OK(cuStreamSynchronize, CU_STREAM_PER_THREAD);
    ON_GPU(buffer, ZCB_READ);
}

TEST_ONCE_ON("cuda", a_bands_copies_wait_neither_for_earlier_kernels_nor_for_later_bands)
{
    if (rig.info.kind != ZCB_DEVICE_DISCRETE)
        skip_because("the device is not across a link");
    const size_t band = SMALL / 4;
    zcb_buffer *input =
        FILLED(.size = SMALL, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE, .policy = ZCB_MUST_COPY);
    zcb_buffer *output =
        ALLOC(.size = SMALL, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE, .policy = ZCB_MUST_COPY);
    gate_close(rig.queue);
    ON_GPU(input, ZCB_READ, .size = band);
    ON_QUEUE(rig.other_queue, input, ZCB_READ, .size = band);
    CUDA_OK(cuStreamSynchronize, rig.other_queue);
    for (size_t done = band; done <= SMALL; done += band) {
        ON_GPU(output, ZCB_OVERWRITE, .offset = done - band, .size = band);
        COPIED(output, 0, done);
    }
    gate_open();
    ON_CPU(output, ZCB_READ);
}

TEST_ONCE_ON("cuda", long_sleeping_waits_go_to_the_driver_and_never_spin_there)
{
    size_t (*spins)(void) =
        (size_t(*)(void))zcb_driver_function(rig.device, "standin_cuda_spinning_waits");
    if (!spins)
        skip_because("only the stand-in tells of spinning");
    size_t (*calls)(const char *) =
        (size_t(*)(const char *))zcb_driver_function(rig.device, "standin_cuda_calls");
    zcb_device *device = another_device(ZCB_OPTIONS(.wait = ZCB_WAIT_SLEEP));
    zcb_buffer *buffer = filled(alloc_on(device, ZCB_DESC(.size = SMALL, .gpu_use = ZCB_USE_ONCE)));
    size_t spun = spins();
    size_t blocked = calls("cuEventSynchronize");
    /* The first wait shows how long they are. A busy machine may rob any one of its length. */
    for (int frame = 0; frame < 50 && calls("cuEventSynchronize") == blocked; frame++) {
        gate_close(rig.queue);
        ON_GPU(buffer, ZCB_WRITE);
        zcb_use read = ZCB_USE(buffer, ZCB_READ);
        OK(waits_for_gate(call_cpu_begin, &read));
        OK(zcb_cpu_end(&read));
    }
    CHECK(calls("cuEventSynchronize") > blocked);
    assert_int_equal(spins(), spun);
}

/* Enough frames for the words that streams set to be used again. */
TEST_ONCE_ON("cuda", no_wait_ends_on_what_a_stream_stored_for_an_earlier_frame)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    for (int frame = 0; frame < 1200; frame++) {
        if (frame % 100 == 50 && zcb_driver_function(rig.device, "cuStreamWriteValue32_v2"))
            rig.native->fail_next("cuStreamWriteValue32", CUDA_ERROR_NOT_SUPPORTED);
        ON_GPU(buffer, ZCB_WRITE);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_EACH_ON("cuda", an_event_may_be_recorded_again_at_once)
{
    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    CUevent event = NULL;
    CUDA_OK(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    gate_close(rig.queue);
    OK(gpu_begin(rig.queue, &use, 1));
    gpu_work(rig.queue, &use);
    REFUSED(ZCB_ERR_INVALID, "event", zcb_cuda_end_at(NULL, &use, 1));
    CUDA_OK(cuEventRecord, event, rig.queue);
    OK(zcb_cuda_end_at(event, &use, 1));

    CUDA_OK(cuEventRecord, event, rig.other_queue);
    CUDA_OK(cuEventSynchronize, event);
    CHECK(!is_ready(ZCB_USE(use.buffer, ZCB_READ)));
    gate_open();
    ON_CPU(use.buffer, ZCB_READ);
    CUDA_OK(cuEventDestroy, event);
}

static CUgraphExec instantiate(CUgraph graph)
{
    /* The form that CUDA 10.2 has, and later drivers still export. */
    typedef CUresult instantiate_call(CUgraphExec *, CUgraph, CUgraphNode *, char *, size_t);
    instantiate_call *call = (instantiate_call *)driver_function("cuGraphInstantiate");
    CUgraphExec runnable = NULL;
    push_context(rig.context);
    CHECK(call(&runnable, graph, NULL, NULL, 0) == CUDA_SUCCESS);
    pop_context();
    return runnable;
}

TEST_EACH_ON("cuda", a_graph_is_bracketed_at_each_launch_and_not_in_its_capture)
{
    zcb_buffer *input = FILLED(.size = SMALL, .flow = ZCB_TO_GPU);
    zcb_buffer *output = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU);
    zcb_use uses[] = {ZCB_USE(input, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE)};

    CUgraph graph = NULL;

    CUDA_OK(cuStreamBeginCapture, rig.queue, CU_STREAM_CAPTURE_MODE_GLOBAL);
    zcb_status refusal = gpu_begin(rig.queue, uses, 2);
    bool named_capture = mentions(zcb_error(), "captur");
    gpu_transfer(rig.queue, &ZCB_USE(input, ZCB_READ, .address = zcb_cuda_address(input)),
                 &ZCB_USE(output, ZCB_OVERWRITE, .address = zcb_cuda_address(output)));
    CUDA_OK(cuStreamEndCapture, rig.queue, &graph);
    CHECK(refusal == ZCB_ERR_INVALID && named_capture && !uses[0].token);
    CUgraphExec runnable = instantiate(graph);

    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        for (size_t i = 0; i < SMALL; i++)
            model_of(output)[i] = (uint8_t)(model_of(input)[i] + 1);
        OK(gpu_begin(rig.other_queue, uses, 2));
        CUDA_OK(cuGraphLaunch, runnable, rig.other_queue);
        OK(gpu_end(rig.other_queue, uses, 2));
        ON_CPU(output, ZCB_READ);
    }
    CUDA_OK(cuGraphExecDestroy, runnable);
    CUDA_OK(cuGraphDestroy, graph);
}

static bool is_pinned(void *memory)
{
    CUdeviceptr address = 0;
    push_context(rig.context);
    CUresult result = DRIVER(cuMemHostGetDevicePointer)(&address, memory, 0);
    pop_context();
    return result == CUDA_SUCCESS;
}

static void use_and_give_back(uint8_t *memory)
{
    zcb_buffer *buffer = WRAP(memory, .size = page_size());
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, memory);
    OK(zcb_trim(rig.device, 0));
}

TEST_EACH_ON("cuda", memory_that_the_caller_allocated_pinned_stays_pinned)
{
    require_support(0, true);
    void *memory = NULL;
    CUDA_OK(cuMemHostAlloc, &memory, 2 * page_size(), CU_MEMHOSTALLOC_DEVICEMAP);
    pattern_fill(memory, 2 * page_size());
    use_and_give_back((uint8_t *)memory + page_size());
    CHECK(is_pinned(memory));
    CUDA_OK(cuMemFreeHost, memory);
}

static void unregister(void *memory)
{
    CUDA_OK(cuMemHostUnregister, memory);
}

static uint8_t *pages_with_the_first_registered(size_t count)
{
    require_support(0, true);
    if (proof_of("cuda.registered").verdict == ZCB_UNAVAILABLE)
        skip_because("the device cannot register memory");
    uint8_t *memory = pages(count * page_size());
    CUDA_OK(cuMemHostRegister, memory, page_size(), CU_MEMHOSTREGISTER_DEVICEMAP);
    defer(unregister, memory);
    return memory;
}

TEST_EACH_ON("cuda", only_zcbufs_own_registration_is_undone)
{
    uint8_t *memory = pages_with_the_first_registered(2);
    use_and_give_back(memory);
    use_and_give_back(memory + page_size());
    CHECK(is_pinned(memory));

    /* This would be refused if zcbuf had left the page registered. */
    CUDA_OK(cuMemHostRegister, memory + page_size(), page_size(), 0);
    unregister(memory + page_size());
}

TEST_EACH_ON("cuda", memory_that_is_partly_pinned_is_right_or_refused)
{
    uint8_t *memory = pages_with_the_first_registered(2);
    zcb_buffer *buffer = TRY_WRAP(memory, .size = 2 * page_size());
    if (!buffer) {
        CHECK(mentions(zcb_error(), "regist|pinned"));
        return;
    }
    ON_GPU(buffer, ZCB_WRITE, .offset = page_size() - 100, .size = 200);
    release_into(buffer, memory);
}

#ifdef ZCB_HAVE_OPENCL
TEST_ONCE_ON("cuda", opencl_calls_refuse_a_cuda_buffer)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    CHECK(!zcb_opencl_context(rig.device) && !zcb_opencl_device_id(rig.device));
    CHECK(!zcb_opencl_mem(buffer));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "cuda",
            zcb_opencl_begin(rig.queue, &ZCB_USE(buffer, ZCB_READ), 1));
}
#endif
