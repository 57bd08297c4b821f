/* zcbuf for ArrayFire, on its OpenCL or its CUDA back end. docs/arrayfire.md is the guide.
 *
 *     auto &fire = zcb::ArrayFire::opencl();
 *     auto frame = fire.device().alloc(zcb::Desc(size).flow(ZCB_TO_GPU));
 *     ...
 *     auto input = fire.lend(frame, f32);
 *     zcb::Buffer result = fire.take(input.array() * 2 + 1);
 *
 * Calls may come from any thread on which the same ArrayFire device is active. None waits for
 * ArrayFire's work unless it says so, or memory runs out. Failures throw zcb::Error; ArrayFire's
 * are ZCB_ERR_DRIVER, with the af_err as the driver's code. Namespace detail is private, and may
 * change.
 */
#ifndef ZCBUF_ARRAYFIRE_HPP
#define ZCBUF_ARRAYFIRE_HPP

#include <list>

#include <af/internal.h>
#include <af/memory.h>
#include <arrayfire.h>

#include <zcbuf/zcbuf.hpp>

/* As in af/opencl.h and af/cuda.h, each of which would need its vendor's headers. */
extern "C" {
/* NOLINTBEGIN(readability-redundant-declaration) */
AFAPI af_err afcl_get_context(_cl_context **ctx, bool retain);
AFAPI af_err afcl_get_device_id(_cl_device_id **id);
AFAPI af_err afcl_get_queue(_cl_command_queue **queue, bool retain);
AFAPI af_err afcu_get_stream(CUstream_st **stream, int id);
/* NOLINTEND(readability-redundant-declaration) */
}

namespace zcb {

namespace detail::fire {

/* ArrayFire's queue or stream. A program links to the calls of its own API only. */
struct Queue {
    using Call = zcb_status (*)(void *queue, zcb_use *uses, size_t count);

    template <class Native> explicit Queue(Native *queue) : native(queue)
    {
        begin = [](void *on, zcb_use *uses, size_t count) {
            return GpuApi<Native *>::begin(static_cast<Native *>(on), uses, count);
        };
        end = [](void *on, zcb_use *uses, size_t count) {
            return GpuApi<Native *>::end(static_cast<Native *>(on), uses, count);
        };
        backend = std::is_same_v<Native, CUstream_st> ? AF_BACKEND_CUDA : AF_BACKEND_OPENCL;
    }

    void *native;
    Call begin;
    Call end;
    af_backend backend;
};

} // namespace detail::fire

template <> struct GpuApi<detail::fire::Queue> {
    static zcb_status begin(const detail::fire::Queue &queue, zcb_use *uses, size_t count)
    {
        return queue.begin(queue.native, uses, count);
    }
    static zcb_status end(const detail::fire::Queue &queue, zcb_use *uses, size_t count)
    {
        return queue.end(queue.native, uses, count);
    }
};

namespace detail::fire {

using Access = GpuAccess<Queue, 1>;

inline void check_af(af_err code)
{
    if (code == AF_SUCCESS)
        return;
    std::string message = std::string("ArrayFire: ") + af_err_to_string(code);
    char *text = nullptr;
    dim_t length = 0;
    af_get_last_error(&text, &length);
    if (length > 0)
        message.append(". ").append(text);
    af_free_host(text);
    throw Error(ZCB_ERR_DRIVER, message, code);
}

/* Calls a function of ArrayFire's C API, and returns what it leaves in its first argument. */
template <class Value, class... Parameters, class... Arguments>
Value ask(af_err (*function)(Value *, Parameters...), Arguments... arguments)
{
    Value value{};
    check_af(function(&value, arguments...));
    return value;
}

/* What ArrayFire calls a device pointer: a cl_mem, or a CUDA address. Null if there is none. */
inline void *device_pointer(const Queue &queue, const Access &access)
{
    if (access[0].handle_offset)
        return nullptr;
    return queue.backend == AF_BACKEND_CUDA ? access.pointer(0) : access[0].handle;
}

/* ---- Shapes -------------------------------------------------------------------------------- */

/* Where an array lies in a buffer. */
struct Shape {
    Use use;
    af::dim4 dims;
    af::dim4 padded; /* with the gap after each row */

