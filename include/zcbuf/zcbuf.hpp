/* zcbuf for C++17: handles, access guards and an allocator. docs/cpp.md is the guide.
 *
 *     auto device = zcb::Device::adopt(context);
 *     auto frame = device.alloc(zcb::Desc(size).flow(ZCB_TO_GPU));
 *     {
 *         zcb::CpuAccess cpu(zcb::overwriting(frame));
 *         capture_into(cpu.data());
 *     }
 *     zcb::GpuAccess gpu(queue, zcb::reading(frame));
 *
 * Each call waits, and may be used from threads, as the C function of the same name. Failures throw
 * zcb::Error. Destructors never throw: they report to the handler of set_error_handler. Every
 * handle gives its C object with get(), for the calls that are not repeated here. Moving,
 * resetting or destroying a handle needs it to itself. Namespace detail is private, and may change.
 */
#ifndef ZCBUF_ZCBUF_HPP
#define ZCBUF_ZCBUF_HPP

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <zcbuf/cuda.h>
#include <zcbuf/level_zero.h>
#include <zcbuf/opencl.h>
#include <zcbuf/zcbuf.h>

namespace zcb {

/* ---- Errors -------------------------------------------------------------------------------- */

/* A failed call, with its own copy of the message. The wording may change; go by status(). */
class Error : public std::runtime_error {
public:
    Error(zcb_status status, const std::string &message, int driver_code = 0)
        : std::runtime_error(std::string(zcb_status_name(status)) + ": " + message),
          status_(status), driver_code_(driver_code)
    {
    }

    zcb_status status() const noexcept { return status_; }
    int driver_code() const noexcept { return driver_code_; }

private:
    zcb_status status_;
    int driver_code_;
};

/* Throws unless the C call that has just returned gave ZCB_OK. The headers qualify this and report,
 * since a zcb_status argument would also find a program's own global functions of those names. */
inline void check(zcb_status status)
{
    if (status != ZCB_OK)
        throw Error(status, zcb_error(), zcb_driver_error());
}

/* Told of a failure that a destructor cannot throw, on that destructor's thread. */
using ErrorHandler = void (*)(zcb_status status, const char *message) noexcept;

namespace detail {

inline void print_error(zcb_status status, const char *message) noexcept
{
    std::fprintf(stderr, "zcbuf: %s in a destructor: %s\n", zcb_status_name(status), message);
}

/* Visible, so that the shared libraries of a program have one between them. */
ZCB_API inline std::atomic<ErrorHandler> error_handler{print_error};

} // namespace detail

/* Returns the handler before it. The default, which nullptr brings back, prints to stderr. */
inline ErrorHandler set_error_handler(ErrorHandler handler) noexcept
{
    return detail::error_handler.exchange(handler ? handler : detail::print_error);
}

/* check(), for code that must not throw. */
inline void report(zcb_status status) noexcept
{
    if (status != ZCB_OK)
        detail::error_handler.load()(status, zcb_error());
}

/* ZCB_INIT as a function: auto options = init<zcb_options>(); */
template <class Struct> Struct init() noexcept
{
    return ZCB_INIT(Struct);
}

/* ---- Descriptions -------------------------------------------------------------------------- */

/* A zcb_desc, written as a chain: Desc().plane(3 * width, height).flow(ZCB_TO_GPU)
 * A plain value, which owns nothing. */
class Desc {
public:
    Desc() = default;
    explicit Desc(size_t bytes) noexcept { raw_.size = bytes; }
    explicit Desc(const zcb_desc &raw) noexcept : raw_(raw) {}

    Desc &size(size_t bytes) noexcept { return set(raw_.size, bytes); }
    Desc &pitch_alignment(size_t bytes) noexcept { return set(raw_.pitch_alignment, bytes); }
    Desc &flow(zcb_flow value) noexcept { return set(raw_.flow, value); }
    Desc &gpu_use(zcb_gpu_use value) noexcept { return set(raw_.gpu_use, value); }
    Desc &gpu_passes(uint32_t count) noexcept { return set(raw_.gpu_passes, count); }
    Desc &gpu_width(zcb_gpu_width value) noexcept { return set(raw_.gpu_width, value); }
    Desc &cpu_use(zcb_cpu_use value) noexcept { return set(raw_.cpu_use, value); }
    Desc &policy(zcb_policy value) noexcept { return set(raw_.policy, value); }

