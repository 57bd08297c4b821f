/* Buffers in the configuration under test. Each has a model, and is released after the test.
 * The test is skipped if the proofs show that the configuration cannot give what is asked. */
#ifndef COMMON_BUFFERS_H
#define COMMON_BUFFERS_H

#include "configuration.h"
#include "harness.h"

/* Enough for several cache lines and work groups, and little enough for a simulator. */
#define SMALL ((size_t)512)
#define MIB ((size_t)1 << 20)

zcb_buffer *alloc_on(zcb_device *device, zcb_desc *desc);
#define ALLOC(...) (reached(__FILE__, __LINE__), alloc_on(rig.device, ZCB_DESC(__VA_ARGS__)))

/* A buffer whose bytes the CPU has written. */
zcb_buffer *filled(zcb_buffer *buffer);
#define FILLED(...) filled(ALLOC(__VA_ARGS__))

/* For whole pages, which any method that wraps must take. */
zcb_buffer *wrap_on(zcb_device *device, const void *data, zcb_desc *desc);
#define WRAP(data, ...)                                                                            \
    (reached(__FILE__, __LINE__), wrap_on(rig.device, data, ZCB_DESC(__VA_ARGS__)))

/* For other memory. NULL if it is refused, which only a configuration without the mirror may do. */
zcb_buffer *try_wrap(zcb_device *device, const void *data, zcb_desc *desc);
#define TRY_WRAP(data, ...)                                                                        \
    (reached(__FILE__, __LINE__), try_wrap(rig.device, data, ZCB_DESC(__VA_ARGS__)))

/* Skips the test if that gave NULL. */
zcb_buffer *unless_refused(zcb_buffer *buffer, const char *what);

void release(void *buffer);

/* Leaves the release to the test. Gives the bytes that it should hold, until the test ends. */
const uint8_t *disown(zcb_buffer *buffer);

/* Releases a buffer, and checks that the memory that it wrapped has the model's bytes. */
void release_into(zcb_buffer *buffer, const uint8_t *data);

zcb_buffer_info info_of(zcb_buffer *buffer);

/* A mirror has copied just so much, and a shared buffer nothing. Drivers' copies cannot be known.
 */
void check_copied(zcb_buffer *buffer, uint64_t to_gpu, uint64_t to_cpu);
#define COPIED(...) (reached(__FILE__, __LINE__), check_copied(__VA_ARGS__))

/* Whether the access could begin at once. If it could, its work is done and it is ended. */
bool is_ready(zcb_use use);

/* Calls for start_thread and waits_for_gate. */
zcb_status call_cpu_begin(void *use);
zcb_status call_release(void *buffer);

/* An on_release callback whose context is an atomic_int. */
void count_release(void *counter);

#endif
