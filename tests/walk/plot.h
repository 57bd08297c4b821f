/* Memory to wrap, with a record of what it and its surroundings should hold. */
#ifndef WALK_PLOT_H
#define WALK_PLOT_H

#include <stdatomic.h>
#include <zcbuf/zcbuf.h>

typedef struct plot plot;

/* `size` bytes of a pattern, `offset` bytes into fresh pages. *count goes up until it is gone. */
plot *plot_create(size_t offset, size_t size, bool writable, atomic_size_t *count);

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
