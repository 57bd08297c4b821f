/* Part of <zcbuf/opencv.hpp>: what MatAccess and UMatAccess share. */
#ifndef ZCBUF_OPENCV_GUARD_HPP
#define ZCBUF_OPENCV_GUARD_HPP

#include <cstring>
#include <memory>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/image.hpp>

namespace zcb::opencv::detail {

/* What the two guards have in common: a header that OpenCV may replace, and the true one. */
template <class Header> class Guard {
public:
    Guard(const Guard &) = delete;
    Guard &operator=(const Guard &) = delete;

    /* Empty once the access has ended. */
    Header &operator*() noexcept { return given_; }
    Header *operator->() noexcept { return &given_; }
    const Header &operator*() const noexcept { return given_; }
    const Header *operator->() const noexcept { return &given_; }

protected:
    Guard(const Image &image, zcb_access access)
        : storage_(image.storage_), layout_(image.layout_), access_(access)
    {
        if (!storage_)
            throw Error(ZCB_ERR_INVALID, "the Image is empty");
        if (access != ZCB_OVERWRITE && storage_->result_lost.exchange(false))
            throw Error(ZCB_ERR_INVALID, "the last result for this image did not reach it");
        storage_->open_mats.settle();
    }
    Guard(Guard &&) noexcept = default;
    ~Guard() = default;

    zcb_use to_open() const
    {
        zcb_use use{};
        use.buffer = storage_->buffer;
        /* A region's bracket covers the image round it, since filters read there. */
        use.access = layout_.is_region && access_ == ZCB_OVERWRITE ? ZCB_WRITE : access_;
        /* What else the buffer holds must survive an overwrite. */
        const zcb_plane *plane = zcb_buffer_plane(use.buffer, 0);
        if (zcb_buffer_plane(use.buffer, 1) ||
            (plane && zcb_buffer_size(use.buffer) > plane->rows * plane->pitch)) {
            use.size = layout_.row_bytes();
            use.rows = static_cast<size_t>(layout_.size.height);
        }
        return use;
    }

    void give(Header header)
    {
        if (access_ == ZCB_OVERWRITE)
            storage_->result_lost = false;
        if (layout_.is_region)
            header.flags |= Header::SUBMATRIX_FLAG;
        given_ = true_ = std::move(header);
    }

    /* OpenCV gives an output new memory when it likes. An empty one means that there was none. */
    void take_result(const Header &result, const Header &image) const
    {
        if (access_ == ZCB_READ || result.u == image.u || result.empty())
            return;
        if (result.dims != 2 || result.size() != layout_.size || result.type() != layout_.type)
            throw Error(ZCB_ERR_INVALID, "OpenCV put a " +
                                             describe({result.cols, result.rows}, result.type()) +
                                             " result in memory of its own, because the image is " +
                                             describe(layout_.size, layout_.type));
        result.copyTo(image);
    }

    /* For a destructor, in a catch block. */
    void report_failure() const noexcept
    {
        storage_->result_lost = access_ != ZCB_READ;
        try {
            throw;
        } catch (const Error &error) {
            const size_t prefix = std::strlen(zcb_status_name(error.status())) + std::strlen(": ");
            zcb::detail::error_handler.load()(error.status(), error.what() + prefix);
        } catch (const std::exception &error) {
            zcb::detail::error_handler.load()(ZCB_ERR_DRIVER, error.what());
        }
    }

    std::shared_ptr<Storage> storage_;
    Layout layout_;
    zcb_access access_;
    Header true_;
    Header given_;
};

} // namespace zcb::opencv::detail

#endif
