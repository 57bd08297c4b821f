/* When commands run, and when they take effect. */
#include "rig.h"

#include <stdatomic.h>

static cl_int status_of(cl_event event)
{
    cl_int status = 0;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static cl_mem zeroed_buffer(void)
{
    return new_buffer(CL_MEM_COPY_HOST_PTR, SMALL, new_pages(SMALL));
}

static cl_command_queue new_queue(cl_command_queue_properties properties)
{
    return clCreateCommandQueue(rig.context, rig.device, properties, NULL);
}

static void nothing_starts_before_a_flush(void **state)
{
    (void)state;
    cl_mem buffer = zeroed_buffer();
    cl_command_queue other = new_queue(0);
    cl_event done = NULL;
    launch_on(other, rig.copy_plus_one, buffer, buffer, NULL, &done);
    assert_int_equal(first_device_byte(buffer), 0);
    assert_int_equal(status_of(done), CL_QUEUED);
    OK(clFlush(other));
    while (status_of(done) > CL_COMPLETE)
        continue;
    assert_int_equal(first_device_byte(buffer), 1);
    OK(clReleaseEvent(done));
    OK(clReleaseCommandQueue(other));
}

static void waiting_on_an_unflushed_queue_is_reported(void **state)
{
    (void)state;
    cl_command_queue other = new_queue(0);
    cl_event mark = NULL;
    OK(clEnqueueMarker(other, &mark));
    OK(clEnqueueBarrierWithWaitList(rig.queue, 1, &mark, NULL));
    OK(clFinish(rig.queue));
    expect_violation("never flushed");
    OK(clReleaseEvent(mark));
    OK(clReleaseCommandQueue(other));
}

static void transfers_and_maps_act_when_they_run(void **state)
{
    (void)state;
    cl_mem buffer = zeroed_buffer();
    unsigned char byte = 1;
    OK(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, 0, 1, &byte, 0, NULL, NULL));
    unsigned char *bytes =
        clEnqueueMapBuffer(rig.queue, buffer, CL_FALSE, CL_MAP_READ, 0, 1, 0, NULL, NULL, NULL);
    assert_int_equal(bytes[0], 0);
    byte = 2;
    OK(clFinish(rig.queue));
    assert_int_equal(bytes[0], 2);
    unmap(buffer, bytes);
}

static void rectangles_keep_to_their_rows(void **state)
{
    (void)state;
    cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, 12, (char[]){"............"});
    const size_t zero[3] = {0};
    const size_t region[3] = {2, 2, 1};
    OK(clEnqueueWriteBufferRect(rig.queue, buffer, CL_FALSE, (size_t[3]){1, 1}, zero, region, 4, 0,
                                3, 0, "ab-cd", 0, NULL, NULL));
    char text[13] = {0};
    OK(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 12, text, 0, NULL, NULL));
    assert_string_equal(text, ".....ab..cd.");
    assert_int_equal(clEnqueueReadBufferRect(rig.queue, buffer, CL_TRUE, (size_t[3]){3, 1}, zero,
                                             region, 4, 0, 0, 0, text, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueCopyBuffer(rig.queue, buffer, buffer, 0, 2, 4, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
}

static void an_out_of_order_queue_reorders_up_to_a_barrier(void **state)
{
    (void)state;
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = zeroed_buffer();
    for (int barrier = 0; barrier <= 1; barrier++) {
        OK(clEnqueueFillBuffer(queue, buffer, "a", 1, 0, 1, 0, NULL, NULL));
        if (barrier)
            OK(clEnqueueBarrier(queue));
        OK(clEnqueueFillBuffer(queue, buffer, "b", 1, 0, 1, 0, NULL, NULL));
        OK(clFinish(queue));
        assert_int_equal(first_device_byte(buffer), barrier ? 'b' : 'a');
    }
    OK(clReleaseCommandQueue(queue));
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *slot)
{
    (void)event;
    atomic_store((atomic_int *)slot, status);
}

static void a_failure_reaches_the_commands_behind_it(void **state)
{
    (void)state;
    cl_mem buffer = zeroed_buffer();
    cl_event gate = clCreateUserEvent(rig.context, NULL);
    cl_event mark = NULL;
    atomic_int noted = CL_QUEUED;
    launch_on(rig.queue, rig.copy_plus_one, buffer, buffer, gate, NULL);
    OK(clEnqueueMarker(rig.queue, &mark));
    OK(clSetEventCallback(mark, CL_COMPLETE, note_status, &noted));
    OK(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &mark), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    while (atomic_load(&noted) == CL_QUEUED)
        continue;
    assert_true(atomic_load(&noted) < 0);
    assert_int_equal(first_device_byte(buffer), 0);
    OK(clReleaseEvent(mark));
    OK(clReleaseEvent(gate));
}

static void CL_CALLBACK note_destruction(cl_mem buffer, void *flag)
{
    (void)buffer;
    atomic_store((atomic_bool *)flag, true);
}

static void a_released_buffer_lives_until_its_commands_end(void **state)
{
    (void)state;
    cl_mem buffer = clCreateBuffer(rig.context, 0, SMALL, NULL, NULL);
    atomic_bool destroyed = false;
    OK(clSetMemObjectDestructorCallback(buffer, note_destruction, &destroyed));
    launch_on(rig.queue, rig.copy_plus_one, buffer, buffer, NULL, NULL);
    OK(clReleaseMemObject(buffer));
    assert_false(atomic_load(&destroyed));
    assert_int_equal(rig.count("live_buffers"), 1);
    OK(clFinish(rig.queue));
    assert_int_equal(rig.count("live_buffers"), 0);
    while (!atomic_load(&destroyed))
        continue;
}

const struct rule ordering_rules[] = {
    RULE(nothing_starts_before_a_flush, WORKING),
    RULE(waiting_on_an_unflushed_queue_is_reported, "shadow "),
    RULE(transfers_and_maps_act_when_they_run, WORKING),
    RULE(rectangles_keep_to_their_rows, WORKING),
    RULE(an_out_of_order_queue_reorders_up_to_a_barrier, WORKING),
    RULE(a_failure_reaches_the_commands_behind_it, WORKING),
    RULE(a_released_buffer_lives_until_its_commands_end, WORKING),
    {.models = NULL},
};
