/* Part of <zcbuf/opencv.hpp>: the CPU's access to an Image. */
#ifndef ZCBUF_OPENCV_MAT_ACCESS_HPP
#define ZCBUF_OPENCV_MAT_ACCESS_HPP

#include <memory>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/guard.hpp>

namespace zcb::opencv {

/* The image as a Mat: *access, or access->at<T>(). Beginning waits for the GPU's work on it. A copy
 * of the Mat keeps the access open, so it never dangles. */
class MatAccess : public detail::Guard<cv::Mat> {
public:
    MatAccess(const Image &image, zcb_access access) : Guard(image, access)
    {
        auto hold = std::make_unique<detail::Hold>(storage_);
        hold->use = to_open();
        zcb::check(zcb_cpu_begin(&hold->use));
        auto *start = static_cast<uchar *>(hold->use.data);
        cv::Mat mat(layout_.size, layout_.type, start + layout_.offset, layout_.pitch);
        mat.datastart = start;
        mat.dataend = mat.datalimit = start + layout_.end;
        mat.u = detail::held_block(std::move(hold), start, layout_.end, layout_.pitch);
        mat.addref();
        mat.allocator = detail::holding_allocator();
        storage_->open_mats.add(mat.u->userdata, mat.u, 0);
        give(std::move(mat));
    }

    MatAccess(MatAccess &&) noexcept = default;
    ~MatAccess()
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
        if (!true_.u)
            return;
        {
            const cv::Mat image = std::move(true_);
            const cv::Mat result = std::move(given_);
            take_result(result, image);
        }
        storage_->open_mats.settle();
    }
};

} // namespace zcb::opencv

#endif
