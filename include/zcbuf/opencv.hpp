/* zcbuf for OpenCV 4, from 4.5: one image as a Mat and as a UMat. docs/opencv.md is the guide.
 *
 *     zcb::Device device = zcb::opencv::adopt();
 *     zcb::opencv::Image frame(device, size, CV_8UC3), gray(device, size, CV_8UC1);
 *
 *     capture.read(*zcb::opencv::MatAccess(frame, ZCB_OVERWRITE));
 *     {
 *         zcb::opencv::UMatAccess in(frame, ZCB_READ), out(gray, ZCB_OVERWRITE);
 *         cv::cvtColor(*in, *out, cv::COLOR_BGR2GRAY);
 *     }
 *     zcb::opencv::MatAccess result(gray, ZCB_READ);
 *
 * Images and allocators may be used from any thread, and a guard from one thread at a time. It
 * needs OpenCV's core module, and no OpenCL header or library.
 */
#ifndef ZCBUF_OPENCV_HPP
#define ZCBUF_OPENCV_HPP

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <cstring>
#include <forward_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <zcbuf/zcbuf.hpp>

#if CV_VERSION_MAJOR != 4 || CV_VERSION_MINOR < 5
#error "zcbuf/opencv.hpp needs OpenCV 4.5 or a later 4.x"
#endif

namespace zcb::opencv {

/* ---- Contexts ------------------------------------------------------------------------------ */

/* The queue that OpenCV uses on this thread, not retained; null if it has no OpenCL device. */
inline _cl_command_queue *queue()
{
    return static_cast<_cl_command_queue *>(cv::ocl::Queue::getDefault().ptr());
}

/* A device on the context that OpenCV uses on this thread. */
inline Device adopt(const zcb_options &options = init<zcb_options>())
{
    const cv::ocl::OpenCLExecutionContext &current = cv::ocl::OpenCLExecutionContext::getCurrent();
    if (current.empty())
        throw Error(ZCB_ERR_NO_DEVICE, "OpenCV has no OpenCL device; it takes only a GPU unless "
                                       "OPENCV_OPENCL_DEVICE names another, as \":CPU:\" does");
    return Device::adopt(static_cast<_cl_context *>(current.getContext().ptr()),
                         static_cast<_cl_device_id *>(current.getDevice().ptr()), options);
}

/* The other way round: OpenCV uses the device's context on this thread, with a new queue. */
inline void attach(const Device &device)
{
    _cl_context *handle = zcb_opencl_context(device.get());
    if (!handle)
        throw Error(ZCB_ERR_WRONG_DEVICE, "OpenCV's UMats need an OpenCL device");
    /* OpenCV knows a context's devices only by its own objects for them. */
    const cv::ocl::Context context = cv::ocl::Context::fromHandle(handle);
    size_t index = 0;
    while (index + 1 < context.ndevices() &&
           context.device(index).ptr() != zcb_opencl_device_id(device.get()))
        index++;
    cv::ocl::OpenCLExecutionContext::create(context, context.device(index)).bind();
}

/* ---- What Mats and UMats hold on to -------------------------------------------------------- */

namespace detail {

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
    /* The driver's callback may come late, but a UMat that the program has kept never goes. */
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
            report(zcb_cpu_end(&use));
            report(storage->hand_back());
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

template <class Header> class Guard;

} // namespace detail

/* ---- Mats in shared memory ----------------------------------------------------------------- */

/* Gives Mats ZCB_CPU_AT_REST buffers, on a device of any API: frame.allocator = allocator.get().
 * It keeps the device open. Its Mats may outlive it, and get ordinary memory if they are created
 * anew after that; so do those that the pool refuses. */
class MatAllocator {
public:
    /* Tries one allocation, so that a description which no method meets fails here. */
    explicit MatAllocator(const Device &device, const Desc &hints = Desc())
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
            check(zcb_alloc(storage->device, desc.get(), &buffer));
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

/* The buffer behind a Mat of a MatAllocator or a MatAccess, or else null. The Mat owns it. After
 * a GPU bracket of your own, zcb_reclaim hands an allocator's Mat back. */
inline zcb_buffer *buffer_of(const cv::Mat &mat)
{
    const detail::Hold *hold = detail::hold_of(mat);
    return hold ? hold->storage->buffer : nullptr;
}

/* ---- Images -------------------------------------------------------------------------------- */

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
     * whenever no UMatAccess is open. That of a MatAllocator has its buffer already, and the hints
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
        check(zcb_buffer_get_info(borrowed, &info));
        const zcb_plane *plane = zcb_buffer_plane(borrowed, 0);
        if (!plane || plane->offset || info.handle_offset)
            throw Error(ZCB_ERR_INVALID, "an image needs a buffer that starts with a plane, and "
                                         "has no offset into its GPU handle");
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
        check(zcb_buffer_get_info(get(), &facts));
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

/* ---- Access -------------------------------------------------------------------------------- */

namespace detail {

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
    check(zcb_opencl_end(queue(), &use, 1));
    check(storage->hand_back());
}

} // namespace detail

/* The image as a Mat: *access, or access->at<T>(). Beginning waits for the GPU's work on it. A copy
 * of the Mat keeps the access open, so it never dangles. */
class MatAccess : public detail::Guard<cv::Mat> {
public:
    MatAccess(const Image &image, zcb_access access) : Guard(image, access)
    {
        auto hold = std::make_unique<detail::Hold>(storage_);
        hold->use = to_open();
        check(zcb_cpu_begin(&hold->use));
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
            check(zcb_gpu_cancel(&use, 1));
            check(storage_->hand_back());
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
