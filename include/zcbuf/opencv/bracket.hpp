/* Part of <zcbuf/opencv.hpp>: a UMat's GPU bracket, and what is left of the UMat after it. */
#ifndef ZCBUF_OPENCV_BRACKET_HPP
#define ZCBUF_OPENCV_BRACKET_HPP

#include <memory>
#include <utility>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <zcbuf/opencv/holding.hpp>

namespace zcb::opencv::detail {

/* A GPU bracket, with the UMat that is good for as long as it is open. */
struct Bracket {
    std::shared_ptr<Storage> storage;
    cv::ocl::OpenCLExecutionContext execution;
    zcb_use use{};
    cv::UMat umat;

    _cl_command_queue *queue() const
    {
        return static_cast<_cl_command_queue *>(execution.getQueue().ptr());
    }

    void close();
};

/* Takes a UMat over when its guard ends. Copies of it may be anywhere, and OpenCV's kernels drop
 * theirs on the driver's thread, so it cannot be freed; it can only be cut off from the buffer. */
class EndedAllocator : public HoldingAllocator {
public:
    void deallocate(cv::UMatData *block) const override { delete block; }
    void map(cv::UMatData *, cv::AccessFlag) const override { refuse(); }

    /* Called by UMat::handle, and when the last Mat from UMat::getMat goes. */
    void unmap(cv::UMatData *block) const override
    {
        const std::unique_ptr<Bracket> left_open(
            static_cast<Bracket *>(std::exchange(block->userdata, nullptr)));
        if (!left_open)
            refuse();
        try {
            const cv::ocl::OpenCLExecutionContextScope as_before(left_open->execution);
            cv::ocl::getOpenCLAllocator()->unmap(block);
            left_open->close();
        } catch (const std::exception &error) {
            zcb::detail::error_handler.load()(ZCB_ERR_DRIVER, error.what());
        }
        left_open->storage->open_mats.remove(left_open.get());
    }

    void download(cv::UMatData *, void *, int, const size_t[], const size_t[], const size_t[],
                  const size_t[]) const override
    {
        refuse();
    }
    void upload(cv::UMatData *, const void *, int, const size_t[], const size_t[], const size_t[],
                const size_t[]) const override
    {
        refuse();
    }
    void copy(cv::UMatData *, cv::UMatData *, int, const size_t[], const size_t[], const size_t[],
              const size_t[], const size_t[], bool) const override
    {
        refuse();
    }

private:
    [[noreturn]] static void refuse()
    {
        throw Error(ZCB_ERR_INVALID, "a UMat was used after its UMatAccess had ended");
    }
};

inline const cv::MatAllocator *ended_allocator()
{
    static const auto *const allocator = new EndedAllocator;
    return allocator;
}

inline void Bracket::close()
{
    cv::UMatData *block = umat.u;
    if (block->copyOnMap()) /* the driver refused a map, so OpenCV made a copy */
        cv::fastFree(block->data);
    block->currAllocator = ended_allocator();
    block->handle = block->data = nullptr;
    block->mapcount = 0;
    /* With these flags, whatever wants the cl_mem asks the allocator first. */
    block->flags = cv::UMatData::COPY_ON_MAP | cv::UMatData::DEVICE_COPY_OBSOLETE;
    zcb::check(zcb_opencl_end(queue(), &use, 1));
    zcb::check(storage->hand_back());
}

} // namespace zcb::opencv::detail

#endif
