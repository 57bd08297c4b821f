/* Every build has the same functions, so that a program starts with any libzcbuf.so.0. These stand
 * for the back ends that were left out. */
#include <zcbuf/bulk.h>
#include <zcbuf/level_zero.h>

#include "core/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
/* NOLINTBEGIN(readability-redundant-declaration, bugprone-macro-parentheses) */

#define DEFINE(type, declarator)                                                                   \
    ZCB_API type declarator;                                                                       \
    type declarator
#define GIVE(value, type, declarator)                                                              \
    DEFINE(type, declarator)                                                                       \
    {                                                                                              \
        return value;                                                                              \
    }
#define REFUSAL(api) ZCB_FAIL(ZCB_ERR_NO_DEVICE, "this zcbuf was built without " api)
#define REFUSE(api, declarator) GIVE(REFUSAL(api), zcb_status, declarator)
#define REFUSE_ADOPTION(api, declarator)                                                           \
    DEFINE(zcb_status, declarator)                                                                 \
    {                                                                                              \
        if (device)                                                                                \
            *device = NULL;                                                                        \
        return REFUSAL(api);                                                                       \
    }

#ifndef ZCB_HAVE_CUDA
typedef struct CUstream_st *CUstream;

REFUSE_ADOPTION("CUDA", zcb_cuda_adopt(struct CUctx_st *context, const zcb_options *options,
                                       zcb_device **device))
GIVE(NULL, struct CUctx_st *, zcb_cuda_context(zcb_device *device))
GIVE(0, uint64_t, zcb_cuda_address(const zcb_buffer *buffer))
REFUSE("CUDA", zcb_cuda_begin(CUstream stream, zcb_use *uses, size_t count))
REFUSE("CUDA", zcb_cuda_end(CUstream stream, zcb_use *uses, size_t count))
REFUSE("CUDA", zcb_cuda_end_at(struct CUevent_st *event, zcb_use *uses, size_t count))
REFUSE("CUDA", zcb_cuda_release_after(CUstream stream, zcb_buffer *buffer))
REFUSE("CUDA",
       zcb_cuda_upload(zcb_bulk *bulk, CUstream stream, uint64_t to, const void *from, size_t size))
REFUSE("CUDA",
       zcb_cuda_download(zcb_bulk *bulk, CUstream stream, void *to, uint64_t from, size_t size))
#endif

#ifndef ZCB_HAVE_OPENCL
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;

REFUSE_ADOPTION("OpenCL", zcb_opencl_adopt(struct _cl_context *context, struct _cl_device_id *id,
                                           const zcb_options *options, zcb_device **device))
GIVE(NULL, struct _cl_context *, zcb_opencl_context(zcb_device *device))
GIVE(NULL, struct _cl_device_id *, zcb_opencl_device_id(zcb_device *device))
GIVE(NULL, cl_mem, zcb_opencl_mem(const zcb_buffer *buffer))
GIVE(NULL, void *, zcb_opencl_address(const zcb_buffer *buffer))
REFUSE("OpenCL", zcb_opencl_set_arg(struct _cl_kernel *kernel, uint32_t index, const zcb_use *use))
REFUSE("OpenCL", zcb_opencl_begin(cl_command_queue queue, zcb_use *uses, size_t count))
REFUSE("OpenCL", zcb_opencl_end(cl_command_queue queue, zcb_use *uses, size_t count))
REFUSE("OpenCL", zcb_opencl_end_at(struct _cl_event *event, zcb_use *uses, size_t count))
REFUSE("OpenCL", zcb_opencl_release_after(cl_command_queue queue, zcb_buffer *buffer))
REFUSE("OpenCL", zcb_opencl_upload(zcb_bulk *bulk, cl_command_queue queue, cl_mem to, size_t offset,
                                   const void *from, size_t size))
REFUSE("OpenCL", zcb_opencl_download(zcb_bulk *bulk, cl_command_queue queue, void *to, cl_mem from,
                                     size_t offset, size_t size))
#endif

#ifndef ZCB_HAVE_LEVEL_ZERO
typedef struct _ze_driver_handle_t *ze_driver;
typedef struct _ze_context_handle_t *ze_context;
typedef struct _ze_device_handle_t *ze_device;
typedef struct _ze_command_list_handle_t *ze_list;
typedef struct _ze_command_queue_handle_t *ze_queue;

