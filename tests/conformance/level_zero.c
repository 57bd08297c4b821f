/* What only Level Zero has: lists with no order, recorded lists, and events that must be reset. */
#include "suite.h"

#include "tests/common/native_level_zero.h"

static uint32_t ordinal(void)
{
    return zcb_level_zero_ordinal(rig.device);
}

static void destroy_queue(void *queue)
{
    DRIVER_OK(zeCommandQueueSynchronize, queue, UINT64_MAX);
    DRIVER_OK(zeCommandQueueDestroy, queue);
}

static ze_command_queue_handle_t new_queue(uint32_t group)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = group};
    ze_command_queue_handle_t queue = NULL;
    DRIVER_OK(zeCommandQueueCreate, rig.context, zcb_level_zero_device_id(rig.device), &desc,
              &queue);
    defer(destroy_queue, queue);
    return queue;
}

static void destroy_list(void *list)
{
    DRIVER_OK(zeCommandListDestroy, list);
}

static ze_command_list_handle_t new_regular_list(uint32_t group)
{
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = group};
    ze_command_list_handle_t list = NULL;
    DRIVER_OK(zeCommandListCreate, rig.context, zcb_level_zero_device_id(rig.device), &desc, &list);
    defer(destroy_list, list);
    return list;
}

/* The runner follows each kernel with a barrier, which would hide one that zcbuf left out. */
static void append_bare_copy(ze_command_list_handle_t list, zcb_buffer *from, zcb_buffer *to)
{
    DRIVER_OK(zeCommandListAppendMemoryCopy, list, zcb_level_zero_address(to),
              zcb_level_zero_address(from), SMALL, NULL, 0, NULL);
}

static ze_command_list_handle_t recorded_copy(uint32_t group, zcb_buffer *from, zcb_buffer *to)
{
    ze_command_list_handle_t list = new_regular_list(group);
    append_bare_copy(list, from, to);
    DRIVER_OK(zeCommandListClose, list);
    return list;
}

static void execute_copy(ze_command_queue_handle_t queue, uint32_t group,
                         ze_command_list_handle_t list, zcb_buffer *from, zcb_buffer *to)
{
    zcb_use uses[] = {ZCB_USE(from, ZCB_READ), ZCB_USE(to, ZCB_OVERWRITE)};
    OK(zcb_level_zero_queue_begin(queue, group, uses, 2));
    CHECK(uses[1].address == (uintptr_t)zcb_level_zero_address(to));
    DRIVER_OK(zeCommandQueueExecuteCommandLists, queue, 1, &list, NULL);
    OK(zcb_level_zero_queue_end(queue, group, uses, 2));
    memcpy(model_of(to), model_of(from), SMALL);
}

TEST_EACH_ON("level_zero", a_bracket_orders_commands_on_a_list_that_has_no_order)
{
    zcb_use uses[] = {ZCB_USE(ALLOC(.size = SMALL, .flow = ZCB_TO_GPU), ZCB_READ),
                      ZCB_USE(ALLOC(.size = SMALL, .flow = ZCB_TO_CPU), ZCB_OVERWRITE)};
    for (int frame = 0; frame < FRAMES; frame++) {
        ON_CPU(uses[0].buffer, ZCB_OVERWRITE);
        OK(zcb_level_zero_begin(rig.queue, uses, 2));
        append_bare_copy(rig.queue, uses[0].buffer, uses[1].buffer);
        OK(zcb_level_zero_end(rig.queue, uses, 2));
        memcpy(model_of(uses[1].buffer), model_of(uses[0].buffer), SMALL);
        ON_CPU(uses[1].buffer, ZCB_READ);
    }
}

