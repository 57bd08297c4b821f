/* Work on buffers, repeated on a plain byte array for each, against which every read is checked.
 *
 * A use's access says what the work is: ZCB_READ checks the range, ZCB_WRITE adds to each byte, and
 * ZCB_OVERWRITE writes a new pattern. Of a whole buffer with planes, only their rows are touched.
 */
#ifndef COMMON_MODEL_H
#define COMMON_MODEL_H

#include "harness.h"

/* Runs each kernel once, since a driver may block to load one. */
void model_load_kernels(void);

/* Starts a buffer's model from these bytes, or from undefined ones with NULL. */
void model_add(const zcb_buffer *buffer, const void *contents);
uint8_t *model_of(const zcb_buffer *buffer);

/* Ends the model. Its bytes become the caller's, to free. */
uint8_t *model_take(const zcb_buffer *buffer);
void model_forget_all(void);

/* Work inside an open bracket. GPU work is only queued; its reads are checked after the test.
 * It also takes a whole-buffer use that was not begun, but has the fixed handle or address. */
void cpu_work(const zcb_use *use);
void gpu_work(void *queue, const zcb_use *use);

/* to = from + 1, for plain ranges of one size. */
void gpu_transfer(void *queue, const zcb_use *from, const zcb_use *to);

/* The same in two kernels, with native memory between them. */
void gpu_transfer_through(void *queue, const zcb_use *from, void *memory, const zcb_use *to);

/* Inverts the range's whole 64-byte blocks, counted from the handle, with the widest vectors. */
void gpu_invert_wide(void *queue, const zcb_use *use);

#define gpu_begin(...) runner_begin(rig.runner, __VA_ARGS__)
#define gpu_end(...) runner_end(rig.runner, __VA_ARGS__)

/* A bracket with its work. They take the arguments of ZCB_USE. */
void cpu_bracket(zcb_use use);
void gpu_bracket(void *queue, zcb_use use);
#define ON_CPU(...) (reached(__FILE__, __LINE__), cpu_bracket(ZCB_USE(__VA_ARGS__)))
#define ON_QUEUE(queue, ...) (reached(__FILE__, __LINE__), gpu_bracket(queue, ZCB_USE(__VA_ARGS__)))
#define ON_GPU(...) ON_QUEUE(rig.queue, __VA_ARGS__)

/* A bracket round gpu_transfer, for two whole buffers. */
void transfer(void *queue, zcb_buffer *from, zcb_buffer *to);

#endif
