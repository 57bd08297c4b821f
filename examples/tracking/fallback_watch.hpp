#ifndef TRACKING_FALLBACK_WATCH_HPP
#define TRACKING_FALLBACK_WATCH_HPP

#include <opencv2/core/mat.hpp>
#include <stdexcept>
#include <string>
#include <utility>

/* When a kernel does not build or launch, OpenCV does the work on the CPU and says nothing. For
 * that it must ask the input's allocator for the pixels, so this stands in for the allocator. */
class FallbackWatch final : cv::MatAllocator {
public:
    explicit FallbackWatch(const cv::UMat &input)
        : watched_(input.u), real_(std::exchange(watched_->currAllocator, as_allocator()))
    {
    }
    FallbackWatch(const FallbackWatch &) = delete;
    FallbackWatch &operator=(const FallbackWatch &) = delete;
    ~FallbackWatch() override { watched_->currAllocator = real_; }

    void require_opencl(const std::string &stage) const
    {
        if (cpu_asked_)
            throw std::runtime_error("OpenCV ran " + stage +
                                     " on the CPU, as its OpenCL kernels failed on this device");
    }

private:
    const cv::MatAllocator *as_allocator() const { return this; }

    void map(cv::UMatData *block, cv::AccessFlag access) const override
    {
        cpu_asked_ = true;
        real_->map(block, access);
    }
    void download(cv::UMatData *block, void *to, int dims, const size_t sizes[],
                  const size_t offsets[], const size_t steps[],
                  const size_t to_steps[]) const override
    {
        cpu_asked_ = true;
        real_->download(block, to, dims, sizes, offsets, steps, to_steps);
    }

    void unmap(cv::UMatData *block) const override { real_->unmap(block); }
    void deallocate(cv::UMatData *block) const override { real_->deallocate(block); }
    bool allocate(cv::UMatData *block, cv::AccessFlag access,
                  cv::UMatUsageFlags usage) const override
    {
        return real_->allocate(block, access, usage);
    }
    cv::UMatData *allocate(int dims, const int *sizes, int type, void *data, size_t *steps,
                           cv::AccessFlag access, cv::UMatUsageFlags usage) const override
    {
        return real_->allocate(dims, sizes, type, data, steps, access, usage);
    }

    cv::UMatData *watched_;
    const cv::MatAllocator *real_;
    mutable bool cpu_asked_ = false;
};

#endif
