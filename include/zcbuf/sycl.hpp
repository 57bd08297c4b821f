/* zcbuf in SYCL programs, for DPC++. Link with -lOpenCL. docs/sycl.md is the guide.
 *
 *     zcb::Device device = zcb::adopt(queue);
 *     zcb::Buffer frame = device.alloc(zcb::Desc(size).flags(ZCB_REQUIRE_POINTER));
 *     ...
 *     zcb::SyclAccess gpu(queue, zcb::writing(frame));
 *     uint8_t *pixels = gpu.pointer<uint8_t>(0);
 *     queue.parallel_for(size, [=](size_t i) { pixels[i] /= 2; });
 *
 * zcbuf's refusals throw zcb::Error, and SYCL's own throw sycl::exception. A SyclAccess is for one
 * thread at a time. On Level Zero, no other thread may use the queue while one begins or ends.
 * Namespace sycl_detail is private, and may change.
 */
#ifndef ZCBUF_SYCL_HPP
#define ZCBUF_SYCL_HPP

#include <dlfcn.h>
#include <variant>

#include <sycl/sycl.hpp>
#include <zcbuf/zcbuf.hpp>

#if !SYCL_EXT_ONEAPI_ENQUEUE_BARRIER || !SYCL_BACKEND_OPENCL || !SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO
#error "zcbuf/sycl.hpp needs DPC++, with its OpenCL and Level Zero back ends"
#endif

