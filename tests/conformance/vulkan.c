/* What only Vulkan's brackets have: command buffers that are replayed or discarded, and submissions
 * that zcbuf joins. */
#include "vulkan_spy.h"

/* output = input + 1, recorded once with the handles that the buffers were made with. */
typedef struct frame {
    zcb_buffer *input;
    zcb_buffer *output;
    zcb_use uses[2];
    VkSubmitInfo work;
} frame;

static void destroy_commands(void *commands)
{
    gate_open();
    rig.native->finish(rig.queue);
    rig.native->finish(rig.other_queue);
    vulkan_commands_destroy(commands);
    free(commands);
}

static VkSubmitInfo record_transfer(zcb_buffer *from, zcb_buffer *to, bool with_barrier)
{
    vulkan_stream *stream = rig.queue;
    vulkan_commands *commands = malloc(sizeof *commands);
    CHECK(commands != NULL);
    RUNNER_OK(vulkan_commands_create(rig_gpu(), commands));
    defer(destroy_commands, commands);
    RUNNER_OK(vulkan_commands_start(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    stream->recording = commands;
    gpu_transfer(stream, &ZCB_USE(from, ZCB_READ, .handle = zcb_vulkan_buffer(from)),
                 &ZCB_USE(to, ZCB_OVERWRITE, .handle = zcb_vulkan_buffer(to)));
    stream->recording = NULL;
    if (with_barrier)
        OK(zcb_vulkan_record_barrier(rig.device, commands->buffer));
    RUNNER_OK(vulkan_commands_stop(commands));
    return vulkan_commands_work(commands);
}

static frame record_frame(zcb_device *device, bool with_barrier)
{
    frame made = {.input = filled(alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_TO_GPU))),
                  .output = alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_TO_CPU))};
    made.uses[0] = ZCB_USE(made.input, ZCB_READ);
    made.uses[1] = ZCB_USE(made.output, ZCB_OVERWRITE);
    made.work = record_transfer(made.input, made.output, with_barrier);
    return made;
}

static void expect_transfer(const zcb_buffer *from, const zcb_buffer *to)
{
    for (size_t i = 0; i < SMALL; i++)
        model_of(to)[i] = (uint8_t)(model_of(from)[i] + 1);
}

static void refill(const frame *each)
{
    ON_CPU(each->input, ZCB_OVERWRITE);
    expect_transfer(each->input, each->output);
}

static zcb_status submit(frame *each, VkFence fence, uint32_t flags)
{
    return zcb_vulkan_submit(queue_of(rig.queue), each->uses, 2, &each->work, fence, flags);
}

static void play(frame *each, uint32_t flags)
{
    refill(each);
    OK(submit(each, VK_NULL_HANDLE, flags));
    ON_CPU(each->output, ZCB_READ);
}

static void check_steady_frame(uint32_t flags)
{
    frame each = record_frame(spied_device(), flags != 0);
    play(&each, flags);
    bool uploads = is_mirror(info_of(each.input).method);
    bool downloads = is_mirror(info_of(each.output).method);
    /* Without coherent memory that is cached, the CPU fetches its result by a detour. */
    bool detour = downloads && proof_of("vulkan.cached").verdict != ZCB_SHARED;
    for (int round = 0; round < FRAMES; round++) {
        spy.seen = (spy_counts){0};
        play(&each, flags);
        assert_int_equal(spy.seen.submits, 1 + detour);
        assert_int_equal(spy.seen.submit_infos, 1 + detour);
        assert_int_equal(spy.seen.command_buffers,
                         1 + uploads + (!flags || (downloads && !detour)) + detour);
        assert_int_equal(spy.seen.recordings + spy.seen.allocations, 0);
    }
}

TEST_EACH_ON("vulkan", a_replayed_frame_is_one_submission_and_records_nothing)
{
    check_steady_frame(0);
}

TEST_EACH_ON("vulkan", work_with_its_own_barrier_gets_command_buffers_only_for_copies)
{
    check_steady_frame(ZCB_VULKAN_HAS_BARRIER);
}