    /* Adds to the flags that are set already. */
    Desc &flags(uint32_t more) noexcept { return set(raw_.flags, raw_.flags | more); }

    /* The text is not copied. */
    Desc &method(const char *name) noexcept { return set(raw_.method, name); }

    /* The callback must not throw. */
    Desc &on_release(void (*callback)(void *), void *context) noexcept
    {
        raw_.context = context;
        return set(raw_.on_release, callback);
    }

    /* Adds the next plane. */
    Desc &plane(size_t row_bytes, size_t rows, size_t pitch = 0, size_t offset = 0)
    {
        if (!row_bytes || !rows)
            throw Error(ZCB_ERR_INVALID, "a plane needs at least one row of one byte");
        for (zcb_plane &next : raw_.planes) {
            if (!next.rows)
                return set(next, zcb_plane{row_bytes, rows, pitch, offset});
        }
        throw Error(ZCB_ERR_INVALID, "a buffer has at most ZCB_MAX_PLANES planes");
    }

    const zcb_desc *get() const noexcept { return &raw_; }

private:
    template <class Field> Desc &set(Field &field, Field value) noexcept
    {
        field = value;
        return *this;
    }

    zcb_desc raw_ = init<zcb_desc>();
};

/* ---- Handles ------------------------------------------------------------------------------- */

namespace detail {

/* Owns an object whose destruction can be refused. */
template <class Object, zcb_status (*destroy)(Object *)> class Handle {
public:
    Handle() = default;
    explicit Handle(Object *owned) noexcept : object_(owned) {}

    Object *get() const noexcept { return object_.get(); }
    explicit operator bool() const noexcept { return object_ != nullptr; }

    /* Hands the C object, and the duty to release it, to the caller. */
    [[nodiscard]] Object *detach() noexcept { return object_.release(); }

    /* What the destructor does, but failures throw. While an access is open, the object stays. */
    void reset()
    {
        zcb_status status = object_ ? destroy(object_.get()) : ZCB_OK;
        if (status != ZCB_ERR_CONFLICT)
            static_cast<void>(detach());
        zcb::check(status);
    }

private:
    struct Destroy {
        void operator()(Object *object) const noexcept { zcb::report(destroy(object)); }
    };
    std::unique_ptr<Object, Destroy> object_;
};

} // namespace detail

/* Owns a zcb_buffer, from Device::alloc or Device::wrap or taken over. Threads may share it.
 * Destroying it waits as zcb_release does. It may outlive its Device, and then always waits for its
 * work. */
class Buffer : public detail::Handle<zcb_buffer, zcb_release> {
public:
    using Handle::Handle;

    size_t size() const noexcept { return zcb_buffer_size(get()); }

    const zcb_plane &plane(size_t index = 0) const
    {
        if (const zcb_plane *found = zcb_buffer_plane(get(), index))
            return *found;
        throw Error(ZCB_ERR_INVALID, "the buffer has no plane " + std::to_string(index));
    }

    /* Null without ZCB_FIXED_ADDRESS. Having it is no right of access. */
    template <class T = void> T *data() const noexcept
    {
        return static_cast<T *>(zcb_buffer_data(get()));
    }

    zcb_buffer_info info() const
    {
        auto facts = init<zcb_buffer_info>();
        zcb::check(zcb_buffer_get_info(get(), &facts));
        return facts;
    }

    /* Waits for the GPU and hands a ZCB_CPU_AT_REST buffer back to CPU code. */
    void reclaim() const { zcb::check(zcb_reclaim(get(), ZCB_FOREVER)); }
};

/* Owns a zcb_ring, from Device::ring or taken over, and with it the frames. Threads may share it,
 * and take sleeps. Destroying it waits as zcb_ring_destroy does, and no thread may be taking. */
class Ring : public detail::Handle<zcb_ring, zcb_ring_destroy> {
public:
    using Handle::Handle;

