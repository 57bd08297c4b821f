/* Part of <zcbuf/opencv.hpp>: getting back the Mats that OpenCV's kernels hold. */
#ifndef ZCBUF_OPENCV_OPEN_MATS_HPP
#define ZCBUF_OPENCV_OPEN_MATS_HPP

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

namespace zcb::opencv::detail {

/* How many UMats hold a block that no Mat does. Zero means that a thread is just letting go. */
inline std::optional<int> umats_without_a_mat(cv::UMatData *block, int own_umats)
{
    /* Mat::getUMat adds to both counts, and a Mat only to refcount. */
    const int umats = CV_XADD(&block->urefcount, 0) - own_umats;
    return CV_XADD(&block->refcount, 0) <= umats ? std::optional(umats) : std::nullopt;
}

/* A kernel that reads a Mat through Mat::getUMat holds it past the call, and OpenCV lets go only
 * when it next makes a UMat. This brings that about, for as long as `count` has a value. */
template <class Count> void free_from_kernels(Count count)
{
    std::optional<int> umats = count();
    if (!umats)
        return;
    if (*umats)
        cv::ocl::finish();
    /* There is nothing to wait on. OpenCV drops a kernel's UMats in an event callback, which may
     * run after clFinish and after any callback of ours, and only puts them on a private list. The
     * limit is for a UMat that the program has kept, whose counts look just the same. */
    const auto limit = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    while (umats && std::chrono::steady_clock::now() < limit) {
        if (*umats)
            static_cast<void>(cv::UMat(1, 1, CV_8UC1));
        umats = count();
        if (umats)
            std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
}

/* The Mats that hold a buffer's accesses open. */
class OpenMats {
public:
    void add(const void *access, cv::UMatData *block, int own_umats)
    {
        const std::lock_guard<std::mutex> held(lock_);
        entries_.push_back({access, block, own_umats});
    }

    void remove(const void *access) noexcept
    {
        const std::lock_guard<std::mutex> held(lock_);
        const auto found = std::find_if(entries_.begin(), entries_.end(),
                                        [&](const Entry &entry) { return entry.access == access; });
        if (found != entries_.end())
            entries_.erase(found);
    }

    /* Ends the accesses that only kernels hold open. */
    void settle()
    {
        free_from_kernels([this] {
            std::optional<int> all;
            const std::lock_guard<std::mutex> held(lock_);
            for (const Entry &entry : entries_) {
                if (const auto umats = umats_without_a_mat(entry.block, entry.own_umats))
                    all = all.value_or(0) + *umats;
            }
            return all;
        });
    }

private:
    struct Entry {
        const void *access;
        cv::UMatData *block;
        int own_umats;
    };

    std::mutex lock_;
    std::vector<Entry> entries_;
};

} // namespace zcb::opencv::detail

#endif
