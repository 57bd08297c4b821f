/* zcbuf on Level Zero. The handle types are those of level_zero/ze_api.h. The rules in zcbuf.h
 * apply, at its top and for GPU brackets.
 *
 * A bracket goes on an immediate command list, in-order or not, or on a command queue. The calls
 * that take a list append to it, so no other thread may use it meanwhile. Nothing is ever recorded
 * into a regular list: record it with zcb_level_zero_address, and bracket each execution.
 *
 * A list or queue must be of the device's context, and a list must be immediate. Mistakes in that
 * are refused only where the loader and the driver can tell, from API 1.9 on and only of lists.
 */
#ifndef ZCBUF_LEVEL_ZERO_H
#define ZCBUF_LEVEL_ZERO_H

#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the specification chose these tags. */
struct _ze_driver_handle_t;
struct _ze_context_handle_t;
struct _ze_device_handle_t;
struct _ze_command_list_handle_t;
struct _ze_command_queue_handle_t;
struct _ze_event_handle_t;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Uses the caller's context, which must outlive the device and its buffers. The device is yours,
 * until zcb_close. */
ZCB_API zcb_status zcb_level_zero_adopt(struct _ze_driver_handle_t *driver,
                                        struct _ze_context_handle_t *context,
                                        struct _ze_device_handle_t *id, const zcb_options *options,
                                        zcb_device **device);

/* The device's driver, or NULL for another API's device. */
ZCB_API struct _ze_driver_handle_t *zcb_level_zero_driver(zcb_device *device);

/* The device's context, or NULL likewise. One that zcb_open made goes with the device. */
ZCB_API struct _ze_context_handle_t *zcb_level_zero_context(zcb_device *device);

/* The driver's handle for the device, or NULL likewise. */
ZCB_API struct _ze_device_handle_t *zcb_level_zero_device_id(zcb_device *device);

/* The first queue group that runs kernels, for the lists and queues of a program that has no other
 * wish. UINT32_MAX for another API's device. */
ZCB_API uint32_t zcb_level_zero_ordinal(zcb_device *device);

/* The address that kernels know byte 0 by, or NULL for another API's buffer. Except with ZCB_LEARN
 * it never changes, so recorded lists and pointer tables may hold it; the work that uses it still
 * needs a bracket. */
ZCB_API void *zcb_level_zero_address(const zcb_buffer *buffer);

/* ---- On an immediate command list ---------------------------------------------------------- */

/* Orders the list after earlier work on the buffers, appends the copies that are due, and sets each
 * use's address. All of the uses begin, or none. With wrapped memory that cannot be imported, the
 * call may wait for the list. */
ZCB_API zcb_status zcb_level_zero_begin(struct _ze_command_list_handle_t *list, zcb_use *uses,
                                        size_t count);

/* The accesses last until the work now on the list is done. It may append the copies back, and does
 * not wait for them. */
ZCB_API zcb_status zcb_level_zero_end(struct _ze_command_list_handle_t *list, zcb_use *uses,
                                      size_t count);

/* zcb_release, with its waits, for a buffer that work now on the list uses without a bracket.
 * Wrapped memory must be read-only. */
ZCB_API zcb_status zcb_level_zero_release_after(struct _ze_command_list_handle_t *list,
                                                zcb_buffer *buffer);

/* ---- On a command queue -------------------------------------------------------------------- */

/* These go round zeCommandQueueExecuteCommandLists. They execute short lists of their own, for
 * which they need the ordinal that the queue was created with. */

/* zcb_level_zero_begin for a queue, with the same waits. */
ZCB_API zcb_status zcb_level_zero_queue_begin(struct _ze_command_queue_handle_t *queue,
                                              uint32_t ordinal, zcb_use *uses, size_t count);

/* The accesses last until the lists that the queue has been given so far are done. */
ZCB_API zcb_status zcb_level_zero_queue_end(struct _ze_command_queue_handle_t *queue,
                                            uint32_t ordinal, zcb_use *uses, size_t count);

/* zcb_level_zero_release_after for a queue, with the same waits. */
ZCB_API zcb_status zcb_level_zero_queue_release_after(struct _ze_command_queue_handle_t *queue,
                                                      uint32_t ordinal, zcb_buffer *buffer);

/* ---- At an event --------------------------------------------------------------------------- */

/* Ends a bracket of either kind: the accesses last until `event` is signalled. Submit the work that
 * signals it first, since lists may share an engine. Neither reset nor destroy the event until a
 * CPU access to one of the buffers has waited for it, or one is released and collected. */
ZCB_API zcb_status zcb_level_zero_end_at(struct _ze_event_handle_t *event, zcb_use *uses,
                                         size_t count);

#ifdef __cplusplus
}
#endif

#endif
