/* Part of <zcbuf/opencv.hpp>: how a Mat keeps a buffer alive, and an access open. */
#ifndef ZCBUF_OPENCV_HOLDING_HPP
#define ZCBUF_OPENCV_HOLDING_HPP

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <opencv2/core.hpp>
#include <zcbuf/opencv/storage.hpp>

namespace zcb::opencv::detail {

/* The userdata of a Mat's UMatData. */
struct Hold {
    std::shared_ptr<Storage> storage;
    zcb_use use{}; /* open if the Mat is a MatAccess's */

    explicit Hold(std::shared_ptr<Storage> held) : storage(std::move(held)) {}
    Hold(const Hold &) = delete;
    Hold &operator=(const Hold &) = delete;
    ~Hold()
    {
        if (use.token) {
            zcb::report(zcb_cpu_end(&use));
            zcb::report(storage->hand_back());
            storage->open_mats.remove(this);
        }
    }
};

/* The blocks whose rows have gaps, by address. Mat::getUMat would take a gap for pixels, and the
 * one after the last row for memory; of the Mat it tells an allocator no more than its header. */
class PitchedBlocks {
public:
    void add(const cv::UMatData *block)
    {
        const std::lock_guard<std::mutex> held(lock_);
        blocks_.emplace(block->data, block);
    }

    void remove(const cv::UMatData *block) noexcept
    {
        const std::lock_guard<std::mutex> held(lock_);
        for (auto [entry, end] = blocks_.equal_range(block->data); entry != end; ++entry) {
            if (entry->second == block) {
                blocks_.erase(entry);
                return;
            }
        }
    }

    /* The bytes between the rows at this address, or zero if it is no such block. */
    size_t gap(const void *data, size_t pitch)
    {
        const std::lock_guard<std::mutex> held(lock_);
        const auto found = blocks_.find(data);
        return found != blocks_.end() ? pitch - 1 - (found->second->size - 1) % pitch : 0;
    }

private:
    std::mutex lock_;
    std::multimap<const void *, const cv::UMatData *> blocks_;
};

/* Never destroyed, and visible, as holding_allocator is. */
ZCB_API inline PitchedBlocks &pitched_blocks()
{
    static auto *const blocks = new PitchedBlocks;
    return *blocks;
}

/* Has no state, so that Mats may outlive whatever made them. New Mats get ordinary memory. */
class HoldingAllocator : public cv::MatAllocator {
public:
    cv::UMatData *allocate(int dims, const int *sizes, int type, void *data, size_t *steps,
                           cv::AccessFlag access, cv::UMatUsageFlags usage) const override
    {
        cv::UMatData *block =
            cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, steps, access, usage);
        if (data && steps && dims == 2 && block->size) {
            const size_t unused = steps[0] - static_cast<size_t>(sizes[1]) * steps[1];
            block->size -= unused ? std::min(unused, pitched_blocks().gap(data, steps[0])) : 0;
        }
        return block;
    }
    bool allocate(cv::UMatData *block, cv::AccessFlag, cv::UMatUsageFlags) const override
    {
        return block != nullptr;
    }
    void deallocate(cv::UMatData *block) const override
    {
        if (!block)
            return;
        pitched_blocks().remove(block);
        delete static_cast<Hold *>(block->userdata);
        delete block;
    }
};

/* Never destroyed, for the sake of static Mats. Visible, so that shared libraries agree on it. */
ZCB_API inline cv::MatAllocator *holding_allocator()
{
    static auto *const allocator = new HoldingAllocator;
    return allocator;
}

inline cv::UMatData *held_block(std::unique_ptr<Hold> hold, void *data, size_t size, size_t pitch)
{
    auto block = std::make_unique<cv::UMatData>(holding_allocator());
    block->data = block->origdata = static_cast<uchar *>(data);
    block->size = size;
    if (size % pitch)
        pitched_blocks().add(block.get());
    block->userdata = hold.release();
    return block.release();
}

inline const Hold *hold_of(const cv::Mat &mat)
{
    const bool ours = mat.u && mat.u->currAllocator == holding_allocator();
    return ours ? static_cast<const Hold *>(mat.u->userdata) : nullptr;
}

} // namespace zcb::opencv::detail

#endif
