/* Kernels and the CPU see each other's writes, with no map, however the program orders them. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/arm_import/fixture.h"

typedef struct sighting {
    const cl_uint *words;
    cl_uint base;
    bool was_right;
    sem_t made;
} sighting;

static void look(sighting *sight)
{
    sight->was_right = holds(sight->words, WORDS, sight->base);
    sem_post(&sight->made);
}

static void look_at_event(cl_event event, cl_int status, void *sight)
{
    (void)event, (void)status;
    look(sight);
}

static void look_at_end(cl_mem buffer, void *sight)
{
    (void)buffer;
    look(sight);
}

static cl_int event_fact(cl_event event, cl_event_info name)
{
    cl_int fact;
    SUCCEEDS(cl.clGetEventInfo(event, name, sizeof fact, &fact, NULL));
    return fact;
}

static cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue made = cl.clCreateCommandQueue(context, device, properties, NULL);
    if (!made)
        skip();
    return made;
}

TEST(every_way_to_wait_sees_the_result)
{
    frame in = new_frame(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
    frame out = new_frame(CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
    sighting sight = {.words = out.words};
    sem_init(&sight.made, 0, 0);
    for (cl_uint round = 0; round < 4 * ROUNDS; round++) {
        fill(in.words, WORDS, round * 7);
        sight.base = round * 7 + 1;
        cl_event event = add_one(queue, in.buffer, out.buffer, WORDS, NULL);
        if (round % 4 == 0)
            SUCCEEDS(cl.clSetEventCallback(event, CL_COMPLETE, look_at_event, &sight));
        SUCCEEDS(round % 4 == 1   ? cl.clFinish(queue)
                 : round % 4 == 2 ? cl.clWaitForEvents(1, &event)
                                  : cl.clFlush(queue));
        while (round % 4 == 3 && event_fact(event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
            sched_yield();
        if (round % 4)
            look(&sight);
        sem_wait(&sight.made);
        assert_true(sight.was_right);
        wait_and_release(event);
    }
    free_frame(in);
    free_frame(out);
}

/* Each kernel goes to the next queue, and waits for the one before if `by_events`. */
static void run_chains(cl_command_queue *queues, size_t count, bool by_events)
{
    frame memory = new_frame(0);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(memory.words, WORDS, round * 100);
        cl_event last = NULL;
        for (size_t i = 0; i < 6; i++) {
            cl_event next = add_one(queues[i % count], memory.buffer, memory.buffer, WORDS,
                                    by_events ? last : NULL);
            if (count > 1)
                SUCCEEDS(cl.clFlush(queues[i % count]));
            if (last)
                SUCCEEDS(cl.clReleaseEvent(last));
            last = next;
        }
        wait_and_release(last);
        assert_true(holds(memory.words, WORDS, round * 100 + 6));
    }
    free_frame(memory);
}

TEST(chained_kernels_keep_each_others_writes)
{
    run_chains(&queue, 1, false);
}

TEST(chains_cross_queues)
{
    cl_command_queue queues[] = {queue, new_queue(0)};
    run_chains(queues, 2, true);
    SUCCEEDS(cl.clReleaseCommandQueue(queues[1]));
}

TEST(chains_run_out_of_order)
{
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    run_chains(&loose, 1, true);
    SUCCEEDS(cl.clReleaseCommandQueue(loose));
}

/* The held kernel was queued first, yet has to see what the other and then the CPU wrote. */
static void overtake(cl_command_queue held_on, cl_command_queue other)
{
    frame memory = new_frame(0);
    cl_event go = cl.clCreateUserEvent(context, NULL);
    cl_event held = add_one(held_on, memory.buffer, memory.buffer, WORDS, go);
    fill(memory.words, WORDS, 10);
    wait_and_release(add_one(other, memory.buffer, memory.buffer, WORDS, NULL));
    assert_true(holds(memory.words, WORDS, 11));
    fill(memory.words, WORDS, 20);
    SUCCEEDS(cl.clSetUserEventStatus(go, CL_COMPLETE));
    wait_and_release(held);
    assert_true(holds(memory.words, WORDS, 21));
    SUCCEEDS(cl.clReleaseEvent(go));
    free_frame(memory);
}

TEST(a_user_event_holds_back_only_its_own_kernel)
{
    cl_command_queue second = new_queue(0);
    overtake(second, queue);
    SUCCEEDS(cl.clReleaseCommandQueue(second));
}

