/* Copies between the GPU and ordinary memory that is seen once, and so is not worth registering.
 * Several threads move it through a fixed amount of pinned memory, while the GPU copies the chunks
 * that are ready. Small copies, and devices where that gains nothing, use the driver's own copy.
 *
 *     zcb_bulk *bulk;
 *     zcb_bulk_create(device, ZCB_BULK_OPTIONS(.threads = 8), &bulk);
 *     zcb_cuda_upload(bulk, stream, weights_on_gpu, weights, size);
 *     ... launch kernels on the stream ...
 *     zcb_cuda_download(bulk, stream, result, result_on_gpu, size);
 *
 * Every copy takes effect after the work already on its queue, and before the work queued after it
 * returns, also on an out-of-order queue.
 *  - An upload returns once it has read the source, which may then be changed or freed. The GPU may
 *    still be copying. It may have to wait for earlier work on its queue, or for earlier uploads
 *    through the same zcb_bulk.
 *  - A download waits for its queue, and returns with the destination filled.
 *  - After a failure the destination's range is undefined, and nothing touches the CPU's memory.
 *
 * The CPU's memory may have any alignment, and must not be used by queued work. The GPU's is the
 * caller's own, or that of a buffer in an open GPU bracket on the same queue; older Mali drivers
 * refuse that of an opencl.arm_import buffer. Threads may share a zcb_bulk; their large copies take
 * turns. Otherwise the rules at the top of zcbuf.h apply.
 */
#ifndef ZCBUF_BULK_H
#define ZCBUF_BULK_H

#include <zcbuf/cuda.h>
#include <zcbuf/opencl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zcb_bulk zcb_bulk;

#define ZCB_BULK_MAX_THREADS 64

typedef struct zcb_bulk_options {
    size_t struct_size;
    size_t threads;          /* the caller's included; by default one for each core, at most 8 */
    size_t staging_bytes;    /* the most pinned memory that it holds; by default 16 MiB */
    size_t chunk_bytes;      /* what a thread copies at a time, a multiple of 4096 that fits in the
                                staging twice; by default 256 KiB, or less if the staging is small */
    size_t min_staged_bytes; /* smaller copies are left to the driver; by default 2 MiB */
} zcb_bulk_options;

/* For C only. */
#define ZCB_BULK_OPTIONS(...)                                                                      \
    (&(zcb_bulk_options){.struct_size = sizeof(zcb_bulk_options), __VA_ARGS__})

/* Pins the staging, which is outside the device's pool, and starts the threads, which sleep between
 * copies. That takes milliseconds, so keep the object. It is yours until zcb_bulk_destroy, and
 * stays valid after zcb_close. */
ZCB_API zcb_status zcb_bulk_create(zcb_device *device, const zcb_bulk_options *options,
                                   zcb_bulk **bulk);

/* Waits for the GPU to finish with the staging, and on CUDA perhaps for the whole GPU, and frees
 * the object. No thread may still be copying. NULL is ignored. */
ZCB_API void zcb_bulk_destroy(zcb_bulk *bulk);

typedef struct zcb_bulk_info {
    size_t struct_size;
    size_t threads;       /* 1 where there is no staging */
    size_t staging_bytes; /* 0 where every copy is left to the driver */
    size_t chunk_bytes;
    size_t min_staged_bytes;
    uint64_t staged_bytes; /* copied through the staging so far, both ways */
    uint64_t direct_bytes; /* left to the driver so far */
} zcb_bulk_info;

/* The options in force, and the bytes copied so far. */
ZCB_API zcb_status zcb_bulk_get_info(zcb_bulk *bulk, zcb_bulk_info *info);

/* ---- CUDA ---------------------------------------------------------------------------------- */

/* Returns once it has read `from`, which may take a wait for the stream. `to` is a CUdeviceptr, or
 * use->address. A capturing stream is refused. */
ZCB_API zcb_status zcb_cuda_upload(zcb_bulk *bulk, struct CUstream_st *stream, uint64_t to,
                                   const void *from, size_t size);

/* The other way. Waits for the stream, and for the copy. */
ZCB_API zcb_status zcb_cuda_download(zcb_bulk *bulk, struct CUstream_st *stream, void *to,
                                     uint64_t from, size_t size);

/* ---- OpenCL -------------------------------------------------------------------------------- */

/* Returns once it has read `from`, which may take a wait for the queue. For a buffer, the cl_mem
 * and the offset are use->handle and use->handle_offset. */
ZCB_API zcb_status zcb_opencl_upload(zcb_bulk *bulk, struct _cl_command_queue *queue,
                                     struct _cl_mem *to, size_t offset, const void *from,
                                     size_t size);

/* The other way. Waits for the queue, and for the copy. */
ZCB_API zcb_status zcb_opencl_download(zcb_bulk *bulk, struct _cl_command_queue *queue, void *to,
                                       struct _cl_mem *from, size_t offset, size_t size);

#ifdef __cplusplus
}
#endif

#endif