    std::array<af_seq, 4> elements() const
    {
        return {af_make_seq(0, static_cast<double>(dims[0] - 1), 1), af_span, af_span, af_span};
    }
};

/* With no dims, the array is the whole buffer or its first plane. */
inline Shape find_shape(const Use &use, af_dtype type, std::optional<af::dim4> dims)
{
    if (!use.get().buffer)
        throw Error(ZCB_ERR_INVALID, "there is no buffer");
    /* af_get_size_of takes any number for a type. This checks it, and allocates nothing. */
    const af::array probe(ask(af_create_handle, 0U, nullptr, type));
    const size_t element = ask(af_get_size_of, type);
    const size_t size = use.get().size ? use.get().size : zcb_buffer_size(use.get().buffer);
    const zcb_plane *first = zcb_buffer_plane(use.get().buffer, 0);
    const zcb_plane plane = first ? *first : zcb_plane{size, 1, size, 0};
    const bool gaps = plane.rows > 1 && plane.pitch != plane.row_bytes;
    if (plane.offset)
        throw Error(ZCB_ERR_INVALID, "an array's plane must start at the buffer's first byte");
    if (((!dims || gaps) && plane.row_bytes % element) || (gaps && plane.pitch % element))
        throw Error(ZCB_ERR_INVALID, "the buffer's size, rows or pitch are not whole elements of " +
                                         std::to_string(element) + " bytes");

    const af::dim4 whole(static_cast<dim_t>(plane.row_bytes / element),
                         static_cast<dim_t>(plane.rows));
    if (gaps) {
        if (dims && *dims != whole)
            throw Error(ZCB_ERR_INVALID, "the plane has gaps between its rows, so the array must "
                                         "be " +
                                             std::to_string(whole[0]) + " by " +
                                             std::to_string(whole[1]));
        return {use.part(0, plane.row_bytes, plane.rows, plane.pitch), whole,
                af::dim4(static_cast<dim_t>(plane.pitch / element), whole[1])};
    }

    const af::dim4 wanted = dims.value_or(whole);
    const size_t room = plane.row_bytes * plane.rows;
    size_t bytes = element;
    for (unsigned axis = 0; axis < 4; axis++) {
        if (wanted[axis] < 1)
            throw Error(ZCB_ERR_INVALID, "an array in a buffer needs at least one element");
        if (static_cast<size_t>(wanted[axis]) > room / bytes)
            throw Error(ZCB_ERR_INVALID,
                        "the array does not fit in " + std::to_string(room) + " bytes");
        bytes *= static_cast<size_t>(wanted[axis]);
    }
    return {use.part(0, bytes), wanted, wanted};
}

/* ---- The memory manager -------------------------------------------------------------------- */

/* One of ArrayFire's allocations. ArrayFire does not say when it queues work, so the bracket stays
 * open for as long as the block is its to use. */
struct Block {
    Block(Buffer made, const Queue &queue)
        : buffer(std::move(made)), access(queue, overwriting(buffer))
    {
    }

    Buffer buffer;
    Access access;
};

/* Knows whose each of ArrayFire's device pointers is. */
class Memory {
public:
    Memory(Device owner, const Queue &work, const Desc &hints)
        : device(std::move(owner)), queue(work), id(ask(af_get_device)), hints_(hints)
    {
        if (const char *method = hints.get()->method)
            hints_.method(method_.assign(method).c_str());
        /* Hints that cannot be met fail now, while zcbuf's message can still be thrown. */
        make_block(1);
    }

