/* Part of <zcbuf/opencv.hpp>: the buffer behind an image, and where its pixels are. */
#ifndef ZCBUF_OPENCV_STORAGE_HPP
#define ZCBUF_OPENCV_STORAGE_HPP

#include <atomic>
#include <string>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/open_mats.hpp>
#include <zcbuf/zcbuf.hpp>

namespace zcb::opencv::detail {

/* A buffer, for as long as an Image, a guard or a Mat refers to it. */
struct Storage {
    cv::Mat wrapped; /* before `owned`, so that the memory goes after its buffer */
    Buffer owned;
    zcb_buffer *buffer = nullptr;
    zcb_device *device = nullptr; /* an allocator's; only ever compared */
    bool at_rest = false;
    std::atomic<bool> result_lost{false};
    OpenMats open_mats;

    void own(Buffer made, bool cpu_at_rest)
    {
        owned = std::move(made);
        buffer = owned.get();
        at_rest = cpu_at_rest;
    }

    /* While another access is open this is left to that one's end. */
    zcb_status hand_back() const noexcept
    {
        const zcb_status status = at_rest ? zcb_reclaim(buffer, ZCB_FOREVER) : ZCB_OK;
        return status == ZCB_ERR_CONFLICT ? ZCB_OK : status;
    }
};

/* Where an image is in its buffer. */
struct Layout {
    cv::Size size;
    int type = 0;
    size_t pitch = 0;
    size_t offset = 0;
    size_t end = 0;         /* filters look for neighbours up to here, so it leaves out padding */
    bool is_region = false; /* of a larger image in the same buffer */

    size_t row_bytes() const
    {
        return static_cast<size_t>(size.width) * static_cast<size_t>(CV_ELEM_SIZE(type));
    }
    size_t span() const { return pitch * static_cast<size_t>(size.height - 1) + row_bytes(); }
};

inline void check_hints(const Desc &hints)
{
    const zcb_desc *raw = hints.get();
    if (raw->size || raw->planes[0].rows || raw->on_release)
        throw Error(ZCB_ERR_INVALID, "an image's description has no size, planes or on_release");
    if (raw->flags & (ZCB_ACCEPT_OFFSET | ZCB_ACCEPT_POINTER))
        throw Error(ZCB_ERR_INVALID, "a UMat takes neither ZCB_ACCEPT_OFFSET nor "
                                     "ZCB_ACCEPT_POINTER");
}

inline void check_type(int type)
{
    if (type != CV_MAT_TYPE(type))
        throw Error(ZCB_ERR_INVALID, std::to_string(type) + " is no OpenCV type");
}

inline Desc with_plane(Desc hints, const Layout &layout)
{
    return hints.plane(layout.row_bytes(), static_cast<size_t>(layout.size.height), layout.pitch);
}

inline std::string describe(cv::Size size, int type)
{
    return std::to_string(size.width) + "x" + std::to_string(size.height) + " " +
           cv::typeToString(type);
}

} // namespace zcb::opencv::detail

#endif
