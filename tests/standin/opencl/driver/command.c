/* A command's life, from the events that it must wait for to its end. */
#include "memory.h"

struct order order_of(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                      cl_event *event)
{
    return (struct order){queue, wait_count, wait_list, event, false};
}

cl_int order_check(struct order order)
{
    TRY(object_check(order.queue, QUEUE));
    if (!order.wait_count != !order.wait_list)
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < order.wait_count; i++) {
        if (object_check(order.wait_list[i], EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (order.wait_list[i]->object.context != order.queue->object.context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int order_check_buffer(struct order order, cl_mem buffer)
{
    TRY(order_check(order));
    TRY(object_check(buffer, BUFFER));
    if (buffer->object.context != order.queue->object.context)
        return CL_INVALID_CONTEXT;
    bool for_kernels_only = is_arm_import(buffer) && model->import == IMPORT_1_0;
    return for_kernels_only ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static void add_wait(struct command *command, cl_event event)
{
    command->waits = reallocarray(command->waits, command->wait_count + 1, sizeof(cl_event));
    if (!command->waits)
        fatal("out of memory");
    command->waits[command->wait_count++] = event;
    object_hold(event);
}

static void add_waits(struct command *command, struct order order)
{
    for (cl_uint i = 0; i < order.wait_count; i++)
        add_wait(command, order.wait_list[i]);

    bool in_order = !(order.queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_type type = command->work.type;
    bool after_all = !order.wait_count && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
    for (struct command *earlier = TAILQ_LAST(&order.queue->commands, command_list); earlier;
         earlier = TAILQ_PREV(earlier, command_list, link)) {
        if (in_order || after_all || earlier->work.type == CL_COMMAND_BARRIER)
            add_wait(command, earlier->event);
        if (in_order)
            break;
    }
}

cl_int command_enqueue(struct order order, struct work work)
{
    struct command *command = allocate(sizeof *command);
    command->work = work;
    command->work.uses = duplicate(work.uses, work.use_count * sizeof *work.uses);
    command->work.payload = duplicate(work.payload, work.payload_size);
    for (size_t i = 0; i < work.use_count; i++) {
        object_hold(work.uses[i].buffer);
        storage_command_enqueued(work.uses[i].buffer->storage);
    }
    add_waits(command, order);

    cl_event event = event_new(order.queue->object.context, order.queue, work.type);
    object_hold(event);
    command->event = event;
    TAILQ_INSERT_TAIL(&order.queue->commands, command, link);

    cl_int error = order.blocking ? scheduler_wait(event) : CL_SUCCESS;
    if (order.event && !error)
        *order.event = event;
    else
        object_release(event, EVENT);
    return error;
}

void command_finish(struct command *command, cl_int status)
{
    const struct work *work = &command->work;
    for (size_t i = 0; i < work->use_count; i++)
        storage_command_finished(work, work->uses[i]);
    if (work->clean_up)
        work->clean_up(work);

    TAILQ_REMOVE(&command->event->queue->commands, command, link);
    event_advance(command->event, status);

    for (size_t i = 0; i < work->use_count; i++)
        object_drop(work->uses[i].buffer);
    for (size_t i = 0; i < command->wait_count; i++)
        object_drop(command->waits[i]);
    object_drop(command->event);
    free((void *)work->uses);
    free(work->payload);
    free(command->waits);
    free(command);
}