TEST(an_out_of_order_queue_stays_so)
{
    if (imports_are("native"))
        skip(); /* it takes the memory when the queue is flushed */
    if (imports_are("mirrored")) {
        skip_on("pocl"); /* its markers wait for all that was queued before them */
        skip_on("pocl-remote");
        skip_on("nvidia-opencl"); /* not known to let commands overtake */
    }
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    overtake(loose, loose);
    SUCCEEDS(cl.clReleaseCommandQueue(loose));
}

TEST(a_reader_leaves_the_cpus_writes_alone)
{
    if (imports_are("native"))
        skip(); /* it loses writes that are made while a kernel runs */
    frame in = new_frame(CL_MEM_READ_WRITE);
    frame out = new_frame(CL_MEM_READ_WRITE);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(in.words, WORDS / 2, round);
        cl_event event = add_one(queue, in.buffer, out.buffer, WORDS / 2, NULL);
        SUCCEEDS(cl.clFlush(queue));
        volatile cl_uint *count = &in.words[WORDS - 1];
        cl_uint expected = *count;
        do {
            assert_int_equal((*count)++, expected++);
        } while (event_fact(event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);
        wait_and_release(event);
        assert_int_equal(*count, expected);
        assert_true(holds(out.words, WORDS / 2, round + 1));
    }
    free_frame(in);
    free_frame(out);
}

TEST(read_only_pages_of_a_file_follow_their_writer)
{
    int file = memfd_create("frame", MFD_CLOEXEC);
    SUCCEEDS(ftruncate(file, BYTES));
    cl_uint *writer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    frame in = {.words = mmap(NULL, BYTES, PROT_READ, MAP_SHARED, file, 0)};
    close(file);
    in.buffer = import(context, CL_MEM_READ_ONLY, NULL, in.words, BYTES, NULL);
    frame out = new_frame(0);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(writer, WORDS, round);
        wait_and_release(add_one(queue, in.buffer, out.buffer, WORDS, NULL));
        assert_true(holds(out.words, WORDS, round + 1));
    }
    free_frame(in);
    free_frame(out);
    munmap(writer, BYTES);
}

TEST(sub_buffers_outlive_their_import)
{
    skip_on("pocl-remote"); /* its kernels lose the offset of any sub-buffer */
    frame memory = new_frame(0);
    cl_mem halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] =
            cl.clCreateSubBuffer(memory.buffer, CL_MEM_HOST_NO_ACCESS, CL_BUFFER_CREATE_TYPE_REGION,
                                 &(cl_buffer_region){i * BYTES / 2, BYTES / 2}, NULL);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(memory.words, WORDS, round * 10);
        if (round == 0) {
            wait_and_release(add_one(queue, memory.buffer, memory.buffer, WORDS, NULL));
            SUCCEEDS(cl.clReleaseMemObject(memory.buffer));
        }
        cl_uint base = round * 10 + (round == 0);
        wait_and_release(add_one(queue, halves[0], halves[1], WORDS / 2, NULL));
        assert_true(holds(memory.words, WORDS / 2, base));
        assert_true(holds(memory.words + WORDS / 2, WORDS / 2, base + 1));
    }
    SUCCEEDS(cl.clReleaseMemObject(halves[0]));
    free_frame((frame){memory.words, halves[1]});
}

TEST(an_image_shows_its_import)
{
    skip_on("pocl-remote"); /* its images do not show any buffer */
#ifdef __SANITIZE_ADDRESS__
    skip_on("pocl"); /* it leaks a few bytes with any image of a buffer */
#endif
    cl_bool has_images = CL_FALSE;
    cl.clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
    if (!has_images)
        skip();
    frame in = new_frame(0);
    frame out = new_frame(0);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = WORDS};
    shape.buffer = in.buffer;
    cl_mem image = cl.clCreateImage(
        context, CL_MEM_READ_ONLY, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, &shape, NULL, NULL);
    cl_kernel kernel = new_named_kernel("add_one_to_image");
    SUCCEEDS(cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    SUCCEEDS(cl.clSetKernelArg(kernel, 1, sizeof(cl_mem), &out.buffer));
    for (cl_uint round = 0; round < ROUNDS; round++) {
        fill(in.words, WORDS, round);
        SUCCEEDS(cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){WORDS}, NULL, 0, NULL,
                                           NULL));
        SUCCEEDS(cl.clFinish(queue));
        assert_true(holds(out.words, WORDS, round + 1));
    }
    SUCCEEDS(cl.clReleaseKernel(kernel));
    SUCCEEDS(cl.clReleaseMemObject(image));
    free_frame(in);
    free_frame(out);
}