REFUSE_ADOPTION("Level Zero",
                zcb_level_zero_adopt(ze_driver driver, ze_context context, ze_device id,
                                     const zcb_options *options, zcb_device **device))
GIVE(NULL, ze_driver, zcb_level_zero_driver(zcb_device *device))
GIVE(NULL, ze_context, zcb_level_zero_context(zcb_device *device))
GIVE(NULL, ze_device, zcb_level_zero_device_id(zcb_device *device))
GIVE(UINT32_MAX, uint32_t, zcb_level_zero_ordinal(zcb_device *device))
GIVE(NULL, void *, zcb_level_zero_address(const zcb_buffer *buffer))
REFUSE("Level Zero", zcb_level_zero_begin(ze_list list, zcb_use *uses, size_t count))
REFUSE("Level Zero", zcb_level_zero_end(ze_list list, zcb_use *uses, size_t count))
REFUSE("Level Zero", zcb_level_zero_release_after(ze_list list, zcb_buffer *buffer))
REFUSE("Level Zero",
       zcb_level_zero_queue_begin(ze_queue queue, uint32_t ordinal, zcb_use *uses, size_t count))
REFUSE("Level Zero",
       zcb_level_zero_queue_end(ze_queue queue, uint32_t ordinal, zcb_use *uses, size_t count))
REFUSE("Level Zero",
       zcb_level_zero_queue_release_after(ze_queue queue, uint32_t ordinal, zcb_buffer *buffer))
REFUSE("Level Zero",
       zcb_level_zero_end_at(struct _ze_event_handle_t *event, zcb_use *uses, size_t count))
#endif

#ifndef ZCB_HAVE_VULKAN
/* zcbuf/vulkan.h needs Vulkan's header, so its types are repeated here. */
typedef struct zcb_vulkan_context zcb_vulkan_context;
typedef struct zcb_vulkan_needs zcb_vulkan_needs;
typedef struct VkSubmitInfo VkSubmitInfo;
typedef struct VkQueue_T *VkQueue;
typedef struct VkCommandBuffer_T *VkCommandBuffer;
#if UINTPTR_MAX == UINT64_MAX
typedef struct VkBuffer_T *VkBuffer;
typedef struct VkFence_T *VkFence;
typedef struct VkSemaphore_T *VkSemaphore;
#else
typedef uint64_t VkBuffer, VkFence, VkSemaphore;
#endif

REFUSE("Vulkan", zcb_vulkan_get_needs(const zcb_vulkan_context *context, zcb_vulkan_needs *needs))
REFUSE_ADOPTION("Vulkan", zcb_vulkan_adopt(const zcb_vulkan_context *context,
                                           const zcb_options *options, zcb_device **device))
REFUSE("Vulkan", zcb_vulkan_get_context(zcb_device *device, zcb_vulkan_context *context))
GIVE(NULL, VkQueue, zcb_vulkan_queue(zcb_device *device, size_t index))
REFUSE("Vulkan", zcb_vulkan_lock_queue(zcb_device *device, VkQueue queue))
GIVE(, void, zcb_vulkan_unlock_queue(zcb_device *device, VkQueue queue))
GIVE(0, VkBuffer, zcb_vulkan_buffer(const zcb_buffer *buffer))
REFUSE("Vulkan", zcb_vulkan_submit(VkQueue queue, zcb_use *uses, size_t count,
                                   const VkSubmitInfo *work, VkFence fence, uint32_t flags))
REFUSE("Vulkan", zcb_vulkan_prepare(VkQueue queue, zcb_use *uses, size_t count))
REFUSE("Vulkan", zcb_vulkan_record_barrier(zcb_device *device, VkCommandBuffer commands))
REFUSE("Vulkan", zcb_vulkan_begin(VkQueue queue, zcb_use *uses, size_t count))
REFUSE("Vulkan", zcb_vulkan_end(VkQueue queue, zcb_use *uses, size_t count))
REFUSE("Vulkan",
       zcb_vulkan_end_at(VkSemaphore timeline, uint64_t value, zcb_use *uses, size_t count))
REFUSE("Vulkan", zcb_vulkan_release_after(VkQueue queue, zcb_buffer *buffer))
#endif

/* NOLINTEND(readability-redundant-declaration, bugprone-macro-parentheses) */
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
