/* zcbuf on Vulkan 1.1 or later, with timeline semaphores. docs/vulkan.md has the whole story.
 * The rules in zcbuf.h apply, at its top and for GPU brackets.
 *
 * Queues. All work on a device's buffers goes to queues of one family. zcbuf submits to the queue
 * that a call names. It also has work of its own, such as proofs and the copies that a CPU access
 * needs, and puts that on the family's last queue. If there is no other, that work stands behind
 * yours: then do not call zcbuf while the queue waits for something that this thread has yet to do.
 *
 * Locks. Vulkan lets one thread at a time use a queue, and zcbuf locks each one as it submits. If
 * a second thread may be in zcbuf, put zcb_vulkan_lock_queue round your own calls on a queue, or
 * give zcbuf your locks when it adopts the device.
 *
 * Barriers. zcbuf orders a bracket's work after earlier brackets and before the CPU. Barriers
 * between the commands of one bracket are yours. */
#ifndef ZCBUF_VULKAN_H
#define ZCBUF_VULKAN_H

#include <vulkan/vulkan_core.h>
#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ------------------------------------------------------------------------------- */

typedef struct zcb_vulkan_context {
    size_t struct_size;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* by default the system loader's */
    VkInstance instance;
    VkPhysicalDevice physical_device;
    uint32_t api_version; /* the instance's VkApplicationInfo.apiVersion; by default 1.1 */

    /* The VkDevice, and what it was made with. zcbuf uses nothing that is not said here. */
    uint32_t extension_count;
    const char *const *extensions;
    VkDevice device;
    VkBool32 timeline_semaphores; /* the feature timelineSemaphore; required */
    uint32_t queue_family;        /* one that can compute */
    uint32_t queue_count;         /* by default 1 */

    /* For every VkBuffer, beside storage and transfer. SHADER_DEVICE_ADDRESS takes the feature
     * bufferDeviceAddress, and makes brackets set use->address. */
    VkBufferUsageFlags buffer_usage;

    /* Both or neither: called round each of zcbuf's submissions. They must not call zcbuf, nor may
     * zcbuf be called with such a lock held. */
    void (*lock_queue)(void *lock_context, VkQueue queue);
    void (*unlock_queue)(void *lock_context, VkQueue queue);
    void *lock_context;
} zcb_vulkan_context;

/* What to make a VkDevice with, beside the feature timelineSemaphore. */
typedef struct zcb_vulkan_needs {
    size_t struct_size;
    const char *extensions[15]; /* static text; a method is unavailable without its own */
    uint32_t extension_count;
    uint32_t queue_family; /* a suggestion, like the count */
    uint32_t queue_count;
    uint32_t reserved;
} zcb_vulkan_needs;

/* For before vkCreateDevice: it reads the context up to api_version. A physical device that zcbuf
 * cannot use gives ZCB_ERR_NO_DEVICE. */
ZCB_API zcb_status zcb_vulkan_get_needs(const zcb_vulkan_context *context, zcb_vulkan_needs *needs);

/* Uses the caller's VkDevice, which must outlive the device and its buffers, as must the instance
 * and the locks. The struct and its extensions need not. The device is yours, until zcb_close. */
ZCB_API zcb_status zcb_vulkan_adopt(const zcb_vulkan_context *context, const zcb_options *options,
                                    zcb_device **device);

/* The handles behind an opened or adopted device, with the extensions that zcbuf uses. On Vulkan
 * 1.2, zcb_open also enables what the device has of 8-, 16- and 64-bit types for shaders. The list
 * of extensions, and the handles that zcb_open made, go with the device. */
ZCB_API zcb_status zcb_vulkan_get_context(zcb_device *device, zcb_vulkan_context *context);

/* A queue for the caller's work. NULL past the last, or for another API's device. zcbuf's own queue
 * is left out, unless it is the only one. Lock it round your own calls, as said above. */
ZCB_API VkQueue zcb_vulkan_queue(zcb_device *device, size_t index);

/* Keeps zcbuf off the queue, in all devices on this VkDevice. Waits for the thread that has the
 * lock. Make no other zcbuf call until you have unlocked it. */
ZCB_API zcb_status zcb_vulkan_lock_queue(zcb_device *device, VkQueue queue);

/* Undoes zcb_vulkan_lock_queue, on the thread that called it. */
ZCB_API void zcb_vulkan_unlock_queue(zcb_device *device, VkQueue queue);

/* ---- Buffers and brackets ------------------------------------------------------------------ */

/* The buffer's VkBuffer, which stays zcbuf's, or VK_NULL_HANDLE for another API's buffer. It may be
 * larger than the buffer, whose bytes start at offset 0, or with ZCB_ACCEPT_OFFSET at the
 * handle_offset of its info. Except with ZCB_LEARN it never changes, so descriptor sets and
 * recorded command buffers may hold it; each submission of them still needs a bracket. */
ZCB_API VkBuffer zcb_vulkan_buffer(const zcb_buffer *buffer);

enum {
    /* The work ends with a barrier from all its writes to VK_ACCESS_HOST_READ_BIT: your own, or
     * that of zcb_vulkan_record_barrier. Where nothing is copied, zcbuf then adds no commands. */
    ZCB_VULKAN_HAS_BARRIER = 1 << 0,
};

/* A whole bracket in one vkQueueSubmit: the copies and barriers that are due, `work` with its
 * semaphores, and the copies back. `fence` may be VK_NULL_HANDLE. Either all of the uses are open
 * on this queue, or none is and they begin here. If the driver refuses the submission the uses end
 * all the same, and the buffers that the work was to write count as failed. It waits only as a
 * begin does. What `work` names stays yours, on vkQueueSubmit's terms. */
ZCB_API zcb_status zcb_vulkan_submit(VkQueue queue, zcb_use *uses, size_t count,
                                     const VkSubmitInfo *work, VkFence fence, uint32_t flags);

/* Begins the uses and sets each one's handle, a VkBuffer, but keeps what is due for
 * zcb_vulkan_submit. Work that is not submitted after all takes zcb_gpu_cancel. It waits as a begin
 * does. */
ZCB_API zcb_status zcb_vulkan_prepare(VkQueue queue, zcb_use *uses, size_t count);

/* Records the barrier that lets the CPU read what the commands before it wrote. It names no buffer,
 * so it may be replayed with any. As with any vkCmd call, no other thread may be using the command
 * pool. */
ZCB_API zcb_status zcb_vulkan_record_barrier(zcb_device *device, VkCommandBuffer commands);

/* For callers who submit by themselves. Orders the queue after earlier work on the buffers, submits
 * the copies that are due, and sets each use's handle. All of the uses begin, or none. */
ZCB_API zcb_status zcb_vulkan_begin(VkQueue queue, zcb_use *uses, size_t count);

/* The accesses last until the work submitted to the queue so far is done. Submits a barrier, and
 * maybe the copies back, and does not wait for them. */
ZCB_API zcb_status zcb_vulkan_end(VkQueue queue, zcb_use *uses, size_t count);

/* The accesses, begun by zcb_vulkan_begin, last until a timeline semaphore reaches `value`. Nothing
 * is submitted, so the work must end as for ZCB_VULKAN_HAS_BARRIER. The semaphore must outlive the
 * device and its buffers. */
ZCB_API zcb_status zcb_vulkan_end_at(VkSemaphore timeline, uint64_t value, zcb_use *uses,
                                     size_t count);

/* zcb_release, with its waits, for a buffer that work now on the queue uses without a bracket.
 * Wrapped memory must be read-only. */
ZCB_API zcb_status zcb_vulkan_release_after(VkQueue queue, zcb_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