TEST(the_destructor_comes_after_the_last_bytes)
{
    frame memory = new_frame(0);
    sighting sight = {.words = memory.words, .base = 6};
    sem_init(&sight.made, 0, 0);
    fill(memory.words, WORDS, 5);
    SUCCEEDS(cl.clSetMemObjectDestructorCallback(memory.buffer, look_at_end, &sight));
    cl_event event = add_one(queue, memory.buffer, memory.buffer, WORDS, NULL);
    SUCCEEDS(cl.clReleaseMemObject(memory.buffer));
    wait_and_release(event);
    SUCCEEDS(cl.clFinish(queue));
    sem_wait(&sight.made);
    assert_true(sight.was_right);
    munmap(memory.words, BYTES);
}

TEST(the_event_is_a_kernels_and_a_bad_launch_does_no_harm)
{
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    frame memory = new_frame(0);
    fill(memory.words, WORDS, 0);
    cl_kernel kernel = new_kernel(memory.buffer, memory.buffer);
    assert_int_equal(
        cl.clEnqueueNDRangeKernel(timed, kernel, 9, NULL, (size_t[9]){1}, NULL, 0, NULL, NULL),
        CL_INVALID_WORK_DIMENSION);
    SUCCEEDS(cl.clReleaseKernel(kernel));
    cl_event event = add_one(timed, memory.buffer, memory.buffer, WORDS, NULL);
    SUCCEEDS(cl.clRetainEvent(event));
    wait_and_release(event);
    assert_true(holds(memory.words, WORDS, 1));
    assert_int_equal(event_fact(event, CL_EVENT_COMMAND_TYPE), CL_COMMAND_NDRANGE_KERNEL);
    SUCCEEDS(cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                        &(cl_ulong){0}, NULL));
    SUCCEEDS(cl.clReleaseEvent(event));
    SUCCEEDS(cl.clReleaseCommandQueue(timed));
    free_frame(memory);
}

static void *import_every_frame(void *right_frames)
{
    cl_command_queue own = new_queue(0);
    for (cl_uint round = 0; round < ROUNDS; round++) {
        frame memory = new_frame(0);
        fill(memory.words, WORDS, round);
        wait_and_release(add_one(own, memory.buffer, memory.buffer, WORDS, NULL));
        *(int *)right_frames += holds(memory.words, WORDS, round + 1);
        free_frame(memory);
    }
    cl.clReleaseCommandQueue(own);
    return NULL;
}

TEST(threads_import_at_once)
{
    pthread_t threads[3];
    int right_frames[COUNT(threads)] = {0};
    for (size_t i = 0; i < COUNT(threads); i++)
        SUCCEEDS(pthread_create(&threads[i], NULL, import_every_frame, &right_frames[i]));
    for (size_t i = 0; i < COUNT(threads); i++)
        SUCCEEDS(pthread_join(threads[i], NULL));
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(right_frames[i], ROUNDS);
}

int test_data(void)
{
    const struct CMUnitTest data[] = {
        cmocka_unit_test(every_way_to_wait_sees_the_result),
        cmocka_unit_test(chained_kernels_keep_each_others_writes),
        cmocka_unit_test(chains_cross_queues),
        cmocka_unit_test(chains_run_out_of_order),
        cmocka_unit_test(a_user_event_holds_back_only_its_own_kernel),
        cmocka_unit_test(an_out_of_order_queue_stays_so),
        cmocka_unit_test(a_reader_leaves_the_cpus_writes_alone),
        cmocka_unit_test(read_only_pages_of_a_file_follow_their_writer),
        cmocka_unit_test(sub_buffers_outlive_their_import),
        cmocka_unit_test(an_image_shows_its_import),
        cmocka_unit_test(the_destructor_comes_after_the_last_bytes),
        cmocka_unit_test(the_event_is_a_kernels_and_a_bad_launch_does_no_harm),
        cmocka_unit_test(threads_import_at_once),
    };
    return cmocka_run_group_tests(data, NULL, NULL);
}
