/* Part of <zcbuf/opencv.hpp>: one buffer's pixels, for Mats and UMats alike. */
#ifndef ZCBUF_OPENCV_IMAGE_HPP
#define ZCBUF_OPENCV_IMAGE_HPP

#include <climits>
#include <memory>
#include <string>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/holding.hpp>

namespace zcb::opencv {

namespace detail {
template <class Header> class Guard;
}

/* A buffer with a size, a type and a pitch. Copies share the pixels, as those of a Mat do, and the
 * buffer goes with the last Image, guard or Mat. It may outlive its Device. */
class Image {
public:
    Image() = default;

    /* From the pool, with undefined pixels. hints.pitch_alignment pads the rows. */
    Image(const Device &device, cv::Size size, int type, const Desc &hints = Desc())
    {
        detail::check_hints(hints);
        detail::check_type(type);
        if (size.empty())
            throw Error(ZCB_ERR_INVALID, "an image cannot be " + detail::describe(size, type));
        *this = Image(device.alloc(detail::with_plane(hints, {size, type})), type);
    }

    /* Over a Mat or a region of one, which it keeps alive and which stays usable with no guard
     * whenever no UMatAccess is open. That of a PoolAllocator has its buffer already, and the hints
     * are not used. Any other is wrapped, which is slow: keep the Image. */
    Image(const Device &device, const cv::Mat &mat, const Desc &hints = Desc())
        : layout_{{mat.cols, mat.rows}, mat.type()}
    {
        detail::check_hints(hints);
        if (mat.empty() || mat.dims != 2)
            throw Error(ZCB_ERR_INVALID, "an image needs a Mat of two dimensions, with pixels");
        layout_.pitch = mat.step[0];
        layout_.end = layout_.span();
        if (const detail::Hold *hold = detail::hold_of(mat)) {
            join(device, *hold, mat);
            return;
        }
        storage_ = std::make_shared<detail::Storage>();
        storage_->wrapped = mat;
        const Desc desc = detail::with_plane(hints, layout_).flags(ZCB_CPU_AT_REST);
        storage_->own(device.wrap(mat.data, desc), true);
    }

    /* Over the first plane of a buffer that stays the caller's, such as a ring's. */
    Image(zcb_buffer *borrowed, int type) : storage_(std::make_shared<detail::Storage>())
    {
        detail::check_type(type);
        auto info = init<zcb_buffer_info>();
        zcb::check(zcb_buffer_get_info(borrowed, &info));
        const zcb_plane *plane = zcb_buffer_plane(borrowed, 0);
        if (!plane || plane->offset || info.handle_offset)
            throw Error(ZCB_ERR_INVALID, "an image needs a buffer that starts with a plane, and "
                                         "has no offset into its GPU handle");
        if ((info.flags & ZCB_LEARN) && (info.flags & ZCB_ACCEPT_OFFSET))
            throw Error(ZCB_ERR_INVALID, "with ZCB_LEARN and ZCB_ACCEPT_OFFSET a buffer may get an "
                                         "offset into its GPU handle, which a UMat cannot have");
        const auto pixel = static_cast<size_t>(CV_ELEM_SIZE(type));
        const auto channel = static_cast<size_t>(CV_ELEM_SIZE1(type));
        if (plane->row_bytes % pixel || plane->pitch % channel || plane->rows > INT_MAX ||
            plane->pitch > INT_MAX)
            throw Error(ZCB_ERR_INVALID, std::to_string(plane->rows) + " rows of " +
                                             std::to_string(plane->row_bytes) + " bytes, " +
                                             std::to_string(plane->pitch) + " apart, are no " +
                                             cv::typeToString(type) + " image");
        layout_ = {{static_cast<int>(plane->row_bytes / pixel), static_cast<int>(plane->rows)},
                   type,
                   plane->pitch};
        layout_.end = layout_.span();
        storage_->buffer = borrowed;
        storage_->at_rest = (info.flags & ZCB_CPU_AT_REST) != 0;
    }

    /* The same, but takes the buffer over. If this throws, the caller still has it. */
    Image(Buffer &&buffer, int type) : Image(buffer.get(), type)
    {
        storage_->owned = std::move(buffer);
    }

    cv::Size size() const noexcept { return layout_.size; }
    int type() const noexcept { return layout_.type; }
    size_t pitch() const noexcept { return layout_.pitch; }

    /* For brackets of your own, as round another library's kernels. Do not release it. If the
     * image is over a Mat, zcb_reclaim hands the pixels back after such a bracket. */
    zcb_buffer *get() const noexcept { return storage_ ? storage_->buffer : nullptr; }
    explicit operator bool() const noexcept { return get() != nullptr; }

    zcb_buffer_info info() const
    {
        auto facts = init<zcb_buffer_info>();
        zcb::check(zcb_buffer_get_info(get(), &facts));
        return facts;
    }

private:
    template <class> friend class detail::Guard;

    void join(const Device &device, const detail::Hold &hold, const cv::Mat &mat)
    {
        if (hold.use.token)
            throw Error(ZCB_ERR_CONFLICT, "the Mat is a MatAccess's; use the Image that it is of");
        if (hold.storage->device != device.get())
            throw Error(ZCB_ERR_WRONG_DEVICE, "the Mat is from another device's allocator");
        storage_ = hold.storage;
        layout_.offset = static_cast<size_t>(mat.data - mat.u->data);
        layout_.is_region = mat.isSubmatrix() || layout_.span() != mat.u->size;
        layout_.end = static_cast<size_t>(mat.dataend - mat.u->data);
    }

    std::shared_ptr<detail::Storage> storage_;
    detail::Layout layout_;
};

} // namespace zcb::opencv

#endif