    /* The stage's next frame, or null when no more will come. Running out of time throws. */
    [[nodiscard]] zcb_frame *take(zcb_stage stage, uint64_t timeout_ns = ZCB_FOREVER) const
    {
        zcb_frame *frame = nullptr;
        zcb_status status = zcb_ring_take(get(), stage, timeout_ns, &frame);
        if (status != ZCB_END)
            zcb::check(status);
        return frame;
    }

    void pass(zcb_frame *frame) const { zcb::check(zcb_ring_pass(get(), frame)); }
    void finish() const { zcb::check(zcb_ring_finish(get())); }
    void stop() const { zcb::check(zcb_ring_stop(get())); }
};

/* Owns a zcb_device, unless borrowed, and threads may share it. The device is closed once this and
 * the Allocators made from it have gone, which waits for the GPU as zcb_close does. */
class Device {
public:
    Device() = default;
    explicit Device(zcb_device *owned) : device_(owned, close) {}
    Device(Device &&) noexcept = default;
    Device &operator=(Device &&) noexcept = default;

    static Device open(const char *name = nullptr, const zcb_options &options = init<zcb_options>())
    {
        zcb_device *device = nullptr;
        zcb::check(zcb_open(name, &options, &device));
        return Device(device);
    }

    /* On the caller's cl_context. */
    static Device adopt(_cl_context *context, _cl_device_id *id = nullptr,
                        const zcb_options &options = init<zcb_options>())
    {
        zcb_device *device = nullptr;
        zcb::check(zcb_opencl_adopt(context, id, &options, &device));
        return Device(device);
    }

    /* On the caller's CUcontext; CUcontext{} is the current one. */
    static Device adopt(CUctx_st *context, const zcb_options &options = init<zcb_options>())
    {
        zcb_device *device = nullptr;
        zcb::check(zcb_cuda_adopt(context, &options, &device));
        return Device(device);
    }

    /* For a device that the caller closes, after its Allocators have gone. */
    static Device borrow(zcb_device *device)
    {
        Device borrowed;
        borrowed.device_.reset(device, [](zcb_device * /*unowned*/) {});
        return borrowed;
    }

    zcb_device *get() const noexcept { return device_.get(); }
    explicit operator bool() const noexcept { return get() != nullptr; }

    /* For an object that must keep the device open, whatever becomes of this handle. */
    std::shared_ptr<zcb_device> share() const noexcept { return device_; }

    [[nodiscard]] Buffer alloc(const Desc &desc) const
    {
        zcb_buffer *buffer = nullptr;
        zcb::check(zcb_alloc(get(), desc.get(), &buffer));
        return Buffer(buffer);
    }

    [[nodiscard]] Buffer wrap(const void *data, const Desc &desc) const
    {
        zcb_buffer *buffer = nullptr;
        zcb::check(zcb_wrap(get(), data, desc.get(), &buffer));
        return Buffer(buffer);
    }

    /* One of the two descriptions may be std::nullopt. */
    [[nodiscard]] Ring ring(const std::optional<Desc> &input, const std::optional<Desc> &output,
                            size_t depth) const
    {
        zcb_ring *made = nullptr;
        zcb::check(zcb_ring_create(get(), input ? input->get() : nullptr,
                                   output ? output->get() : nullptr, depth, &made));
        return Ring(made);
    }

    zcb_device_info info() const
    {
        auto facts = init<zcb_device_info>();
        zcb::check(zcb_device_get_info(get(), &facts));
        return facts;
    }

    zcb_counters counters() const
    {
        auto counted = init<zcb_counters>();
        zcb::check(zcb_device_get_counters(get(), &counted));
        return counted;
    }

private:
    /* zcb_close would keep to itself that a released buffer's work failed. */
    static void close(zcb_device *device) noexcept
    {
        if (device)
            zcb::report(zcb_collect(device, ZCB_FOREVER));
        zcb_close(device);
    }