namespace zcb {

namespace sycl_detail {

constexpr sycl::backend opencl = sycl::backend::opencl;
constexpr sycl::backend level_zero = sycl::backend::ext_oneapi_level_zero;

inline void require_known(sycl::backend backend)
{
    if (backend != opencl && backend != level_zero)
        throw Error(ZCB_ERR_NO_DEVICE, "zcbuf takes SYCL queues on OpenCL and Level Zero only; "
                                       "choose one with ONEAPI_DEVICE_SELECTOR");
}

/* get_native retains an OpenCL object. This drops that, so the SYCL object must outlive the use. */
template <class Object, class Native>
Native borrow_native(const Object &object, cl_int (*release)(Native))
{
    Native native = sycl::get_native<opencl>(object);
    release(native);
    return native;
}

/* SYCL's scheduler keeps a command from the driver while it waits for a host task or a host
 * accessor. Until then the event has no native one to count references of, and get_native crashes.
 */
inline bool has_reached_opencl(const sycl::event &event)
{
    return event.get_info<sycl::info::event::reference_count>() > 0 &&
           event.get_backend() == opencl;
}

/* What the driver has under a SYCL queue: one of the two. */
struct NativeQueue {
    cl_command_queue queue;
    ze_command_list_handle_t list;
};

/* A Level Zero command queue's bracket needs the ordinal of its group, which SYCL does not tell. */
inline NativeQueue native_queue(const sycl::queue &queue)
{
    require_known(queue.get_backend());
    if (queue.get_backend() == opencl)
        return {borrow_native(queue, clReleaseCommandQueue), nullptr};
    auto native = sycl::get_native<level_zero>(queue);
    if (auto *list = std::get_if<ze_command_list_handle_t>(&native))
        return {nullptr, *list};
    throw Error(ZCB_ERR_INVALID, "on Level Zero, make the queue with the property "
                                 "sycl::ext::intel::property::queue::immediate_command_list");
}

/* SYCL has loaded the Level Zero loader, and the program need not link to it. */
inline void finish(ze_command_list_handle_t list)
{
    using Synchronize = int (*)(ze_command_list_handle_t, uint64_t);
    static const auto synchronize = [] {
        void *loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
        return reinterpret_cast<Synchronize>(loader ? dlsym(loader, "zeCommandListHostSynchronize")
                                                    : nullptr);
    }();
    if (!synchronize)
        throw Error(ZCB_ERR_DRIVER, "the Level Zero loader lacks zeCommandListHostSynchronize");
    if (int code = synchronize(list, UINT64_MAX))
        throw Error(ZCB_ERR_DRIVER, "zeCommandListHostSynchronize failed", code);
}

/* The bytes from a use's first to its last. */
inline size_t extent(const zcb_use &use)
{
    if (!use.size)
        return zcb_buffer_size(use.buffer) - use.offset;
    const size_t pitch = use.pitch ? use.pitch : detail::pitch_at(use.buffer, use.offset);
    return use.rows ? (use.rows - 1) * pitch + use.size : use.size;
}

inline void check_opencl(const std::string &call, cl_int code)
{
    if (code != CL_SUCCESS)
        throw Error(ZCB_ERR_DRIVER, call + " failed with " + std::to_string(code), code);
}

template <class Value> Value mem_info(cl_mem mem, cl_mem_info name)
{
    Value value{};
    check_opencl("clGetMemObjectInfo", clGetMemObjectInfo(mem, name, sizeof(Value),
                                                          static_cast<void *>(&value), nullptr));
    return value;
}

/* SYCL retains the cl_mem and releases it again, so the memory stays zcbuf's. */
template <class T>
sycl::buffer<T> make_sycl_buffer(const sycl::queue &queue, cl_mem mem, size_t offset, size_t size)
{
    if (queue.get_backend() != opencl)
        throw Error(ZCB_ERR_NO_METHOD, "only on OpenCL does a sycl::buffer use the memory in "
                                       "place; give kernels a pointer");
    if (!mem)
        throw Error(ZCB_ERR_INVALID, "a sycl::buffer needs a cl_mem; make the buffer without "
                                     "ZCB_ACCEPT_POINTER and ZCB_REQUIRE_POINTER");
    if (mem_info<cl_context>(mem, CL_MEM_CONTEXT) !=
        borrow_native(queue.get_context(), clReleaseContext))
        throw Error(ZCB_ERR_WRONG_DEVICE, "the queue belongs to another context than the buffer");
    if (size % sizeof(T))
        throw Error(ZCB_ERR_INVALID, std::to_string(size) + " bytes are no whole number of " +
                                         std::to_string(sizeof(T)) + "-byte elements");
    size_t alignment = queue.get_device().get_info<sycl::info::device::mem_base_addr_align>() / 8;
    if (offset % alignment)
        throw Error(ZCB_ERR_INVALID, "on this device a sycl::buffer starts at a multiple of " +
                                         std::to_string(alignment) + " bytes, not at " +
                                         std::to_string(offset));

    /* SYCL takes its size from the cl_mem, and the pool's blocks are rounded up. */
    std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> part(nullptr, clReleaseMemObject);
    if (size != mem_info<size_t>(mem, CL_MEM_SIZE)) {
        const cl_buffer_region region{offset, size};
        cl_int code = CL_SUCCESS;
        part.reset(clCreateSubBuffer(mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code));
        check_opencl("clCreateSubBuffer", code);
    }
    return sycl::make_buffer<opencl, T>(part ? part.get() : mem, queue.get_context());
}

} // namespace sycl_detail

template <> struct GpuApi<sycl_detail::NativeQueue> {
    static zcb_status begin(sycl_detail::NativeQueue native, zcb_use *uses, size_t count)
    {
        return native.queue ? zcb_opencl_begin(native.queue, uses, count)
                            : zcb_level_zero_begin(native.list, uses, count);
    }
    static zcb_status end(sycl_detail::NativeQueue native, zcb_use *uses, size_t count)
    {
        return native.queue ? zcb_opencl_end(native.queue, uses, count)
                            : zcb_level_zero_end(native.list, uses, count);
    }
    static constexpr auto end_at = zcb_opencl_end_at;
};

/* A device on the queue's context, for that queue and for any other of its context and device. On
 * Level Zero, the sycl::context must outlive it and its buffers. */
inline Device adopt(const sycl::queue &queue, const zcb_options &options = init<zcb_options>())
{
    using namespace sycl_detail;
    require_known(queue.get_backend());
    const sycl::context context = queue.get_context();
    const sycl::device id = queue.get_device();
    if (queue.get_backend() == opencl)
        return Device::adopt(borrow_native(context, clReleaseContext),
                             borrow_native(id, clReleaseDevice), options);
    zcb_device *device = nullptr;
    zcb::check(zcb_level_zero_adopt(sycl::get_native<level_zero>(id.get_platform()),
                                    sycl::get_native<level_zero>(context),
                                    sycl::get_native<level_zero>(id), &options, &device));
    return Device(device);
}

/* A sycl::buffer over the whole buffer, to keep from frame to frame. It owns nothing and writes
 * nothing back. Use it in device commands only, each inside a SyclAccess to the buffer. */
template <class T> sycl::buffer<T> sycl_buffer(const sycl::queue &queue, const Buffer &buffer)
{
    const zcb_buffer_info info = buffer.info();
    if (info.flags & ZCB_LEARN)
        throw Error(ZCB_ERR_INVALID, "a ZCB_LEARN buffer may change its cl_mem; "
                                     "use SyclAccess::buffer in each bracket");
    return sycl_detail::make_sycl_buffer<T>(queue, zcb_opencl_mem(buffer.get()), info.handle_offset,
                                            info.size);
}

/* A GPU bracket round the device commands that are submitted to a queue while it lives, also when
 * an exception ends it. The queue may be in order or not. The buffers must outlive it, and it is
 * for one thread at a time.
 *
 * On OpenCL it does not wait, except that ending waits for the work if SYCL's scheduler is still
 * holding some back. On Level Zero, beginning and ending both wait for the queue. */
template <size_t count> class SyclAccess {
public:
    template <class... Uses>
    explicit SyclAccess(const sycl::queue &queue, const Uses &...uses)
        : queue_(queue), native_(prepare(queue_)), access_(native_, uses...)
    {
        finish_own_commands();
    }

    SyclAccess(const SyclAccess &) = delete;
    SyclAccess &operator=(const SyclAccess &) = delete;

    ~SyclAccess()
    {
        try {
            end();
        } catch (const Error &error) {
            detail::error_handler.load()(error.status(), error.what());
        } catch (const std::exception &error) {
            detail::error_handler.load()(ZCB_ERR_DRIVER, error.what());
        }
    }

    /* The USM pointer to a use's range, counting uses in the order given. On OpenCL the buffer
     * needs ZCB_REQUIRE_POINTER. Never give it to sycl::free. */
    template <class T = void> T *pointer(size_t index) const
    {
        const zcb_use &use = open_use(index);
        if (use.handle)
            throw Error(ZCB_ERR_INVALID, "a USM pointer needs a buffer with ZCB_REQUIRE_POINTER");
        return access_.template pointer<T>(index);
    }

    /* A sycl::buffer over a use's range, on the terms of sycl_buffer. As with any sycl::buffer, its
     * destructor waits for the commands that use it. */
    template <class T> sycl::buffer<T> buffer(size_t index) const
    {
        const zcb_use &use = open_use(index);
        return sycl_detail::make_sycl_buffer<T>(queue_, static_cast<cl_mem>(use.handle),
                                                use.handle_offset, sycl_detail::extent(use));
    }

    /* Ends it early, and failures throw. A second call does nothing. */
    void end()
    {
        if (!is_open())
            return;
        /* The driver's queue cannot be asked about commands that it has not been given. */
        sycl::event submitted = queue_.ext_oneapi_submit_barrier();
        if (!sycl_detail::has_reached_opencl(submitted))
            submitted.wait();
        end_on_queue();
    }

    /* Ends it at the last command that uses the buffers, so the queue's other work is left alone.
     */
    void end_at(sycl::event event)
    {
        open_use(0);
        if (on_opencl() && sycl_detail::has_reached_opencl(event)) {
            const std::vector<cl_event> natives = sycl::get_native<sycl_detail::opencl>(event);
            for (cl_event native : natives)
                clReleaseEvent(native);
            if (natives.size() == 1)
                return access_.end_at(natives[0]);
        }
        event.wait();
        end_on_queue();
    }

    /* Ends it when no work was submitted after all. */
    void cancel() { access_.cancel(); }

private:
    static sycl_detail::NativeQueue prepare(sycl::queue &queue)
    {
        if (queue.ext_oneapi_get_state() != sycl::ext::oneapi::experimental::queue_state::executing)
            throw Error(ZCB_ERR_INVALID, "the queue is recording a graph; put the bracket round "
                                         "each submission of the graph instead");
        /* The scheduler's thread must not append to the list at the same time. */
        if (queue.get_backend() == sycl_detail::level_zero)
            queue.wait();
        return sycl_detail::native_queue(queue);
    }

    bool on_opencl() const noexcept { return native_.queue != nullptr; }
    bool is_open() const { return access_[0].token != 0; }

    const zcb_use &open_use(size_t index) const
    {
        if (!is_open())
            throw Error(ZCB_ERR_INVALID, "the access has ended");
        return access_[index];
    }

    void end_on_queue()
    {
        if (!on_opencl())
            queue_.wait();
        access_.end();
        finish_own_commands();
    }

    /* On Level Zero a SYCL queue has several lists, and orders only its own commands among them. */
    void finish_own_commands() const
    {
        if (native_.list)
            sycl_detail::finish(native_.list);
    }

    sycl::queue queue_;
    sycl_detail::NativeQueue native_;
    GpuAccess<sycl_detail::NativeQueue, count> access_;
};

template <class... Uses>
SyclAccess(const sycl::queue &, const Uses &...) -> SyclAccess<sizeof...(Uses)>;

} // namespace zcb

#endif
