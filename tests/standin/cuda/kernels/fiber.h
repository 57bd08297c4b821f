/* Functions that take turns on one thread, each with a stack of its own. */
#ifndef STANDIN_CUDA_FIBER_H
#define STANDIN_CUDA_FIBER_H

typedef struct fiber fiber;

fiber *fiber_create(void (*body)(void *), void *argument);

/* Runs the fiber until its body yields, or returns and so frees it. */
void fiber_resume(fiber *self);
void fiber_yield(void);

#endif
