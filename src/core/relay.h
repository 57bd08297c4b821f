/* Moves a range between pageable memory and the GPU through a ring of pinned chunks. */
#ifndef ZCB_CORE_RELAY_H
#define ZCB_CORE_RELAY_H

#include "core/backend.h"

typedef struct zcb_relay zcb_relay;

zcb_status zcb_relay_create(zcb_device *device, size_t threads, size_t chunk_count,
                            size_t chunk_bytes, zcb_relay **relay);

/* Waits for the GPU to finish with the ring. NULL is ignored. */
void zcb_relay_destroy(zcb_relay *relay);

/* The area is a range that starts at 0. Returns, even after a failure, only when the CPU's memory
 * is finished with. Calls take turns. */
zcb_status zcb_relay_copy(zcb_relay *relay, zcb_queue *queue, const zcb_copy *copy);

#endif
