/* Memory to wrap, with a record of what it and its surroundings should hold. */
#ifndef WALK_PLOT_H
#define WALK_PLOT_H

#include <stdatomic.h>
#include <zcbuf/zcbuf.h>

typedef struct plot plot;

typedef enum plot_kind {
    PLOT_ANONYMOUS,
    PLOT_MEMFD,
    PLOT_MEMFD_THAT_MAY_SHRINK, /* it never does, but zcbuf has to look */
} plot_kind;

/* `size` bytes of a pattern, `offset` bytes into fresh pages. *count goes up until it is gone. */
plot *plot_create(plot_kind kind, size_t offset, size_t size, bool writable, atomic_size_t *count);

bool plot_is_memfd(const plot *ground);

/* zcb_wrap or zcb_wrap_fd. */
zcb_status plot_wrap(const plot *ground, zcb_device *device, const zcb_desc *desc,
                     zcb_buffer **buffer);

/* For a memfd, in another mapping than zcbuf's. */
uint8_t *plot_data(const plot *ground);

/* What plot_data should hold once no buffer has it. */
const uint8_t *plot_wanted(const plot *ground);

/* Checks and changes the bytes between the buffer's rows, and those near its ends. */
void plot_scribble(plot *ground, const zcb_buffer *buffer);

/* Ends the model of a buffer that is about to be released, and expects its bytes. */
void plot_expect(plot *ground, const zcb_buffer *buffer);

/* A plot starts with one user. The last to leave checks all of it, and unmaps it. */
void plot_join(plot *ground);
void plot_leave(void *ground);

#endif
