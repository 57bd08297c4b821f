/* Part of <zcbuf/opencv.hpp>: Mats in shared memory. */
#ifndef ZCBUF_OPENCV_ALLOCATOR_HPP
#define ZCBUF_OPENCV_ALLOCATOR_HPP

#include <forward_list>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/holding.hpp>

namespace zcb::opencv {

/* Gives Mats ZCB_CPU_AT_REST buffers, on a device of any API: frame.allocator = allocator.get().
 * It keeps the device open. Its Mats may outlive it, and get ordinary memory if they are created
 * anew after that; so do those that the pool refuses. */
class PoolAllocator {
public:
    /* Tries one allocation, so that a description which no method meets fails here. */
    explicit PoolAllocator(const Device &device, const Desc &hints = Desc())
    {
        detail::check_hints(hints);
        auto settings = std::make_shared<Settings>(Settings{device.share(), hints, {}});
        if (const char *method = hints.get()->method)
            settings->hints.method(settings->method.assign(method).c_str());
        static_cast<void>(device.alloc(Desc(settings->hints.flags(ZCB_CPU_AT_REST)).size(1)));
        settings_ = std::move(settings);
        source_ = lasting_source(settings_);
    }

    cv::MatAllocator *get() const noexcept { return source_; }

    /* An empty Mat that will use it. */
    cv::Mat mat() const
    {
        cv::Mat empty;
        empty.allocator = source_;
        return empty;
    }

private:
    struct Settings {
        std::shared_ptr<zcb_device> device;
        Desc hints;
        std::string method;
    };

    class Source : public detail::HoldingAllocator {
    public:
        explicit Source(std::weak_ptr<const Settings> settings) : settings_(std::move(settings)) {}

        using HoldingAllocator::allocate;
        cv::UMatData *allocate(int dims, const int *sizes, int type, void *data, size_t *steps,
                               cv::AccessFlag access, cv::UMatUsageFlags usage) const override
        {
            const std::shared_ptr<const Settings> settings = settings_.lock();
            try {
                if (settings && !data && steps && dims >= 1)
                    return from_pool(*settings, dims, sizes, type, steps);
            } catch (const Error &) { // NOLINT(bugprone-empty-catch): ordinary memory will do
            }
            return HoldingAllocator::allocate(dims, sizes, type, data, steps, access, usage);
        }

    private:
        static cv::UMatData *from_pool(const Settings &settings, int dims, const int *sizes,
                                       int type, size_t *steps)
        {
            auto bytes = static_cast<size_t>(CV_ELEM_SIZE(type));
            for (int dim = dims - 1; dim >= 0; dim--) {
                steps[dim] = bytes;
                if (__builtin_mul_overflow(bytes, sizes[dim], &bytes))
                    throw std::bad_array_new_length();
            }
            Desc desc = settings.hints;
            if (dims == 2)
                desc.plane(steps[0], static_cast<size_t>(sizes[0]));
            else
                desc.size(bytes);

            auto storage = std::make_shared<detail::Storage>();
            storage->device = settings.device.get();
            zcb_buffer *buffer = nullptr;
            zcb::check(zcb_alloc(storage->device, desc.get(), &buffer));
            storage->own(Buffer(buffer), true);
            if (dims == 2) {
                const zcb_plane &plane = storage->owned.plane();
                if (plane.pitch % static_cast<size_t>(CV_ELEM_SIZE1(type)))
                    throw Error(ZCB_ERR_INVALID, "the pitch would split a channel");
                steps[0] = plane.pitch;
                bytes = plane.pitch * (plane.rows - 1) + plane.row_bytes;
            }
            return detail::held_block(std::make_unique<detail::Hold>(std::move(storage)),
                                      zcb_buffer_data(buffer), bytes, steps[0]);
        }

        std::weak_ptr<const Settings> settings_;
    };

    /* OpenCV copies the pointer from Mat to Mat and keeps no count, so it must never dangle. */
    static Source *lasting_source(const std::shared_ptr<const Settings> &settings)
    {
        static std::mutex lock;
        static auto *const sources = new std::forward_list<Source>;
        const std::lock_guard<std::mutex> held(lock);
        return &sources->emplace_front(settings);
    }

    std::shared_ptr<const Settings> settings_;
    Source *source_ = nullptr;
};

/* The buffer behind a Mat of a PoolAllocator or a MatAccess, or else null. The Mat owns it. After
 * a GPU bracket of your own, zcb_reclaim hands an allocator's Mat back. */
inline zcb_buffer *buffer_of(const cv::Mat &mat)
{
    const detail::Hold *hold = detail::hold_of(mat);
    return hold ? hold->storage->buffer : nullptr;
}

} // namespace zcb::opencv

#endif