    void install()
    {
        manager_ = ask(af_create_memory_manager);
        check_af(af_memory_manager_set_payload(manager_, this));
        set_callback<&Memory::allocate>(af_memory_manager_set_alloc_fn);
        set_callback<&Memory::get_size>(af_memory_manager_set_allocated_fn);
        set_callback<&Memory::unlock>(af_memory_manager_set_unlock_fn);
        set_callback<&Memory::user_lock>(af_memory_manager_set_user_lock_fn);
        set_callback<&Memory::user_unlock>(af_memory_manager_set_user_unlock_fn);
        set_callback<&Memory::is_user_locked>(af_memory_manager_set_is_user_locked_fn);
        set_callback<&Memory::get_pressure>(af_memory_manager_set_get_memory_pressure_fn);
        set_callback<&Memory::is_tree_too_large>(
            af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn);
        set_callback<&Memory::print>(af_memory_manager_set_print_info_fn);
        set_callback<&Memory::clean_up>(af_memory_manager_set_signal_memory_cleanup_fn);
        set_callback<&Memory::clean_up>(af_memory_manager_set_shutdown_fn);
        set_callback<&Memory::initialize>(af_memory_manager_set_initialize_fn);
        const auto ignore = [](af_memory_manager, int) {};
        check_af(af_memory_manager_set_add_memory_management_fn(manager_, ignore));
        check_af(af_memory_manager_set_remove_memory_management_fn(manager_, ignore));
        check_af(af_set_memory_manager(manager_));
        /* Shutting the old manager down visits every device, and stays on the last. */
        check_af(af_set_device(id));
    }

    /* ArrayFire's own manager would free the memory of any array that is still alive. */
    void uninstall()
    {
        std::unique_lock<std::mutex> held(lock_);
        for (const auto &[pointer, entry] : live_) {
            if (entry.block || entry.borrowers || entry.in_array)
                throw Error(ZCB_ERR_CONFLICT, "an array, a loan or a lock is still alive");
        }
        held.unlock();
        check_af(af_unset_memory_manager());
        check_af(af_release_memory_manager(manager_));
        check_af(af_set_device(id));
    }

    /* An array over memory that ArrayFire must neither free nor reuse. */
    af::array borrow(void *pointer, const af::dim4 &dims, af_dtype type)
    {
        std::unique_lock<std::mutex> held(lock_);
        live_[pointer].borrowers++;
        held.unlock();
        af_array array = nullptr;
        const af_err code = af_device_array(&array, pointer, 4, dims.get(), type);
        if (code != AF_SUCCESS)
            unlock(pointer, false);
        check_af(code);
        return af::array(array);
    }

    /* Takes a block from the one array that has it. Null if it is no such block of that size. */
    std::unique_ptr<Block> withdraw(void *pointer, size_t bytes)
    {
        const std::lock_guard<std::mutex> held(lock_);
        const auto found = live_.find(pointer);
        if (found == live_.end())
            return nullptr;
        Entry &entry = found->second;
        if (!entry.block || entry.user_locked || entry.block->buffer.size() != bytes)
            return nullptr;
        live_bytes_ -= bytes;
        entry.borrowers++;
        return std::move(entry.block);
    }

    const Device device;
    const Queue queue;
    const int id;

private:
    /* With neither a block nor borrowers, the memory is the driver's: another device's, or given to
     * ArrayFire by the program. */
    struct Entry {
        std::unique_ptr<Block> block;
        size_t borrowers = 0;
        bool in_array = true;
        bool user_locked = false;
    };

    /* ArrayFire's own manager draws the line at the same count. */
    static constexpr size_t many_blocks = 1000;

    template <auto member, class... Arguments>
    void set_callback(af_err (*setter)(af_memory_manager,
                                       af_err (*)(af_memory_manager, Arguments...)))
    {
        check_af(setter(manager_, [](af_memory_manager manager, Arguments... arguments) {
            try {
                void *self = nullptr;
                check_af(af_memory_manager_get_payload(manager, &self));
                (static_cast<Memory *>(self)->*member)(arguments...);
                return AF_SUCCESS;
            } catch (const Error &error) {
                return error.status() == ZCB_ERR_NO_MEMORY ? AF_ERR_NO_MEM : AF_ERR_RUNTIME;
            } catch (const std::bad_alloc &) {
                return AF_ERR_NO_MEM;
            }
        }));
    }

    void initialize() { check_af(af_memory_manager_get_max_memory_size(manager_, &capacity_, id)); }

    std::unique_ptr<Block> make_block(size_t bytes) const
    {
        return std::make_unique<Block>(device.alloc(Desc(hints_).size(bytes)), queue);
    }