    std::shared_ptr<zcb_device> device_;
};

/* ---- Vectors ------------------------------------------------------------------------------- */

namespace detail {

/* The buffers of an allocator and its copies, each under the number of the vector that has it. */
class Heap {
public:
    Heap(std::shared_ptr<zcb_device> device, const Desc &hints)
        : device_(std::move(device)), hints_(hints)
    {
        const zcb_desc *raw = hints.get();
        if (!device_)
            throw Error(ZCB_ERR_INVALID, "an allocator needs a device");
        if (raw->size || raw->planes[0].rows)
            throw Error(ZCB_ERR_INVALID, "an allocator's description has no size and no planes");
        if (raw->method)
            hints_.method(method_.assign(raw->method).c_str());
        hints_.flags(ZCB_CPU_AT_REST);
    }

    uint64_t new_owner() noexcept { return ++owners_; }

    /* Counts the GPU brackets, so that an allocator can tell cheaply that there has been none. */
    void note_loan() noexcept { loans_++; }
    uint64_t loans() const noexcept { return loans_.load(std::memory_order_relaxed); }

    void *take(uint64_t owner, size_t bytes, size_t alignment)
    {
        zcb_buffer *raw = nullptr;
        zcb::check(zcb_alloc(device_.get(), Desc(hints_).size(bytes).get(), &raw));
        auto buffer = std::make_shared<Buffer>(Buffer(raw));
        if (reinterpret_cast<uintptr_t>(buffer->data()) % alignment)
            throw Error(ZCB_ERR_INVALID, "the element type needs more alignment than buffers have");
        const std::lock_guard<std::mutex> held(lock_);
        return live_.emplace(owner, buffer)->second->data();
    }

    void give_back(uint64_t owner, const void *data) noexcept
    {
        Buffers::node_type released_after_unlocking;
        const std::lock_guard<std::mutex> held(lock_);
        if (auto entry = find(owner, data); entry != live_.end())
            released_after_unlocking = live_.extract(entry);
    }

    zcb_buffer *buffer_at(uint64_t owner, const void *data)
    {
        const std::lock_guard<std::mutex> held(lock_);
        auto entry = find(owner, data);
        return entry != live_.end() ? entry->second->get() : nullptr;
    }

    void reclaim(uint64_t owner)
    {
        std::vector<std::shared_ptr<Buffer>> owned;
        std::unique_lock<std::mutex> held(lock_);
        for (auto [entry, end] = live_.equal_range(owner); entry != end; ++entry)
            owned.push_back(entry->second);
        held.unlock();
        for (const auto &buffer : owned)
            buffer->reclaim();
    }

private:
    using Buffers = std::multimap<uint64_t, std::shared_ptr<Buffer>>;

    Buffers::iterator find(uint64_t owner, const void *data) noexcept
    {
        for (auto [entry, end] = live_.equal_range(owner); entry != end; ++entry) {
            if (entry->second->data() == data)
                return entry;
        }
        /* vector(std::move(other), allocator) takes the storage and leaves the number behind. */
        for (auto entry = live_.begin(); entry != live_.end(); ++entry) {
            if (entry->second->data() == data) {
                auto node = live_.extract(entry);
                node.key() = owner;
                return live_.insert(std::move(node));
            }
        }
        return live_.end();
    }

    std::shared_ptr<zcb_device> device_;
    Desc hints_;
    std::string method_;
    std::atomic<uint64_t> owners_{0};
    std::atomic<uint64_t> loans_{0};
    std::mutex lock_;
    Buffers live_;
};

} // namespace detail

/* Puts a std::vector in ZCB_CPU_AT_REST buffers. From a GpuAccess on, the elements are the GPU's
 * until zcb::reclaim(vector). Growth and copy construction reclaim by themselves; moving, swapping
 * and destroying need not wait. Running out of memory throws zcb::Error. Each vector owns its
 * buffer, and is for one thread at a time; vectors on different threads may share an allocator.
 *
 * To know whose storage to reclaim, each copy of the allocator that you made gets a number. Copies
 * of that copy keep it, since a vector also grows through temporaries. */
template <class T> class Allocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    /* Implicit, for zcb::Vector<float> values(count, device). It keeps the device open. */
    Allocator(const Device &device, const Desc &hints = Desc())
        : heap_(std::make_shared<detail::Heap>(device.share(), hints))
    {
    }

