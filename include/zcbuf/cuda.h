/* zcbuf on CUDA. The handle types are those of both the driver API and the runtime, so a CUstream
 * and a cudaStream_t fit alike. No call changes the thread's current context. The rules in zcbuf.h
 * apply, at its top and for GPU brackets. */
#ifndef ZCBUF_CUDA_H
#define ZCBUF_CUDA_H

#include <zcbuf/zcbuf.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

/* Uses the caller's context, which must outlive the device and its buffers. NULL means the one that
 * is current, or with none the first GPU's primary context, as in the CUDA runtime. The device is
 * yours, until zcb_close. */
ZCB_API zcb_status zcb_cuda_adopt(struct CUctx_st *context, const zcb_options *options,
                                  zcb_device **device);

/* The device's context, not retained for the caller, or NULL for another API's device. zcb_open
 * takes the primary context. */
ZCB_API struct CUctx_st *zcb_cuda_context(zcb_device *device);

/* The GPU address of byte 0, or 0 for another API's buffer. Except with ZCB_LEARN it never changes,
 * so graphs and pointer tables may hold it; the work that uses it still needs a bracket. */
ZCB_API uint64_t zcb_cuda_address(const zcb_buffer *buffer);

/* Orders the stream after earlier work on the buffers, queues the copies that are due, and sets
 * each use's address. All of the uses begin, or none. A capturing stream is refused: put the
 * bracket round the graph's launch. On a card, the upload of a range of a ZCB_TO_GPU, ZCB_USE_ONCE
 * buffer (a band) may overlap the stream's earlier work. With wrapped memory that cannot be pinned,
 * the call may wait for the stream. */
ZCB_API zcb_status zcb_cuda_begin(struct CUstream_st *stream, zcb_use *uses, size_t count);

/* The accesses last until the work now on the stream is done. It may queue the copies back, and
 * does not wait for them. */
ZCB_API zcb_status zcb_cuda_end(struct CUstream_st *stream, zcb_use *uses, size_t count);

/* The accesses last until the work that `event` has recorded is done, on whichever stream. The
 * event may be recorded again or destroyed at once. */
ZCB_API zcb_status zcb_cuda_end_at(struct CUevent_st *event, zcb_use *uses, size_t count);

/* zcb_release, with its waits, for a buffer that work now on the stream uses without a bracket.
 * Wrapped memory must be read-only. */
ZCB_API zcb_status zcb_cuda_release_after(struct CUstream_st *stream, zcb_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