TEST_EACH_ON("vulkan", a_replayed_frame_may_be_submitted_by_the_caller)
{
    frame each = record_frame(rig.device, false);
    for (int round = 0; round < FRAMES; round++) {
        refill(&each);
        OK(zcb_vulkan_begin(queue_of(rig.other_queue), each.uses, 2));
        CHECK(each.uses[0].handle == zcb_vulkan_buffer(each.input) && !each.uses[0].handle_offset);
        RUNNER_OK(vulkan_stream_submit(rig.other_queue, &each.work, VK_NULL_HANDLE));
        OK(zcb_vulkan_end(queue_of(rig.other_queue), each.uses, 2));
        ON_CPU(each.output, ZCB_READ);
    }
}

TEST_EACH_ON("vulkan", a_discarded_recording_changes_nothing_and_loses_no_upload)
{
    frame each = record_frame(rig.device, false);
    play(&each, 0);
    for (int round = 0; round < FRAMES; round++) {
        ON_CPU(each.input, ZCB_OVERWRITE);
        OK(zcb_vulkan_prepare(queue_of(rig.queue), each.uses, 2));
        OK(zcb_gpu_cancel(each.uses, 2));
        ON_CPU(each.output, ZCB_READ);

        expect_transfer(each.input, each.output);
        OK(zcb_vulkan_submit(queue_of(rig.other_queue), each.uses, 2, &each.work, VK_NULL_HANDLE,
                             0));
        ON_CPU(each.output, ZCB_READ);
    }
}

TEST_EACH_ON("vulkan", a_reader_on_another_queue_gets_an_upload_that_is_only_prepared)
{
    frame each = record_frame(rig.device, false);
    OK(zcb_vulkan_prepare(queue_of(rig.queue), each.uses, 2));
    ON_QUEUE(rig.other_queue, each.input, ZCB_READ);
    witness_check();
    OK(submit(&each, VK_NULL_HANDLE, 0));
    ON_CPU(each.output, ZCB_READ);
}

/* No driver here shows a missing barrier between submissions, so the barrier itself is counted. */
TEST_ONCE_ON("vulkan", a_barrier_comes_first_only_while_earlier_work_may_be_running)
{
    zcb_device *device = spied_device();
    zcb_buffer *chain[3];
    for (size_t i = 0; i < COUNT(chain); i++)
        chain[i] = alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_GPU_ONLY));
    ON_GPU(filled(chain[0]), ZCB_READ);
    VkSubmitInfo works[] = {record_transfer(chain[0], chain[1], true),
                            record_transfer(chain[1], chain[2], true)};
    ON_CPU(chain[0], ZCB_READ);
    for (size_t i = 0; i < COUNT(works); i++) {
        zcb_use uses[] = {ZCB_USE(chain[i], ZCB_READ), ZCB_USE(chain[i + 1], ZCB_OVERWRITE)};
        spy.seen = (spy_counts){0};
        OK(zcb_vulkan_submit(queue_of(rig.queue), uses, 2, &works[i], VK_NULL_HANDLE,
                             ZCB_VULKAN_HAS_BARRIER));
        assert_int_equal(spy.seen.command_buffers, 1 + i);
    }
    zcb_use use = ZCB_USE(chain[2], ZCB_READ);
    spy.seen = (spy_counts){0};
    OK(zcb_vulkan_begin(queue_of(rig.queue), &use, 1));
    assert_int_equal(spy.seen.command_buffers, 1);
    gpu_work(rig.queue, &use);
    OK(zcb_vulkan_end(queue_of(rig.queue), &use, 1));
}

/* ---- The caller's semaphores --------------------------------------------------------------- */

typedef struct signals {
    VkSemaphore start;
    VkSemaphore done[2]; /* a binary one, and a timeline */
    VkFence fence;
} signals;

static void let_start(const signals *own)
{
    uint64_t value = 0;
    RUNNER_OK(VULKAN_OK(rig_gpu(), GetSemaphoreCounterValue, own->start, &value));
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, own->start, 5};
    RUNNER_OK(value || VULKAN_OK(rig_gpu(), SignalSemaphore, &info));
}

static void destroy_signals(void *thing)
{
    signals *own = thing;
    let_start(own);
    rig.native->finish(rig.queue);
    VULKAN_DO(rig_gpu(), DestroySemaphore, own->start, NULL);
    VULKAN_DO(rig_gpu(), DestroySemaphore, own->done[0], NULL);
    VULKAN_DO(rig_gpu(), DestroySemaphore, own->done[1], NULL);
    VULKAN_DO(rig_gpu(), DestroyFence, own->fence, NULL);
}