    Allocator(const Allocator &other) noexcept : Allocator(other.heap_, other.owner_) {}
    template <class Other>
    Allocator(const Allocator<Other> &other) noexcept : Allocator(other.heap_, other.owner_)
    {
    }

    /* The number goes with the elements, and a vector that was moved from starts afresh. */
    Allocator(Allocator &&other) noexcept : Allocator(other.heap_, other.owner_)
    {
        if (other.owner_)
            other.owner_ = heap_->new_owner();
    }

    Allocator &operator=(Allocator other) noexcept
    {
        heap_.swap(other.heap_);
        owner_ = other.owner_;
        loans_seen_ = 0;
        return *this;
    }

    [[nodiscard]] T *allocate(size_t count)
    {
        static_assert(std::is_trivially_copyable_v<T>, "the GPU sees bytes, and may get a copy");
        if (count > SIZE_MAX / sizeof(T))
            throw std::bad_array_new_length();
        if (!count)
            return nullptr;
        /* The vector is about to copy its elements out of the storage that it has. */
        heap_->reclaim(owner_);
        return static_cast<T *>(heap_->take(owner_, count * sizeof(T), alignof(T)));
    }

    void deallocate(T *data, size_t /*count*/) noexcept { heap_->give_back(owner_, data); }

    /* Growth within the capacity allocates nothing, so it is noticed here. */
    template <class Element, class... Arguments> void construct(Element *at, Arguments &&...values)
    {
        if (uint64_t loans = heap_->loans(); loans != loans_seen_) {
            heap_->reclaim(owner_);
            loans_seen_ = loans;
        }
        ::new (static_cast<void *>(at)) Element(std::forward<Arguments>(values)...);
    }

    Allocator select_on_container_copy_construction() const
    {
        heap_->reclaim(owner_);
        return Allocator(heap_, 0);
    }

    template <class Other> bool operator==(const Allocator<Other> &other) const noexcept
    {
        return heap_ == other.heap_;
    }
    template <class Other> bool operator!=(const Allocator<Other> &other) const noexcept
    {
        return heap_ != other.heap_;
    }

private:
    template <class> friend class Allocator;
    friend class Use;
    template <class Element> friend void reclaim(const std::vector<Element, Allocator<Element>> &);

    Allocator(std::shared_ptr<detail::Heap> heap, uint64_t owner) noexcept
        : heap_(std::move(heap)), owner_(owner ? owner : heap_->new_owner())
    {
    }

    std::shared_ptr<detail::Heap> heap_;
    uint64_t owner_ = 0;
    uint64_t loans_seen_ = 0;
};

template <class T> using Vector = std::vector<T, Allocator<T>>;

/* ---- Access -------------------------------------------------------------------------------- */

namespace detail {

/* A rectangle's default pitch: that of the plane which holds the offset, or zero. */
inline size_t pitch_at(const zcb_buffer *buffer, size_t offset) noexcept
{
    for (size_t i = 0; const zcb_plane *plane = zcb_buffer_plane(buffer, i); i++) {
        if (offset - plane->offset < (plane->rows - 1) * plane->pitch + plane->row_bytes)
            return plane->pitch;
    }
    return 0;
}

} // namespace detail

/* What a guard is to open: a plain value, which owns nothing and opens nothing. That of a vector
 * covers its size(), and goes stale as iterators do. */
class Use {
public:
    Use(const zcb_use &raw) noexcept : raw_(raw) {}
    Use(const Buffer &buffer, zcb_access access) noexcept : Use(buffer.get(), access) {}
    Use(zcb_buffer *buffer, zcb_access access) noexcept
    {
        raw_.buffer = buffer;
        raw_.access = access;
    }

