/* Commands, and the engines that run them: one for each immediate list and command queue.
 *
 * Nothing runs until a thread waits for it or keeps polling it, and then only what must come first.
 * Commands that no barrier parts run last first, unless the engine is in-order. */
#ifndef STANDIN_LEVEL_ZERO_ENGINE_H
#define STANDIN_LEVEL_ZERO_ENGINE_H

#include "driver.h"
#include "kernel.h"

enum {
    MOST_OPERANDS = 4,
    MOST_WAITS = 4,
    ARGUMENT_BYTES = 64,
};

/* An event or a fence. */
typedef struct flag {
    object header;
    bool host_visible;
    bool flushes_for_host;
    bool set;
    bool hides_writes; /* it was set while results were still in the GPU's caches */
    unsigned polls;
    uint32_t index; /* in an event's pool */
    struct command *setter;
} flag;

typedef struct operand {
    rows area; /* at the program's address. A kernel's is the one byte that it points to. */
    bool written;
    size_t argument; /* a kernel's: the offset of the pointer in its arguments */
    block *memory;   /* once submitted; NULL for pageable memory */
} operand;

/* A launch if it has code, else a copy from operand 1 to operand 0 if it has those. */
typedef struct command {
    struct command *previous;
    struct command *next;
    struct engine *engine;
    object *list; /* that it was recorded into, if any */
    bool is_barrier;
    flag *waits[MOST_WAITS];
    uint32_t wait_count;
    flag *signal;

    operand operands[MOST_OPERANDS];
    size_t operand_count;
    const kernel *code;
    grid_place grid;
    _Alignas(16) unsigned char arguments[ARGUMENT_BYTES];
} command;

typedef struct engine {
    object header;
    uint32_t ordinal;
    bool in_order;
    bool synchronous;
    bool running;
    bool holds_writes; /* to memory that the host can see, in the caches */
    command *first;    /* of those that have not run; in a regular list, of those recorded */
    command *last;
} engine;

typedef struct list {
    engine commands;
    bool immediate;
    bool closed;
} list;

/* engine.c */
ze_result_t engine_set_up(engine *self, const ze_command_queue_desc_t *desc);
void engine_link(engine *self, const command *step);
ze_result_t engine_submit(engine *self, command step);
ze_result_t engine_finish(engine *self, uint64_t timeout_ns);
ze_result_t flag_wait(flag *self, uint64_t timeout_ns);

/* command.c */
/* Finds the memory of its operands, and checks that and its events. */
ze_result_t command_resolve(command *step, const engine *on);
void command_run(command *step);

/* kernel.c. Takes the kernel's arguments as they are now. */
ze_result_t prepare_launch(ze_kernel_handle_t handle, const ze_group_count_t *groups,
                           const list *on, command *step);

#endif