static void check_semaphores(const void *more_extensions)
{
    static signals own;
    frame each = record_frame(spied_device(), false);
    VkSemaphoreCreateInfo binary = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    RUNNER_OK(vulkan_timeline_create(rig_gpu(), &own.start) &&
              VULKAN_OK(rig_gpu(), CreateSemaphore, &binary, NULL, &own.done[0]) &&
              vulkan_timeline_create(rig_gpu(), &own.done[1]) &&
              VULKAN_OK(rig_gpu(), CreateFence, &fence, NULL, &own.fence));
    defer(destroy_signals, &own);

    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const uint64_t start_at = 5;
    const uint64_t done_at[] = {0, 77};
    VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            more_extensions,
                                            1,
                                            &start_at,
                                            2,
                                            done_at};
    each.work.pNext = &values;
    each.work.waitSemaphoreCount = 1;
    each.work.pWaitSemaphores = &own.start;
    each.work.pWaitDstStageMask = &stage;
    each.work.signalSemaphoreCount = 2;
    each.work.pSignalSemaphores = own.done;
    spy.seen = (spy_counts){0};
    OK(submit(&each, own.fence, 0));
    assert_int_equal(spy.seen.submits, 1);

    /* The input's upload does not wait with the work, which might be waiting for this reader. */
    if (!rig.one_queue) {
        ON_QUEUE(rig.other_queue, each.input, ZCB_READ);
        rig.native->finish(rig.other_queue);
    }
    CHECK(!is_ready(ZCB_USE(each.output, ZCB_READ)));
    CHECK(VULKAN_DO(rig_gpu(), GetFenceStatus, own.fence) == VK_NOT_READY);
    let_start(&own);
    RUNNER_OK(VULKAN_OK(rig_gpu(), WaitForFences, 1, &own.fence, VK_TRUE, UINT64_MAX));
    /* lavapipe may show a timeline's new value a moment after the fence. */
    VkSemaphoreWaitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &own.done[1],
                                .pValues = &done_at[1]};
    RUNNER_OK(VULKAN_OK(rig_gpu(), WaitSemaphores, &wait, UINT64_MAX));
    uint64_t done = 0;
    RUNNER_OK(VULKAN_OK(rig_gpu(), GetSemaphoreCounterValue, own.done[1], &done));
    assert_int_equal(done, done_at[1]);
    ON_CPU(each.output, ZCB_READ);

    VkSubmitInfo next = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .waitSemaphoreCount = 1,
                         .pWaitSemaphores = own.done,
                         .pWaitDstStageMask = &stage};
    RUNNER_OK(vulkan_stream_submit(rig.queue, &next, VK_NULL_HANDLE));
    rig.native->finish(rig.queue);
}

TEST_EACH_ON("vulkan", the_callers_semaphores_and_fence_work_in_the_joined_submission)
{
    check_semaphores(NULL);
}

TEST_EACH_ON("vulkan", work_with_other_extensions_is_still_one_submission)
{
    check_semaphores(&(VkProtectedSubmitInfo){.sType = VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO});
}

/* ---- Failures ------------------------------------------------------------------------------ */

TEST_EACH_ON("vulkan", a_refused_submission_fails_its_outputs_and_spares_the_rest)
{
    frame each = record_frame(spied_device(), false);
    spy.submit_result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    zcb_status status = submit(&each, VK_NULL_HANDLE, 0);
    spy.submit_result = VK_SUCCESS;
    REFUSED(ZCB_ERR_NO_MEMORY, "VK_ERROR_OUT_OF_DEVICE_MEMORY", status);
    CHECK(!each.uses[0].token && !each.uses[1].token);
    REFUSED(ZCB_ERR_DRIVER, "vkQueueSubmit", zcb_cpu_begin(&ZCB_USE(each.output, ZCB_READ)));
    ON_QUEUE(rig.other_queue, each.input, ZCB_READ);
}

