#include "tools/trace/opencl/command.h"

#include "tools/trace/opencl/timing.h"
#include "tools/trace/opencl/waits.h"
#include "util/numbers.h"

static bool has_flag(const ocl_command *command, unsigned flag)
{
    return command->call.kind.flags & flag;
}

void ocl_begin(ocl_command *command, const char *function, cl_command_queue queue)
{
    *command = (ocl_command){
        .call = {.function = function, .origin = trace_here(), .kind.api = TRACE_OPENCL},
        .handle = queue,
    };
    ocl_find_queue(queue, &command->queue);
    command->call.begin_ns = trace_now();
}

/* Without profiling, the way to tell the wait from the copy is to do the wait first. That is safe
 * where the call would wait for the same work, and the work cannot be waiting for the program. */
static void wait_for_earlier_work(ocl_command *command, cl_uint wait_count, const cl_event *waits)
{
    if (!command->queue.is_in_order || ocl_has_user_events())
        return;
    intercept_next.clFinish(command->handle);
    if (wait_count && waits)
        intercept_next.clWaitForEvents(wait_count, waits);
    command->earlier_work_ended_ns = trace_now();
}

void ocl_begin_transfer(ocl_command *command, const char *function, cl_command_queue queue,
                        cl_bool blocking, OCL_EVENTS)
{
    ocl_begin(command, function, queue);
    command->call.kind.flags = blocking ? TRACE_BLOCKING : 0;
    command->event = event || !command->queue.is_profiled ? event : &command->own_event;
    if (blocking && !command->queue.is_profiled)
        wait_for_earlier_work(command, wait_count, waits);
}

static ocl_device ask_for_device(cl_command_queue queue)
{
    cl_device_id id = NULL;
    intercept_next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL);
    return ocl_device_of(id);
}

bool ocl_returned(ocl_command *command, cl_int code)
{
    command->call.end_ns = trace_now();
    if (code != CL_SUCCESS)
        command->call.kind.flags |= TRACE_FAILED;
    else if (command->handle && command->queue.device.number == TRACE_NO_DEVICE)
        command->queue.device = ask_for_device(command->handle);
    command->call.kind.device = command->queue.device.number;

    if (code == CL_SUCCESS && has_flag(command, TRACE_BLOCKING)) {
        command->call.kind.flags |= ocl_submit(command->handle);
        ocl_wait_ended();
        command->earlier_copies_ns = ocl_collect_times_since(command->call.begin_ns);
    }
    return code == CL_SUCCESS;
}

void ocl_involve(ocl_command *command, const ocl_memory *memory)
{
    command->storage[command->storage[0] != NULL] = memory->storage.identity;
    if (memory->storage.kind.memory == TRACE_ARM_IMPORT &&
        command->queue.device.bans_calls_on_imports)
        command->call.kind.flags |= TRACE_FORBIDDEN;
}

static void set_wait(ocl_command *command, uint64_t delay_ns)
{
    command->call.wait_ns = delay_ns - zcb_min(delay_ns, command->earlier_copies_ns);
}

static void record_finished(ocl_command *command, ocl_times times)
{
    trace_call *call = &command->call;
    uint64_t call_ns = call->end_ns - call->begin_ns;
    uint64_t run_ns = zcb_min(times.run_ns, call_ns);
    call->copy_ns = call->bytes ? run_ns : 0;
    uint64_t delay_ns = zcb_min(times.delay_ns, call_ns - run_ns);
    set_wait(command, delay_ns);
    trace_slot slot = trace_record(call);
    uint64_t start = call->begin_ns + delay_ns;
    if (call->copy_ns)
        trace_device_span(slot, call->bytes, start, start + run_ns);
}

static void record_unfinished(ocl_command *command)
{
    ocl_unfinished unfinished = {
        .event = *command->event,
        .queue = command->handle,
        .storage = {command->storage[0], command->storage[1]},
        .slot = trace_record(&command->call),
        .bytes = command->call.bytes,
        .called_ns = command->call.begin_ns,
    };
    if (!command->own_event)
        intercept_next.clRetainEvent(unfinished.event);
    command->own_event = NULL;
    ocl_time_later(&unfinished);
}

