/* zcbuf on OpenCL 1.1 to 3.0. The handle types are those of CL/cl.h. The rules in zcbuf.h apply,
 * at its top and for GPU brackets. */
#ifndef ZCBUF_OPENCL_H
#define ZCBUF_OPENCL_H

#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): Khronos chose these tags. */
struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Uses the caller's context, and retains it. A NULL id means the context's first device. The device
 * is yours, until zcb_close. */
ZCB_API zcb_status zcb_opencl_adopt(struct _cl_context *context, struct _cl_device_id *id,
                                    const zcb_options *options, zcb_device **device);

/* The device's context, not retained for the caller. NULL for another API's device. */
ZCB_API struct _cl_context *zcb_opencl_context(zcb_device *device);

/* The device's id, on the same terms. */
ZCB_API struct _cl_device_id *zcb_opencl_device_id(zcb_device *device);

/* The buffer's cl_mem, not retained for the caller, or NULL for another API's buffer. It never
 * changes, so kernel arguments may be set once; the work that uses it still needs a bracket. It may
 * be larger than the buffer. With ZCB_ACCEPT_POINTER there may be none, and with ZCB_LEARN it may
 * change. Older Mali drivers let only kernels use that of an opencl.arm_import buffer. */
ZCB_API struct _cl_mem *zcb_opencl_mem(const zcb_buffer *buffer);

/* The address that kernels know an SVM or USM buffer by, on the same terms. NULL for any other. */
ZCB_API void *zcb_opencl_address(const zcb_buffer *buffer);

/* Sets a kernel argument from a use whose GPU bracket is open, to its cl_mem or else its address.
 * Either way the use's range starts use->handle_offset bytes into the argument. A use that has not
 * begun must have no offset, and passes what zcb_opencl_mem or zcb_opencl_address gives. NVIDIA's
 * driver refuses to launch a kernel whose argument has gone from an address to a cl_mem. As with
 * clSetKernelArg, one thread at a time may use the kernel. */
ZCB_API zcb_status zcb_opencl_set_arg(struct _cl_kernel *kernel, uint32_t index,
                                      const zcb_use *use);

/* Orders the queue, in-order or not, after earlier work on the buffers, queues the copies and
 * unmaps that are due, and sets each use's handle, which is not retained for the caller. All of the
 * uses begin, or none. */
ZCB_API zcb_status zcb_opencl_begin(struct _cl_command_queue *queue, zcb_use *uses, size_t count);

/* The accesses last until the work now on the queue is done. It may queue the copies back and maps,
 * and flushes the queue, but does not wait for it. */
ZCB_API zcb_status zcb_opencl_end(struct _cl_command_queue *queue, zcb_use *uses, size_t count);

/* The accesses last until `event` completes, on whichever queue; it may be a user event. The caller
 * keeps its reference. */
ZCB_API zcb_status zcb_opencl_end_at(struct _cl_event *event, zcb_use *uses, size_t count);

/* zcb_release, with its waits, for a buffer that work now on the queue uses without a bracket.
 * Wrapped memory must be read-only. */
ZCB_API zcb_status zcb_opencl_release_after(struct _cl_command_queue *queue, zcb_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