    template <class T> Use(const Vector<T> &vector, zcb_access access)
    {
        if (vector.empty())
            throw Error(ZCB_ERR_INVALID, "an empty vector has no bytes to access");
        const Allocator<T> allocator = vector.get_allocator();
        heap_ = allocator.heap_.get();
        raw_.buffer = heap_->buffer_at(allocator.owner_, vector.data());
        raw_.access = access;
        raw_.size = vector.size() * sizeof(T);
    }

    /* The same for a range of its bytes, or with rows for a rectangle. The offset counts from this
     * use's first byte, and a size of zero means the rest. */
    [[nodiscard]] Use part(size_t offset, size_t size, size_t rows = 0, size_t pitch = 0) const
    {
        if (raw_.rows > 1)
            throw Error(ZCB_ERR_INVALID, "a rectangle has no parts; narrow the buffer's use");
        const size_t room = raw_.size ? raw_.size : SIZE_MAX - raw_.offset;
        if (rows > 1 && !pitch)
            pitch = detail::pitch_at(raw_.buffer, raw_.offset + offset);
        if (offset >= room || size > room - offset ||
            (rows > 1 && pitch > (room - offset - size) / (rows - 1)))
            throw Error(ZCB_ERR_INVALID, "the part ends past the range that it narrows");
        Use narrowed = *this;
        narrowed.raw_.offset += offset;
        narrowed.raw_.size = !size && rows <= 1 && raw_.size ? room - offset : size;
        narrowed.raw_.rows = rows;
        narrowed.raw_.pitch = pitch;
        return narrowed;
    }

    const zcb_use &get() const noexcept { return raw_; }

private:
    template <class, size_t> friend class GpuAccess;

    zcb_use raw_{};
    detail::Heap *heap_ = nullptr;
};

/* For a Buffer, a zcb_buffer * or a Vector. */
template <class Target> Use reading(const Target &target)
{
    return Use(target, ZCB_READ);
}
template <class Target> Use writing(Target &&target)
{
    return Use(target, ZCB_WRITE);
}
template <class Target> Use overwriting(Target &&target)
{
    return Use(target, ZCB_OVERWRITE);
}

/* Waits for the GPU, and hands the elements back to CPU code. */
template <class T> void reclaim(const Vector<T> &vector)
{
    /* A vector that was cleared still has its storage. */
    if (!vector.capacity())
        return;
    const Allocator<T> allocator = vector.get_allocator();
    zcb::check(
        zcb_reclaim(allocator.heap_->buffer_at(allocator.owner_, vector.data()), ZCB_FOREVER));
}

/* The CPU's access for as long as it lives, for one thread at a time. The buffer must outlive it.
 * Beginning waits for the GPU's work on the buffer. */
class CpuAccess {
public:
    explicit CpuAccess(const Use &use) : use_(use.get()) { zcb::check(zcb_cpu_begin(&use_)); }
    CpuAccess(CpuAccess &&other) noexcept : use_(std::exchange(other.use_, zcb_use{})) {}
    CpuAccess &operator=(CpuAccess &&) = delete;
    ~CpuAccess() { zcb::report(close()); }

    /* Empty if the GPU's work takes longer. */
    [[nodiscard]] static std::optional<CpuAccess> within(const Use &use, uint64_t timeout_ns)
    {
        /* No guard has it yet, since a use that is refused may carry another access's token. */
        zcb_use begun = use.get();
        zcb_status status = zcb_cpu_begin_within(&begun, timeout_ns);
        if (status == ZCB_TIMEOUT)
            return std::nullopt;
        zcb::check(status);
        CpuAccess access;
        access.use_ = begun;
        return access;
    }

    /* The range's first byte; null once the access has ended. */
    template <class T = void> T *data() const noexcept { return static_cast<T *>(use_.data); }

    void keep_reading() { zcb::check(zcb_cpu_keep_reading(&use_)); }

