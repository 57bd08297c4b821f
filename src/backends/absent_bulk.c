/* zcbuf/bulk.h declares every API's calls, so those of a back end that was left out refuse. */
#include <zcbuf/bulk.h>

#include "core/error.h"

#ifndef ZCB_HAVE_CUDA
zcb_status zcb_cuda_upload(zcb_bulk *bulk, struct CUstream_st *stream, uint64_t to,
                           const void *from, size_t size)
{
    (void)bulk, (void)stream, (void)to, (void)from, (void)size;
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "this zcbuf was built without CUDA");
}

zcb_status zcb_cuda_download(zcb_bulk *bulk, struct CUstream_st *stream, void *to, uint64_t from,
                             size_t size)
{
    return zcb_cuda_upload(bulk, stream, from, to, size);
}
#endif

#ifndef ZCB_HAVE_OPENCL
zcb_status zcb_opencl_upload(zcb_bulk *bulk, struct _cl_command_queue *queue, struct _cl_mem *to,
                             size_t offset, const void *from, size_t size)
{
    (void)bulk, (void)queue, (void)to, (void)offset, (void)from, (void)size;
    return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "this zcbuf was built without OpenCL");
}

zcb_status zcb_opencl_download(zcb_bulk *bulk, struct _cl_command_queue *queue, void *to,
                               struct _cl_mem *from, size_t offset, size_t size)
{
    return zcb_opencl_upload(bulk, queue, from, offset, to, size);
}
#endif
