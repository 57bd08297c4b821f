/* ZCB_LEARN: one block of CPU memory that kernels use either directly or through a twin, and the
 * steps round a GPU bracket that time it and change between the two. docs/learning.md has more. */
#ifndef ZCB_CORE_LEARNING_H
#define ZCB_CORE_LEARNING_H

#include "core/buffer.h"

/* zcb_place for a buffer with ZCB_LEARN. It sets `learns` if there is anything to learn. */
zcb_status zcb_learning_place(zcb_buffer *buffer, const zcb_mapping *mapping);

/* For a new buffer of a ring. `same_side` and `other_side` are the first slot's, or NULL. */
void zcb_learning_enrol(zcb_buffer *buffer, bool is_output, const zcb_buffer *same_side,
                        const zcb_buffer *other_side);

void zcb_learning_discard(zcb_buffer *buffer);

/* Before the uses open, if one of their buffers is `watched`: changes views, and may wait. True if
 * the bracket is to be timed from now. */
bool zcb_learning_prepare(zcb_queue *queue, const zcb_use *uses, size_t count);

/* The caller holds the buffer's lock for these two. */
void zcb_learning_opened(zcb_buffer *buffer, zcb_bracket *bracket);
void zcb_learning_closing(zcb_buffer *buffer, const zcb_bracket *bracket, bool cancelled);

/* Once uses of which some were timed have ended and their queue is flushed: waits for the work. */
void zcb_learning_finish(const zcb_use *uses, size_t count);

/* Appends the start of the buffer's reason. The caller holds its lock. */
void zcb_learning_explain(const zcb_buffer *buffer, char *text, size_t capacity);

#endif