    /* Ends it early, and failures throw. A second call does nothing. */
    void end() { zcb::check(close()); }

private:
    CpuAccess() = default;
    zcb_status close() noexcept { return use_.token ? zcb_cpu_end(&use_) : ZCB_OK; }

    zcb_use use_{};
};

/* The bracket calls for a type of queue. zcbuf/vulkan.hpp adds VkQueue, and you may add yours. */
template <class Queue> struct GpuApi;

template <> struct GpuApi<_cl_command_queue *> {
    static constexpr auto begin = zcb_opencl_begin;
    static constexpr auto end = zcb_opencl_end;
    static constexpr auto end_at = zcb_opencl_end_at;
};

template <> struct GpuApi<CUstream_st *> {
    static constexpr auto begin = zcb_cuda_begin;
    static constexpr auto end = zcb_cuda_end;
    static constexpr auto end_at = zcb_cuda_end_at;
};

template <> struct GpuApi<_ze_command_list_handle_t *> {
    static constexpr auto begin = zcb_level_zero_begin;
    static constexpr auto end = zcb_level_zero_end;
    static constexpr auto end_at = zcb_level_zero_end_at;
};

/* A GPU bracket on a queue, a stream or an immediate list. It covers the work queued while it
 * lives, also when an exception ends it, and waits only as the API's C brackets do. It is for one
 * thread at a time, and the queue and the buffers must outlive it. */
template <class Queue, size_t count> class GpuAccess {
public:
    template <class... Uses>
    explicit GpuAccess(Queue queue, const Uses &...uses)
        : queue_(std::move(queue)), uses_{{Use(uses).get()...}}
    {
        static_assert(count > 0 && sizeof...(uses) == count, "a bracket needs a use");
        zcb_status status = GpuApi<Queue>::begin(queue_, uses_.data(), count);
        /* Even a bracket that fails may take a vector's bytes. */
        for (detail::Heap *heap : {Use(uses).heap_...}) {
            if (heap)
                heap->note_loan();
        }
        zcb::check(status);
    }

    GpuAccess(GpuAccess &&other) noexcept
        : queue_(std::move(other.queue_)), uses_(std::exchange(other.uses_, {}))
    {
    }
    GpuAccess &operator=(GpuAccess &&) = delete;
    ~GpuAccess() { zcb::report(close()); }

    /* The uses in the order given, each with its handle, handle_offset and address. */
    const zcb_use &operator[](size_t index) const { return uses_.at(index); }

    /* A CUDA or Level Zero kernel's pointer to the range. */
    template <class T = void> T *pointer(size_t index) const
    {
        return reinterpret_cast<T *>(static_cast<uintptr_t>(uses_.at(index).address));
    }

    /* Makes the uses the arguments first, first + 1, ... of an OpenCL kernel. A range starts
     * handle_offset bytes into its argument, so the kernel must be told that too. */
    void set_args(_cl_kernel *kernel, uint32_t first = 0) const
    {
        for (const zcb_use &use : uses_)
            zcb::check(zcb_opencl_set_arg(kernel, first++, &use));
    }

    /* Ends it early, and failures throw. A second call does nothing. */
    void end() { zcb::check(close()); }

    /* Ends it at an event of the API, or at a Vulkan timeline and value. */
    template <class... Event> void end_at(Event... event)
    {
        zcb::check(GpuApi<Queue>::end_at(event..., uses_.data(), count));
    }

    /* Ends it when no work was queued after all. */
    void cancel() { zcb::check(zcb_gpu_cancel(uses_.data(), count)); }

private:
    zcb_status close() noexcept
    {
        return uses_[0].token ? GpuApi<Queue>::end(queue_, uses_.data(), count) : ZCB_OK;
    }

    Queue queue_;
    std::array<zcb_use, count> uses_;
};

template <class Queue, class... Uses>
GpuAccess(Queue, const Uses &...) -> GpuAccess<Queue, sizeof...(Uses)>;

} // namespace zcb

#endif
