/* Part of <zcbuf/opencv.hpp>: OpenCV's OpenCL context and queue. */
#ifndef ZCBUF_OPENCV_CONTEXT_HPP
#define ZCBUF_OPENCV_CONTEXT_HPP

#include <opencv2/core/ocl.hpp>
#include <zcbuf/zcbuf.hpp>

namespace zcb::opencv {

/* The queue that OpenCV uses on this thread, not retained; null if it has no OpenCL device. */
inline _cl_command_queue *queue()
{
    return static_cast<_cl_command_queue *>(cv::ocl::Queue::getDefault().ptr());
}

/* A device on the context that OpenCV uses on this thread. */
inline Device adopt(const zcb_options &options = init<zcb_options>())
{
    const cv::ocl::OpenCLExecutionContext &current = cv::ocl::OpenCLExecutionContext::getCurrent();
    if (current.empty())
        throw Error(ZCB_ERR_NO_DEVICE, "OpenCV has no OpenCL device; it takes only a GPU unless "
                                       "OPENCV_OPENCL_DEVICE names another, as \":CPU:\" does");
    return Device::adopt(static_cast<_cl_context *>(current.getContext().ptr()),
                         static_cast<_cl_device_id *>(current.getDevice().ptr()), options);
}

/* The other way round: OpenCV uses the device's context on this thread, with a new queue. */
inline void attach(const Device &device)
{
    _cl_context *handle = zcb_opencl_context(device.get());
    if (!handle)
        throw Error(ZCB_ERR_WRONG_DEVICE, "OpenCV's UMats need an OpenCL device");
    /* OpenCV knows a context's devices only by its own objects for them. */
    const cv::ocl::Context context = cv::ocl::Context::fromHandle(handle);
    size_t index = 0;
    while (index + 1 < context.ndevices() &&
           context.device(index).ptr() != zcb_opencl_device_id(device.get()))
        index++;
    cv::ocl::OpenCLExecutionContext::create(context, context.device(index)).bind();
}

} // namespace zcb::opencv

#endif