    /* The pool reuses a block once the GPU has finished with it, so a loop that runs ahead of the
     * GPU would take more and more. Here the order of ArrayFire's one queue is enough. */
    std::unique_ptr<Block> find_block(size_t bytes)
    {
        std::unique_lock<std::mutex> held(lock_);
        if (auto idle = idle_.extract(bytes)) {
            idle_bytes_ -= bytes;
            return std::move(idle.mapped());
        }
        const bool hoarding = idle_bytes_ > capacity_ / 16 || idle_.size() > many_blocks;
        held.unlock();
        if (hoarding)
            release_idle();
        try {
            return make_block(bytes);
        } catch (const Error &error) {
            if (error.status() != ZCB_ERR_NO_MEMORY)
                throw;
        }
        clean_up();
        return make_block(bytes);
    }

    void allocate(void **pointer, int for_user, unsigned axes, const dim_t *dims, size_t bytes)
    {
        for (unsigned axis = 0; axis < axes; axis++) {
            if (__builtin_mul_overflow(bytes, dims[axis], &bytes))
                throw std::bad_alloc();
        }
        *pointer = nullptr;
        if (!bytes)
            return;
        Entry entry{nullptr, 0, !for_user, for_user != 0};
        if (ask(af_get_device) == id) {
            entry.block = find_block(bytes);
            *pointer = device_pointer(queue, entry.block->access);
        } else {
            check_af(af_memory_manager_native_alloc(manager_, pointer, bytes));
        }
        const std::lock_guard<std::mutex> held(lock_);
        live_bytes_ += entry.block ? bytes : 0;
        live_[*pointer] = std::move(entry);
    }

    /* ArrayFire calls this from destructors, where a failure would end the program. */
    void unlock(void *pointer, int by_user)
    {
        if (!pointer)
            return;
        std::unique_lock<std::mutex> held(lock_);
        if (const auto found = live_.find(pointer); found != live_.end()) {
            Entry &entry = found->second;
            if (entry.borrowers) {
                if (!by_user && --entry.borrowers == 0)
                    live_.erase(found);
                return;
            }
            (by_user ? entry.user_locked : entry.in_array) = false;
            if (entry.user_locked || entry.in_array)
                return;
            std::unique_ptr<Block> block = std::move(entry.block);
            live_.erase(found);
            if (block) {
                const size_t bytes = block->buffer.size();
                live_bytes_ -= bytes;
                idle_bytes_ += bytes;
                idle_.emplace(bytes, std::move(block));
                return;
            }
        }
        held.unlock();
        af_memory_manager_native_free(manager_, pointer);
    }

    void user_lock(void *pointer)
    {
        const std::lock_guard<std::mutex> held(lock_);
        if (pointer)
            live_[pointer].user_locked = true;
    }

    /* af::array::unlock, so an array has the memory, even if no call has told of it yet. */
    void user_unlock(void *pointer)
    {
        const std::lock_guard<std::mutex> held(lock_);
        if (const auto found = live_.find(pointer); found != live_.end()) {
            found->second.user_locked = false;
            found->second.in_array = true;
        }
    }

    void is_user_locked(int *locked, void *pointer)
    {
        const std::lock_guard<std::mutex> held(lock_);
        const auto found = live_.find(pointer);
        *locked = found != live_.end() && found->second.user_locked;
    }

    void get_size(size_t *bytes, void *pointer)
    {
        const std::lock_guard<std::mutex> held(lock_);
        const auto found = live_.find(pointer);
        *bytes =
            found != live_.end() && found->second.block ? found->second.block->buffer.size() : 0;
    }

    /* Under pressure, ArrayFire evaluates the lazy expressions that hold the most memory. */
    void get_pressure(float *pressure)
    {
        const std::lock_guard<std::mutex> held(lock_);
        *pressure = live_bytes_ > capacity_ / 4 * 3 || live_.size() > many_blocks ? 1 : 0;
    }

    void is_tree_too_large(int *too_large, size_t bytes) const
    {
        *too_large = bytes > capacity_ / 10;
    }

    void print(const char *heading, int /*device*/)
    {
        const std::lock_guard<std::mutex> held(lock_);
        std::printf("%s\nzcbuf: %zu bytes in use, %zu idle\n", heading, live_bytes_, idle_bytes_);
    }

