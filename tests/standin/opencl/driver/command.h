/* Queues, events and the commands between them. */
#ifndef STANDIN_COMMAND_H
#define STANDIN_COMMAND_H

#include "driver.h"

#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* NOLINTBEGIN(bugprone-reserved-identifier): Khronos chose the tags. */
struct _cl_command_queue {
    struct object object;
    cl_command_queue_properties properties;
    cl_queue_properties property_list[3];
    size_t property_count;
    TAILQ_HEAD(command_list, command) commands; /* unfinished ones, oldest first */
    bool busy;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    cl_int status;
    cl_ulong reached_at[CL_QUEUED + 1]; /* by status */
};
/* NOLINTEND(bugprone-reserved-identifier) */

enum access {
    MAPS,
    READS, /* all that is known of a kernel before it has run */
    WRITES,
};

struct use {
    cl_mem buffer;
    enum access access;
};

/* Where a command goes, as every clEnqueue call gives it. */
struct order {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    bool blocking;
};

/* What a command does. command_enqueue copies the uses and the payload. */
struct work {
    cl_command_type type;
    const char *name; /* for reports; lives as long as the command */
    bool is_proof;    /* may run on a mapped buffer */
    const struct use *uses;
    size_t use_count;
    void *payload;
    size_t payload_size;
    cl_int (*run)(const struct work *work);
    void (*clean_up)(const struct work *work); /* whether or not it ran */
};

struct command {
    TAILQ_ENTRY(command) link;
    struct work work;
    cl_event event;
    cl_event *waits;
    size_t wait_count;
};

/* command.c */
struct order order_of(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                      cl_event *event);
cl_int order_check(struct order order);
cl_int order_check_buffer(struct order order, cl_mem buffer);

/* The order must have been checked. Fails only if it blocks and the command fails. */
cl_int command_enqueue(struct order order, struct work work);
void command_finish(struct command *command, cl_int status);

/* scheduler.c */
void scheduler_flush(cl_command_queue queue);
void scheduler_note_progress(void);

/* Flushes the event's queue and waits. CL_SUCCESS if the event completed without an error. */
cl_int scheduler_wait(cl_event event);

/* event.c */
cl_event event_new(cl_context context, cl_command_queue queue, cl_command_type type);
void event_advance(cl_event event, cl_int status);

#endif