static void record_timed(ocl_command *command)
{
    const trace_call *call = &command->call;
    ocl_times times = {0};
    if (command->earlier_work_ended_ns) {
        times.delay_ns = command->earlier_work_ended_ns - call->begin_ns;
        times.run_ns = call->end_ns - command->earlier_work_ended_ns;
    } else if (!command->queue.is_profiled) {
        trace_remark("Some OpenCL transfers are counted but not timed, because the tracer could "
                     "not turn profiling on for their queue. To time them, create the queue with "
                     "CL_QUEUE_PROFILING_ENABLE.");
    } else if (!has_flag(command, TRACE_BLOCKING)) {
        record_unfinished(command);
        return;
    } else {
        ocl_read_times(*command->event, &times);
    }
    record_finished(command, times);
}

static bool moves_bytes(trace_action action)
{
    return action <= TRACE_MIGRATE_TO_HOST;
}

void ocl_end(ocl_command *command, trace_action action, size_t bytes)
{
    trace_call *call = &command->call;
    bool failed = has_flag(command, TRACE_FAILED);
    call->kind.action = (uint8_t)action;
    call->bytes = failed ? 0 : bytes;
    if (action == TRACE_WAIT)
        set_wait(command, call->end_ns - call->begin_ns);

    if (!failed && moves_bytes(action) && (bytes || has_flag(command, TRACE_BLOCKING)))
        record_timed(command);
    else
        trace_record(call);
    if (command->own_event)
        intercept_next.clReleaseEvent(command->own_event);
}

/* Memory that both sides can use is the host's end of a copy with the device's own memory, and the
 * device's end of a copy with the host's. */
static int nearness_to_device(trace_memory memory)
{
    return memory == TRACE_DEVICE_MEMORY ? 2 : memory == TRACE_MANAGED;
}

void ocl_end_copy(ocl_command *command, trace_memory from, trace_memory to, size_t bytes)
{
    int source = nearness_to_device(from);
    int target = nearness_to_device(to);
    if (source == target) {
        command->call.kind.memory = source ? TRACE_DEVICE_MEMORY : TRACE_NO_MEMORY;
        ocl_end(command, source ? TRACE_COPY_ON_DEVICE : TRACE_COPY_ON_HOST, bytes);
    } else {
        command->call.kind.memory = (uint8_t)(source < target ? from : to);
        ocl_end(command, source < target ? TRACE_COPY_TO_DEVICE : TRACE_COPY_TO_HOST, bytes);
    }
}

static void describe_storage(trace_kind *kind, trace_kind storage)
{
    kind->memory = storage.memory;
    kind->address_alignment = storage.address_alignment;
    kind->size_alignment = storage.size_alignment;
}

void ocl_end_hand_over(ocl_command *command, trace_action action, trace_kind storage, size_t bytes)
{
    describe_storage(&command->call.kind, storage);
    if (storage.memory != TRACE_NO_MEMORY)
        ocl_end(command, action, bytes);
    else if (has_flag(command, TRACE_BLOCKING))
        ocl_end(command, TRACE_WAIT, 0);
    else if (command->own_event)
        intercept_next.clReleaseEvent(command->own_event);
}

void ocl_also_hand_over(const ocl_command *command, trace_action action, trace_kind storage,
                        size_t bytes)
{
    if (bytes == 0 || storage.memory == TRACE_NO_MEMORY)
        return;
    trace_call call = {
        .function = command->call.function,
        .origin = command->call.origin,
        .kind = {.api = TRACE_OPENCL,
                 .action = (uint8_t)action,
                 .flags = command->call.kind.flags & TRACE_ESTIMATED,
                 .device = command->call.kind.device},
        .bytes = bytes,
        .begin_ns = command->call.end_ns,
        .end_ns = command->call.end_ns,
    };
    describe_storage(&call.kind, storage);
    trace_record(&call);
}