    void release_idle()
    {
        decltype(idle_) going;
        const std::lock_guard<std::mutex> held(lock_);
        going.swap(idle_);
        idle_bytes_ = 0;
    }

    void clean_up()
    {
        release_idle();
        zcb::check(zcb_collect(device.get(), ZCB_FOREVER));
        zcb::check(zcb_trim(device.get(), 0));
    }

    Desc hints_;
    std::string method_;
    af_memory_manager manager_ = nullptr;
    size_t capacity_ = 0;

    std::mutex lock_;
    std::map<void *, Entry> live_;
    std::multimap<size_t, std::unique_ptr<Block>> idle_;
    size_t live_bytes_ = 0;
    size_t idle_bytes_ = 0;
};

/* A buffer that ArrayFire reads. While this array lives, any other over the buffer counts as
 * shared, and assigning to its elements makes ArrayFire copy it first. */
struct Lent {
    Access access;
    af::array array;

    bool is_in_use() const noexcept
    {
        int holders = 0;
        return af_get_data_ref_count(&holders, array.get()) != AF_SUCCESS || holders > 1;
    }
};

} // namespace detail::fire

/* ---- The adapter --------------------------------------------------------------------------- */

/* ArrayFire's memory manager from the first call until the program ends. It is not destroyed at
 * exit, when static arrays may still need it. It owns its Device and the buffers behind ArrayFire's
 * arrays. Threads may share it, and its calls wait only as the top of this file says. */
class ArrayFire {
public:
    class Loan;

    /* Call one of these once, before any array is made. It serves ArrayFire's active device, and
     * waits for it. `hints`, with no size, describes the memory of ArrayFire's arrays. By default
     * that is the card's own on a discrete GPU, and elsewhere what suits CPU and GPU both. */
    static ArrayFire &opencl(const std::optional<Desc> &hints = std::nullopt,
                             const zcb_options &options = init<zcb_options>())
    {
        using detail::fire::ask;
        prepare(AF_BACKEND_OPENCL, "OpenCL");
        return install(
            Device::adopt(ask(afcl_get_context, false), ask(afcl_get_device_id), options),
            Queue(ask(afcl_get_queue, false)), hints);
    }

    static ArrayFire &cuda(const std::optional<Desc> &hints = std::nullopt,
                           const zcb_options &options = init<zcb_options>())
    {
        using detail::fire::ask;
        prepare(AF_BACKEND_CUDA, "CUDA");
        const Queue queue(ask(afcu_get_stream, ask(af_get_device)));
        return install(Device::adopt(static_cast<CUctx_st *>(nullptr), options), queue, hints);
    }

    /* On ArrayFire's context. The buffers for lend and store come from it. */
    const Device &device() const noexcept { return memory_.device; }

    /* Lets ArrayFire read a Buffer, a zcb_buffer * or a Vector, which stays yours. By default the
     * array is a column of all the elements, or for a plane its width by its rows. */
    template <class Source>
    [[nodiscard]] Loan lend(Source &source, af_dtype type,
                            const std::optional<af::dim4> &dims = std::nullopt);
    [[nodiscard]] Loan lend(zcb_buffer *source, af_dtype type,
                            const std::optional<af::dim4> &dims = std::nullopt);

    /* Evaluates the array, and hands its memory over: the elements, packed, and nothing more. Pass
     * an expression, or use std::move. If another array has that memory too, or this one is a view,
     * the elements are first copied on the GPU. */
    [[nodiscard]] Buffer take(af::array result)
    {
        using detail::fire::ask;
        check_result(result);
        if (ask(af_get_elements, result.get()) == 0)
            throw Error(ZCB_ERR_INVALID, "an empty array has no memory to take");
        std::unique_ptr<detail::fire::Block> block = withdraw(result);
        if (!block) {
            result = af::array(ask(af_copy_array, result.get()));
            block = withdraw(result);
        }
        if (!block)
            throw Error(ZCB_ERR_INVALID, "the program has replaced zcbuf's memory manager");
        result = af::array(af_array{});
        block->access.end();
        collect();
        return std::move(block->buffer);
    }

