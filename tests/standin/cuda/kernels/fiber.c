/* ucontext only starts a fiber. Switches are long jumps, which need no system call. */

/* The fortified longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "fiber.h"

#include "../violation.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <ucontext.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): these exist when the address sanitizer does. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **save, const void *stack,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **old_stack,
                                                           size_t *old_size);
/* NOLINTEND(bugprone-reserved-identifier) */

#define STACK_BYTES ((size_t)64 << 10)

struct fiber {
    sigjmp_buf place;
    ucontext_t start;
    bool unstarted;
    bool finished;
    const void *stack;
    size_t stack_size;
    void *sanitizer_state;
    void (*body)(void *);
    void *argument;
};

static _Thread_local fiber thread;
static _Thread_local fiber *running;

static void arrive(const fiber *self)
{
    if (!__sanitizer_finish_switch_fiber)
        return;
    if (self == &thread)
        __sanitizer_finish_switch_fiber(self->sanitizer_state, NULL, NULL);
    else
        __sanitizer_finish_switch_fiber(self->sanitizer_state, &thread.stack, &thread.stack_size);
}

static void jump(fiber *from, fiber *to)
{
    if (sigsetjmp(from->place, 0) == 0) {
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(from->finished ? NULL : &from->sanitizer_state,
                                           to->stack, to->stack_size);
        if (to->unstarted)
            setcontext(&to->start);
        siglongjmp(to->place, 1);
    }
    arrive(from);
}

static void run_fiber(void)
{
    arrive(running);
    running->unstarted = false;
    running->body(running->argument);
    running->finished = true;
    fiber_yield();
}

static void prepare_start(ucontext_t *start, void *stack)
{
    if (getcontext(start) != 0)
        fatal("could not make a fiber");
    start->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    start->uc_link = NULL;
    makecontext(start, run_fiber, 0);
}

fiber *fiber_create(void (*body)(void *), void *argument)
{
    fiber *self = malloc(sizeof *self + STACK_BYTES);
    if (!self)
        fatal("no memory for a fiber");
    *self = (fiber){.unstarted = true,
                    .stack = self + 1,
                    .stack_size = STACK_BYTES,
                    .body = body,
                    .argument = argument};
    prepare_start(&self->start, self + 1);
    return self;
}

void fiber_resume(fiber *self)
{
    running = self;
    jump(&thread, self);
    running = NULL;
    if (self->finished)
        free(self);
}

void fiber_yield(void)
{
    if (!running)
        fatal("a kernel reached a barrier that its description lacks");
    jump(running, &thread);
}
