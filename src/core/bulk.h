/* What each API's uploads and downloads have in common. */
#ifndef ZCB_CORE_BULK_H
#define ZCB_CORE_BULK_H

#include <zcbuf/bulk.h>

#include "core/backend.h"

/* What only an API knows of a copy. */
typedef struct zcb_bulk_api {
    /* The driver's own copy, on an in-order queue. Returns once the CPU's memory is finished with.
     */
    zcb_status (*copy_directly)(zcb_queue *queue, const zcb_copy *copy);
    /* Asked before a large copy is cut up: refuses one that would fail part of the way, and clears
     * *stage if the driver has a better way. May be NULL. */
    zcb_status (*examine)(zcb_device *device, const zcb_copy *copy, bool *stage);
} zcb_bulk_api;

/* Checks the object and the CPU's side of a copy, and gives the device. */
zcb_status zcb_bulk_check(const zcb_bulk *bulk, const zcb_backend *backend, const zcb_copy *copy,
                          zcb_device **device);

/* The area is a range that starts at 0. */
zcb_status zcb_bulk_copy(zcb_bulk *bulk, const zcb_bulk_api *api, zcb_queue *queue,
                         const zcb_copy *copy);

#endif
