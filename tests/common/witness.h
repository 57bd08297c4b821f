/* Shows what kernels have read, without making the test wait for them and without zcbuf's help.
 * Each queue has native memory into which its kernels copy, to be compared later. */
#ifndef COMMON_WITNESS_H
#define COMMON_WITNESS_H

#include <stddef.h>
#include <stdint.h>

void witness_open(void *queue);
void witness_close(void *queue);
void witness_forget_all(void);

typedef struct testimony {
    void *memory; /* a kernel copies to here */
    size_t offset;
    uint8_t *wanted; /* and the test writes here what that should give */
} testimony;

/* Room for one read, which began at byte `first` of its buffer. One thread to a queue. */
testimony witness_reserve(void *queue, size_t size, size_t first);

/* Has a wrong read of this thread's name that step, until it is given 0. */
void witness_name_step(size_t step);

/* Waits for all queues, and compares. */
void witness_check(void);
void witness_check_queue(void *queue);

/* Checks the queue if it lacks room for a few reads of so many bytes in all. */
void witness_make_room(void *queue, size_t size);

#endif