    /* Puts the array's elements at the start of a Buffer, a zcb_buffer * or a Vector, or in the
     * rows of its plane. A lazy expression is computed straight into it; an array that is evaluated
     * already is copied on the GPU. The expression must not read the target. */
    template <class Target> void store(const af::array &result, Target &target)
    {
        using namespace detail::fire;
        check_result(result);
        collect();
        const af_dtype type = ask(af_get_type, result.get());
        af::dim4 dims;
        check_af(af_get_dims(&dims[0], &dims[1], &dims[2], &dims[3], result.get()));
        const Shape shape = find_shape(overwriting(target), type, dims);
        Access access(memory_.queue, shape.use);
        try {
            const af::array array = borrow(access, shape, type);
            /* Naming the array as the result too is how ArrayFire is told to assign in place. */
            af_array same = array.get();
            check_af(af_assign_seq(&same, same, ask(af_get_numdims, same), shape.elements().data(),
                                   result.get()));
        } catch (...) {
            access.cancel();
            throw;
        }
        access.end();
    }

    void store(const af::array &result, zcb_buffer *target) { store<zcb_buffer *>(result, target); }

    /* Gives back the buffers whose Loan has gone, and that ArrayFire has since let go of. lend,
     * take and store do so too. Returns how many it still holds. */
    size_t collect() noexcept
    {
        const std::lock_guard<std::mutex> held(lock_);
        overdue_.remove_if([](const detail::fire::Lent &lent) { return !lent.is_in_use(); });
        return overdue_.size();
    }

    /* Optional: brings ArrayFire's own manager back, and destroys this object. It waits for the
     * GPU, and is refused while an array or a loan lives. No other thread may be using ArrayFire.
     */
    void uninstall()
    {
        check_active();
        collect();
        memory_.uninstall();
        delete this;
    }

private:
    using Queue = detail::fire::Queue;
    using Loans = std::list<detail::fire::Lent>;

    ArrayFire(Device device, const Queue &queue, const Desc &hints)
        : memory_(std::move(device), queue, hints)
    {
    }

    ~ArrayFire() = default;

    static void prepare(af_backend backend, const std::string &name)
    {
        using namespace detail::fire;
        if (ask(af_get_active_backend) != backend)
            throw Error(ZCB_ERR_WRONG_DEVICE, "ArrayFire's active back end is not " + name);
        size_t unused = 0;
        size_t in_use = 0;
        const af_err code = af_device_mem_info(&unused, &unused, &unused, &in_use);
        if (code == AF_ERR_NOT_SUPPORTED)
            throw Error(ZCB_ERR_CONFLICT, "ArrayFire has a custom memory manager already");
        check_af(code);
        /* ArrayFire would forget which of them are locked. */
        if (in_use)
            throw Error(ZCB_ERR_CONFLICT, "ArrayFire has arrays already; set zcbuf up before them");
        /* Makes its CUDA context current on this thread. */
        check_af(af_set_device(ask(af_get_device)));
        check_af(af_sync(-1));
    }

    static ArrayFire &install(Device device, const Queue &queue, const std::optional<Desc> &asked)
    {
        const bool discrete = device.info().kind == ZCB_DEVICE_DISCRETE;
        const Desc hints = asked.value_or(
            Desc().flow(discrete ? ZCB_GPU_ONLY : ZCB_BOTH_WAYS).gpu_use(ZCB_USE_MANY));
        const zcb_desc &raw = *hints.get();
        if (raw.size || raw.planes[0].rows ||
            raw.flags & ~uint32_t{ZCB_FIXED_ADDRESS | ZCB_CONCURRENT_READS})
            throw Error(ZCB_ERR_INVALID, "hints for arrays have no size, no planes, and no flags "
                                         "but ZCB_FIXED_ADDRESS and ZCB_CONCURRENT_READS");
        auto *fire = new ArrayFire(std::move(device), queue, hints);
        fire->memory_.install();
        return *fire;
    }

    void check_active() const
    {
        using detail::fire::ask;
        if (ask(af_get_active_backend) != memory_.queue.backend || ask(af_get_device) != memory_.id)
            throw Error(ZCB_ERR_WRONG_DEVICE,
                        "this thread's ArrayFire device is not the one that zcbuf was set up on");
    }

