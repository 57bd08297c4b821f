/* Part of <zcbuf/opencv.hpp>: the GPU's access to an Image. */
#ifndef ZCBUF_OPENCV_UMAT_ACCESS_HPP
#define ZCBUF_OPENCV_UMAT_ACCESS_HPP

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <zcbuf/opencv/bracket.hpp>
#include <zcbuf/opencv/context.hpp>
#include <zcbuf/opencv/guard.hpp>

namespace zcb::opencv {

/* The image as a UMat, for the work queued on this thread's OpenCV queue while it lives. It waits
 * for none of it, unless the image is over a Mat or otherwise ZCB_CPU_AT_REST: then the end waits,
 * and hands the pixels back. A copy of the UMat throws if it is used after the end. */
class UMatAccess : public detail::Guard<cv::UMat> {
public:
    UMatAccess(const Image &image, zcb_access access)
        : Guard(image, access), bracket_(std::make_unique<detail::Bracket>())
    {
        bracket_->storage = storage_;
        bracket_->execution = cv::ocl::OpenCLExecutionContext::getCurrent();
        if (bracket_->execution.empty())
            throw Error(ZCB_ERR_NO_DEVICE, "OpenCV has no OpenCL device on this thread; call "
                                           "zcb::opencv::attach on it");
        auto block = std::make_unique<cv::UMatData>(cv::ocl::getOpenCLAllocator());
        block->handle = begin();
        block->size = layout_.end;
        block->markHostCopyObsolete(true);

        /* cv::ocl::convertFromBuffer would drop the pitch, and hold the cl_mem past the end. */
        cv::UMat &umat = bracket_->umat;
        umat.flags = cv::UMat::MAGIC_VAL | layout_.type;
        umat.dims = 2;
        umat.rows = layout_.size.height;
        umat.cols = layout_.size.width;
        umat.step[0] = layout_.pitch;
        umat.step[1] = static_cast<size_t>(CV_ELEM_SIZE(layout_.type));
        umat.offset = layout_.offset;
        umat.updateContinuityFlag();
        umat.u = block.release();
        umat.addref();
        give(umat);
    }

    UMatAccess(UMatAccess &&) noexcept = default;
    ~UMatAccess()
    {
        try {
            end();
        } catch (...) {
            report_failure();
        }
    }

    /* Ends it early, and failures throw. A second call does nothing. */
    void end()
    {
        if (!bracket_)
            return;
        try {
            settle();
        } catch (...) {
            close();
            throw;
        }
        close();
    }

private:
    void *begin()
    {
        zcb_use &use = bracket_->use = to_open();
        const zcb_status status = zcb_opencl_begin(bracket_->queue(), &use, 1);
        if (status != ZCB_OK) {
            std::string message = zcb_error();
            const int driver_code = zcb_driver_error();
            if (status == ZCB_ERR_WRONG_DEVICE)
                message += "; OpenCV's context is per thread, and zcb::opencv::attach sets it";
            storage_->hand_back();
            throw Error(status, message, driver_code);
        }
        if (!use.handle) {
            zcb::check(zcb_gpu_cancel(&use, 1));
            zcb::check(storage_->hand_back());
            throw Error(ZCB_ERR_INVALID, "a UMat needs a cl_mem, and this buffer has a pointer");
        }
        return use.handle;
    }

    /* Sees that the result is in the buffer, or on its way there on the bracket's queue. */
    void settle()
    {
        const cv::UMat image = std::move(true_);
        const cv::UMat result = std::move(given_);
        if (queue() != bracket_->queue()) {
            cv::ocl::finish(); /* what was queued there may be using the buffer */
            throw Error(ZCB_ERR_CONFLICT, "OpenCV's queue is not the one on which the UMatAccess "
                                          "began, so its work may have run out of order");
        }
        take_result(result, image);
        /* Where a map was refused, OpenCV's own copy may be the latest. This sends it back. */
        if (image.u->copyOnMap() && !image.u->hostCopyObsolete() && !image.u->refcount)
            image.handle(cv::ACCESS_READ);
    }

    /* A Mat from UMat::getMat has the cl_mem mapped, so the last of those ends the bracket. */
    void close()
    {
        std::unique_ptr<detail::Bracket> bracket = std::move(bracket_);
        cv::UMatData *block = bracket->umat.u;
        detail::free_from_kernels([block] {
            const std::lock_guard<cv::UMatData> as_opencv_unmaps(*block);
            return block->mapcount ? detail::umats_without_a_mat(block, 1) : std::nullopt;
        });
        if (!block->refcount) {
            bracket->close();
            return;
        }
        const cv::Mat last_if_others_go_now = bracket->umat.getMat(cv::ACCESS_READ);
        const void *access = block->userdata = bracket.release();
        block->currAllocator = detail::ended_allocator();
        storage_->open_mats.add(access, block, 1);
    }

    std::unique_ptr<detail::Bracket> bracket_;
};

} // namespace zcb::opencv

#endif