TEST_EACH_ON("vulkan", a_buffer_may_go_while_its_copy_cannot_be_submitted)
{
    zcb_device *device = spied_device();
    zcb_buffer *kept = filled(alloc_on(device, ZCB_DESC(.size = SMALL)));
    zcb_use use = ZCB_USE(filled(alloc_on(device, ZCB_DESC(.size = MIB))), ZCB_READ);
    spy.submit_result = VK_ERROR_OUT_OF_HOST_MEMORY;
    zcb_status status = zcb_vulkan_begin(queue_of(rig.queue), &use, 1);
    if (status == ZCB_OK)
        status = zcb_vulkan_end(queue_of(rig.queue), &use, 1);
    release(use.buffer);
    zcb_collect(device, ZCB_FOREVER);
    zcb_trim(device, 0);
    spy.submit_result = VK_SUCCESS;
    CHECK(status == ZCB_ERR_NO_MEMORY);
    ON_GPU(kept, ZCB_WRITE);
    ON_CPU(kept, ZCB_READ);
}

static void check_lost_device(VkResult wait_result, uint64_t counter_value)
{
    frame each = record_frame(spied_device(), false);
    OK(submit(&each, VK_NULL_HANDLE, 0));
    rig.native->finish(rig.queue);
    spy.wait_result = wait_result;
    spy.counter_value = counter_value;
    REFUSED(ZCB_ERR_DRIVER, "VK_ERROR_DEVICE_LOST", zcb_cpu_begin(&ZCB_USE(each.output, ZCB_READ)));
    assert_int_equal(zcb_driver_error(), VK_ERROR_DEVICE_LOST);
    EXPECT(ZCB_ERR_DRIVER, submit(&each, VK_NULL_HANDLE, 0));
}

TEST_EACH_ON("vulkan", a_lost_device_fails_the_wait_and_can_be_closed)
{
    check_lost_device(VK_ERROR_DEVICE_LOST, 0);
}

TEST_ONCE_ON("vulkan", a_semaphore_that_jumps_to_its_end_means_a_lost_device)
{
    check_lost_device(VK_SUCCESS, UINT64_MAX);
}

TEST_ONCE_ON("vulkan", so_does_a_wait_that_ends_short_of_its_value)
{
    frame each = record_frame(spied_device(), false);
    play(&each, 0);
    OK(submit(&each, VK_NULL_HANDLE, 0));
    spy.counter_value = 1;
    REFUSED(ZCB_ERR_DRIVER, "VK_ERROR_DEVICE_LOST", zcb_cpu_begin(&ZCB_USE(each.output, ZCB_READ)));
}

TEST_ONCE_ON("vulkan", bad_work_is_refused_and_begins_nothing)
{
    frame each = record_frame(rig.device, false);
    VkQueue queue = queue_of(rig.queue);
    VkSubmitInfo no_list = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1};
    REFUSED(ZCB_ERR_INVALID, "work", zcb_vulkan_submit(queue, each.uses, 2, NULL, NULL, 0));
    REFUSED(ZCB_ERR_INVALID, "sType",
            zcb_vulkan_submit(queue, each.uses, 2, &(VkSubmitInfo){0}, NULL, 0));
    REFUSED(ZCB_ERR_INVALID, "list", zcb_vulkan_submit(queue, each.uses, 2, &no_list, NULL, 0));
    REFUSED(ZCB_ERR_INVALID, "queue", zcb_vulkan_submit(NULL, each.uses, 2, &each.work, NULL, 0));
    REFUSED(ZCB_ERR_INVALID, "flags", submit(&each, VK_NULL_HANDLE, 2));
    REFUSED(ZCB_ERR_INVALID, "commands", zcb_vulkan_record_barrier(rig.device, NULL));
    CHECK(!each.uses[0].token && !each.uses[1].token);

    for (size_t i = 0; i < 2; i++) {
        OK(zcb_vulkan_prepare(queue, &each.uses[i], 1));
        REFUSED(ZCB_ERR_INVALID, "open", submit(&each, VK_NULL_HANDLE, 0));
        REFUSED(ZCB_ERR_INVALID, "timeline", zcb_vulkan_end_at(NULL, 1, &each.uses[i], 1));
        CHECK(each.uses[i].token && !each.uses[1 - i].token);
        OK(zcb_gpu_cancel(&each.uses[i], 1));
    }
    play(&each, 0);
}