TEST_EACH_ON("level_zero", recorded_lists_are_bracketed_at_each_execution_in_any_queue_group)
{
    zcb_buffer *input = ALLOC(.size = SMALL, .flow = ZCB_TO_GPU);
    zcb_buffer *between = ALLOC(.size = SMALL);
    zcb_buffer *output = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU);
    ze_command_list_handle_t lists[] = {recorded_copy(0, input, between),
                                        recorded_copy(1, between, output)};
    ze_command_queue_handle_t queues[] = {new_queue(0), new_queue(1)};
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        execute_copy(queues[0], 0, lists[0], input, between);
        ON_GPU(between, ZCB_WRITE);
        execute_copy(queues[1], 1, lists[1], between, output);
        ON_CPU(output, ZCB_READ);
    }
}

TEST_EACH_ON("level_zero", a_list_that_is_never_executed_changes_nothing)
{
    zcb_use uses[] = {ZCB_USE(FILLED(.size = SMALL), ZCB_READ),
                      ZCB_USE(FILLED(.size = SMALL, .flow = ZCB_TO_CPU), ZCB_OVERWRITE)};
    recorded_copy(ordinal(), uses[0].buffer, uses[1].buffer);
    OK(zcb_level_zero_queue_begin(new_queue(ordinal()), ordinal(), uses, 2));
    OK(zcb_gpu_cancel(uses, 2));
    ON_GPU(uses[0].buffer, ZCB_READ);
    ON_CPU(uses[1].buffer, ZCB_READ);
}

TEST_EACH_ON("level_zero", a_release_after_a_queue_waits_for_its_work)
{
    zcb_buffer *temporary = ALLOC(.size = SMALL, .flow = ZCB_GPU_ONLY);
    ze_event_handle_t gate = lasting_event();
    ze_command_list_handle_t list = new_regular_list(ordinal());
    ze_command_queue_handle_t queue = new_queue(ordinal());
    DRIVER_OK(zeCommandListAppendBarrier, list, NULL, 1, &gate);
    append_bare_copy(list, temporary, temporary);
    DRIVER_OK(zeCommandListClose, list);
    DRIVER_OK(zeCommandQueueExecuteCommandLists, queue, 1, &list, NULL);
    disown(temporary);
    OK(zcb_level_zero_queue_release_after(queue, ordinal(), temporary));
    zcb_status while_held = zcb_collect(rig.device, MILLISECOND);
    DRIVER_OK(zeEventHostSignal, gate);
    CHECK(while_held == ZCB_TIMEOUT);
}

TEST_EACH_ON("level_zero", an_event_may_be_reset_once_a_cpu_access_has_waited_for_it)
{
    zcb_use uses[] = {ZCB_USE(FILLED(.size = SMALL), ZCB_READ),
                      ZCB_USE(ALLOC(.size = SMALL), ZCB_OVERWRITE)};
    ze_event_handle_t event = lasting_event();
    for (int frame = 0; frame < FRAMES; frame++) {
        OK(gpu_begin(rig.queue, uses, 2));
        gpu_transfer(rig.queue, &uses[0], &uses[1]);
        DRIVER_OK(zeCommandListAppendBarrier, rig.queue, event, 0, NULL);
        OK(zcb_level_zero_end_at(event, uses, 2));
        /* This list has yet to pass its wait when the event is reset. */
        ON_QUEUE(rig.other_queue, uses[0].buffer, ZCB_WRITE);
        ON_CPU(uses[1].buffer, ZCB_READ);
        DRIVER_OK(zeEventHostReset, event);
    }
}