    void check_result(const af::array &result) const
    {
        check_active();
        if (detail::fire::ask(af_get_device_id, result.get()) != memory_.id)
            throw Error(ZCB_ERR_WRONG_DEVICE, "the array is on another of ArrayFire's devices");
    }

    af::array borrow(const detail::fire::Access &access, const detail::fire::Shape &shape,
                     af_dtype type)
    {
        void *pointer = device_pointer(memory_.queue, access);
        if (!pointer)
            throw Error(ZCB_ERR_INVALID, "ArrayFire cannot use this buffer; make it without "
                                         "ZCB_ACCEPT_OFFSET and ZCB_ACCEPT_POINTER");
        return memory_.borrow(pointer, shape.padded, type);
    }

    /* af_get_device_ptr would lock the array, and copy it by rules of its own. */
    std::unique_ptr<detail::fire::Block> withdraw(const af::array &array)
    {
        using detail::fire::ask;
        af_array handle = array.get();
        detail::fire::check_af(af_eval(handle));
        if (ask(af_get_data_ref_count, handle) != 1 || !ask(af_is_linear, handle) ||
            ask(af_get_offset, handle) != 0)
            return nullptr;
        const auto elements = static_cast<size_t>(ask(af_get_elements, handle));
        return memory_.withdraw(ask(af_get_raw_ptr, handle),
                                elements * ask(af_get_size_of, ask(af_get_type, handle)));
    }

    detail::fire::Memory memory_;
    std::mutex lock_;
    Loans overdue_;
};

/* ArrayFire's right to read a buffer. It outlasts this object if an array, a view or a lazy
 * expression still refers to the buffer: until those have gone and ArrayFire::collect has run,
 * writing or releasing the buffer gives ZCB_ERR_CONFLICT. The buffer stays yours. Ending a Loan
 * does not wait for the GPU. Use it from one thread at a time. */
class ArrayFire::Loan {
public:
    Loan(Loan &&) noexcept = default;
    Loan &operator=(Loan &&) = delete;

    ~Loan()
    {
        /* The adapter may have been uninstalled since this ended. */
        if (lent_.empty())
            return;
        {
            const std::lock_guard<std::mutex> held(fire_.lock_);
            fire_.overdue_.splice(fire_.overdue_.end(), lent_);
        }
        fire_.collect();
    }

    /* Needs no lock(). Assigning to its elements changes a copy, and never the buffer. */
    af::array array() const
    {
        if (lent_.empty())
            throw Error(ZCB_ERR_INVALID, "the loan has ended");
        return af::array(detail::fire::ask(af_retain_array, lent_.front().array.get()));
    }

    /* Ends it now, or throws because ArrayFire still needs the buffer. */
    void end()
    {
        if (lent_.empty())
            return;
        if (lent_.front().is_in_use())
            throw Error(ZCB_ERR_CONFLICT, "an array, a view or a lazy expression still refers to "
                                          "the buffer; evaluate it or let it go");
        Loans ending = std::move(lent_);
        ending.front().access.end();
    }

private:
    friend class ArrayFire;
    Loan(ArrayFire &fire, detail::fire::Lent lent) : fire_(fire)
    {
        lent_.push_back(std::move(lent));
    }

    ArrayFire &fire_;
    Loans lent_; /* one at most, in a list so that the destructor can hand it on and not fail */
};

template <class Source>
ArrayFire::Loan ArrayFire::lend(Source &source, af_dtype type, const std::optional<af::dim4> &dims)
{
    using namespace detail::fire;
    check_active();
    collect();
    const Shape shape = find_shape(reading(source), type, dims);
    Access access(memory_.queue, shape.use);
    const af::array padded = borrow(access, shape, type);
    /* A view leaves out the gaps, and af::array::write copies a view before it writes. */
    af::array view(ask(af_index, padded.get(), 4U, shape.elements().data()));
    return Loan(*this, {std::move(access), std::move(view)});
}

inline ArrayFire::Loan ArrayFire::lend(zcb_buffer *source, af_dtype type,
                                       const std::optional<af::dim4> &dims)
{
    return lend<zcb_buffer *>(source, type, dims);
}

} // namespace zcb

#endif
