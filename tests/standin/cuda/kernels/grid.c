/* Runs a grid on the calling thread, one group after another. */
#include "fiber.h"
#include "kernel.h"

#include "../violation.h"

#include <stdlib.h>

typedef struct launch {
    const kernel *code;
    const void *arguments;
    bool over;
} launch;

/* A work-item of a kernel with barriers. It serves the same place in every group. */
typedef struct item {
    const launch *of;
    fiber *fiber;
    bool done;
} item;

kernel_file *kernel_files;
_Thread_local grid_place here;

void grid_barrier(void)
{
    fiber_yield();
}

static void run_item(void *argument)
{
    item *self = argument;
    while (!self->of->over) {
        self->of->code->run(self->of->arguments);
        self->done = true;
        fiber_yield();
    }
}

static void run_group_in_turns(item *items, unsigned count)
{
    for (unsigned left = count; left > 0;) {
        for (unsigned i = 0; i < count; i++) {
            if (items[i].done)
                continue;
            here.local = (grid_pair){i % here.group_size.x, i / here.group_size.x};
            fiber_resume(items[i].fiber);
            left -= items[i].done;
        }
    }
    for (unsigned i = 0; i < count; i++)
        items[i].done = false;
}

static void run_group_in_order(const launch *self)
{
    grid_place *place = &here;
    for (place->local.y = 0; place->local.y < place->group_size.y; place->local.y++)
        for (place->local.x = 0; place->local.x < place->group_size.x; place->local.x++)
            self->code->run(self->arguments);
}

void grid_run(const kernel *code, const void *arguments, grid_pair groups, grid_pair group_size)
{
    launch self = {code, arguments, false};
    unsigned fibers = code->has_barriers ? group_size.x * group_size.y : 0;
    item *items = must_allocate((fibers + 1) * sizeof *items);
    for (unsigned i = 0; i < fibers; i++)
        items[i] = (item){&self, fiber_create(run_item, &items[i]), false};

    here = (grid_place){.groups = groups, .group_size = group_size};
    for (here.group.y = 0; here.group.y < groups.y; here.group.y++) {
        for (here.group.x = 0; here.group.x < groups.x; here.group.x++) {
            if (code->has_barriers)
                run_group_in_turns(items, fibers);
            else
                run_group_in_order(&self);
        }
    }

    self.over = true;
    for (unsigned i = 0; i < fibers; i++)
        fiber_resume(items[i].fiber);
    free(items);
}