TEST_EACH_ON("level_zero", steady_frames_make_no_event_or_list)
{
    zcb_device *device = another_device(NULL);
    zcb_buffer *input = alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_TO_GPU));
    zcb_buffer *output = alloc_on(device, ZCB_DESC(.size = SMALL, .flow = ZCB_TO_CPU));
    ze_command_list_handle_t list = recorded_copy(ordinal(), input, output);
    ze_command_queue_handle_t queue = new_queue(ordinal());
    zcb_use use = ZCB_USE(input, ZCB_WRITE);
    ze_event_handle_t event = lasting_event();
    size_t made = 0;
    for (int frame = 0; frame < 40; frame++) {
        made = frame == 20 ? STAND_IN(standin_level_zero_objects_made)() : made;
        ON_CPU(input, ZCB_OVERWRITE);
        OK(gpu_begin(rig.queue, &use, 1));
        gpu_work(rig.queue, &use);
        DRIVER_OK(zeCommandListAppendBarrier, rig.queue, event, 0, NULL);
        OK(zcb_level_zero_end_at(event, &use, 1));
        execute_copy(queue, ordinal(), list, input, output);
        ON_CPU(output, ZCB_READ);
        DRIVER_OK(zeEventHostReset, event);
    }
    assert_int_equal(STAND_IN(standin_level_zero_objects_made)(), made);
}

TEST_ONCE_ON("level_zero", with_no_event_to_be_had_an_end_waits_for_the_queue)
{
    zcb_device *device = another_device(NULL);
    zcb_desc *desc = ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_COPY);
    zcb_buffer *input = filled(alloc_on(device, desc));
    zcb_buffer *output = alloc_on(device, desc);
    ze_command_list_handle_t list = recorded_copy(ordinal(), input, output);
    ze_command_queue_handle_t queue = new_queue(ordinal());
    zcb_use uses[] = {ZCB_USE(input, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE)};
    OK(zcb_level_zero_queue_begin(queue, ordinal(), uses, 2));
    DRIVER_OK(zeCommandQueueExecuteCommandLists, queue, 1, &list, NULL);
    rig.native->fail_next("zeEventCreate", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    OK(zcb_level_zero_queue_end(queue, ordinal(), uses, 2));
    DRIVER_OK(zeCommandListReset, list); /* which is refused while it runs */
    memcpy(model_of(output), model_of(input), SMALL);
    ON_CPU(output, ZCB_READ);
}

TEST_ONCE_ON("level_zero", bad_handles_and_ordinals_are_named)
{
    zcb_device *device = NULL;
    ze_driver_handle_t driver = zcb_level_zero_driver(rig.device);
    ze_device_handle_t id = zcb_level_zero_device_id(rig.device);
    REFUSED(ZCB_ERR_INVALID, "driver", zcb_level_zero_adopt(NULL, rig.context, id, NULL, &device));
    REFUSED(ZCB_ERR_INVALID, "context", zcb_level_zero_adopt(driver, NULL, id, NULL, &device));
    REFUSED(ZCB_ERR_INVALID, "id", zcb_level_zero_adopt(driver, rig.context, NULL, NULL, &device));
    CHECK(!zcb_level_zero_context(NULL) && !zcb_level_zero_address(NULL));

    zcb_use use = ZCB_USE(FILLED(.size = SMALL), ZCB_READ);
    ze_command_queue_handle_t queue = new_queue(ordinal());
    REFUSED(ZCB_ERR_INVALID, "list", zcb_level_zero_begin(NULL, &use, 1));
    REFUSED(ZCB_ERR_INVALID, "queue", zcb_level_zero_queue_begin(NULL, ordinal(), &use, 1));
    REFUSED(ZCB_ERR_INVALID, "ordinal", zcb_level_zero_queue_begin(queue, 2, &use, 1));
    if (!runtime_is("-old"))
        REFUSED(ZCB_ERR_INVALID, "not immediate",
                zcb_level_zero_begin(new_regular_list(ordinal()), &use, 1));
    OK(zcb_level_zero_queue_begin(queue, ordinal(), &use, 1));
    REFUSED(ZCB_ERR_INVALID, "event", zcb_level_zero_end_at(NULL, &use, 1));
    REFUSED(ZCB_ERR_INVALID, "another queue", zcb_level_zero_end(rig.queue, &use, 1));
    OK(zcb_level_zero_queue_end(queue, ordinal(), &use, 1));
}
