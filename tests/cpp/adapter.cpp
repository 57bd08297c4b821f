/* zcbuf.hpp. A skip or a failure runs no destructors, so tests ask for what they need first. */

/* Names that a program may have too. The adapter must not find them. */
#include <zcbuf/zcbuf.h>
void check(zcb_status) = delete;
void report(zcb_status) = delete;

#ifdef ZCB_HAVE_VULKAN
#include <zcbuf/vulkan.hpp>
#endif
#include <zcbuf/zcbuf.hpp>

extern "C" {
#include "tests/common/buffers.h"
#include "tests/common/gate.h"
#include "tests/common/rig.h"
}

static_assert(!std::is_copy_constructible_v<zcb::Device> &&
              !std::is_copy_constructible_v<zcb::Buffer> &&
              !std::is_copy_constructible_v<zcb::Ring> &&
              !std::is_copy_constructible_v<zcb::CpuAccess>);
static_assert(std::is_nothrow_move_assignable_v<zcb::Device> &&
              std::is_nothrow_move_assignable_v<zcb::Buffer> &&
              std::is_nothrow_move_assignable_v<zcb::Vector<int>>);

/* ---- The rig ------------------------------------------------------------------------------- */

struct RigQueue {};

template <> struct zcb::GpuApi<RigQueue> {
    static zcb_status begin(RigQueue /*queue*/, zcb_use *uses, size_t count)
    {
        return runner_begin(rig.runner, rig.queue, uses, count);
    }
    static zcb_status end(RigQueue /*queue*/, zcb_use *uses, size_t count)
    {
        return runner_end(rig.runner, rig.queue, uses, count);
    }
    static zcb_status end_at(zcb_use *uses, size_t count)
    {
        return rig.native->end_at_event(rig.queue, uses, count);
    }
};

#define THROWS(wanted, cause, ...)                                                                 \
    do {                                                                                           \
        bool is_as_wanted = false;                                                                 \
        try {                                                                                      \
            static_cast<void>(__VA_ARGS__);                                                        \
        } catch (const zcb::Error &error) {                                                        \
            note("%s", error.what());                                                              \
            is_as_wanted = error.status() == (wanted) && mentions(error.what(), cause);            \
        }                                                                                          \
        CHECK(is_as_wanted);                                                                       \
    } while (false)

namespace {

using Bytes = zcb::Vector<uint8_t>;

zcb::Device the_device()
{
    return zcb::Device::borrow(rig.device);
}

zcb::Desc desc(size_t size = 0)
{
    auto raw = zcb::init<zcb_desc>();
    return zcb::Desc(*configure(&raw)).size(size);
}

Bytes vector_of(size_t size, uint8_t value)
{
    require_support(ZCB_CPU_AT_REST, false);
    return Bytes(size, value, {the_device(), desc()});
}

uint64_t live_buffers()
{
    return the_device().counters().live_buffers;
}

/* Queues to = from + 1 over their first bytes. */
void add_one(const zcb_use &from, const zcb_use &to, size_t size)
{
    uint32_t zero = 0;
    uint32_t one = 1;
    auto bytes = static_cast<uint32_t>(size);
    auto value = [](const uint32_t &number) {
        return runner_arg{nullptr, &number, sizeof number, false};
    };
    runner_arg args[] = {{&from, nullptr, 0, false},
                         {&to, nullptr, 0, false},
                         value(zero),
                         value(bytes),
                         value(zero),
                         value(bytes),
                         value(bytes),
                         value(one),
                         value(one)};
    CHECK(runner_launch(rig.runner, rig.queue, runner_find(rig.runner, "add_rows"),
                        {{4, 0}, {32, 0}}, args, COUNT(args)));
}

void increment(Bytes &vector)
{
    zcb::GpuAccess gpu(RigQueue{}, zcb::writing(vector));
    add_one(gpu[0], gpu[0], vector.size());
}

bool all_are(const uint8_t *bytes, size_t size, int value)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != value)
            return false;
    }
    return true;
}

void fill(const zcb::Use &use, size_t size, int value)
{
    zcb::CpuAccess cpu(use);
    for (size_t i = 0; i < size; i++)
        cpu.data<uint8_t>()[i] = static_cast<uint8_t>(value);
}

bool holds(const zcb::Use &use, size_t size, int value)
{
    return all_are(zcb::CpuAccess(use).data<uint8_t>(), size, value);
}

/* Counts what destructors report. */
struct Reports {
    static inline int count;
    static inline zcb_status last;

    Reports() noexcept
    {
        count = 0;
        zcb::set_error_handler([](zcb_status status, const char *message) noexcept {
            count += *message != '\0';
            last = status;
        });
    }
    ~Reports() { zcb::set_error_handler(nullptr); }
};

} // namespace

/* ---- Handles and guards -------------------------------------------------------------------- */

TEST_EACH(changing_frames)
{
    Bytes output = vector_of(SMALL, 0);
    zcb::Buffer input = the_device().alloc(desc(SMALL).flow(ZCB_TO_GPU));
    for (int frame = 0; frame < 5; frame++) {
        fill(zcb::overwriting(input), SMALL, 10 * frame);
        {
            zcb::GpuAccess gpu(RigQueue{}, zcb::reading(input), zcb::overwriting(output));
            add_one(gpu[0], gpu[1], SMALL);
        }
        zcb::reclaim(output);
        CHECK(all_are(output.data(), SMALL, 10 * frame + 1));
    }
}

TEST_NO_DRIVER(a_description_sets_each_field)
{
    int context = 0;
    zcb::Desc made = zcb::Desc(9).plane(1, 2).plane(3, 4, 5, 6).pitch_alignment(7);
    made.flow(ZCB_TO_CPU).gpu_use(ZCB_USE_MANY).gpu_passes(8).gpu_width(ZCB_NARROW);
    made.cpu_use(ZCB_CPU_FILLS).policy(ZCB_MUST_COPY).flags(ZCB_LEARN).flags(ZCB_READ_ONLY);
    const zcb_desc &raw = *made.method("m").on_release(count_release, &context).get();
    CHECK(raw.struct_size == sizeof raw && raw.size == 9 && raw.pitch_alignment == 7);
    CHECK(raw.planes[0].rows == 2 && raw.planes[1].row_bytes == 3 && raw.planes[1].pitch == 5);
    CHECK(raw.planes[1].offset == 6 && raw.flow == ZCB_TO_CPU && raw.gpu_use == ZCB_USE_MANY);
    CHECK(raw.gpu_passes == 8 && raw.gpu_width == ZCB_NARROW && raw.cpu_use == ZCB_CPU_FILLS);
    CHECK(raw.policy == ZCB_MUST_COPY && raw.flags == (ZCB_LEARN | ZCB_READ_ONLY));
    CHECK(*raw.method == 'm' && raw.on_release == count_release && raw.context == &context);

    THROWS(ZCB_ERR_INVALID, "one row", made.plane(4, 0));
    THROWS(ZCB_ERR_INVALID, "at most", made.plane(1, 1).plane(1, 1).plane(1, 1));
}

TEST_ONCE(bad_input_throws_with_the_librarys_words)
{
    THROWS(ZCB_ERR_INVALID, "ZCB_ERR_INVALID: the size is zero", the_device().alloc(zcb::Desc()));
    THROWS(ZCB_ERR_INVALID, "device", zcb::Device().alloc(zcb::Desc(1)));
    THROWS(ZCB_ERR_NO_DEVICE, "nonesuch", zcb::Device::open("nonesuch"));
    THROWS(ZCB_ERR_INVALID, "buffer", zcb::CpuAccess(zcb::reading(zcb::Buffer())));
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    THROWS(ZCB_ERR_INVALID, "no plane 1", buffer.plane(1));
    THROWS(ZCB_ERR_INVALID, "range|past", zcb::CpuAccess(zcb::reading(buffer).part(SMALL, 1)));
}

TEST_ONCE(handles_move_detach_and_take_over)
{
    zcb::Buffer first = the_device().alloc(desc().plane(30, 4).pitch_alignment(16));
    zcb::Buffer second = the_device().alloc(desc(SMALL));
    second = std::move(first);
    CHECK(live_buffers() == 1 && second.plane().pitch == 32 && second.info().size == second.size());
    zcb::Buffer third(second.detach());
    CHECK(!second && third && live_buffers() == 1);
    third.reset();
    CHECK(!third && live_buffers() == 0);
}

TEST_ONCE(buffers_and_vectors_outlive_their_device_handle)
{
    zcb::Device device = zcb::Device::open(rig.info.id);
    zcb::Buffer buffer = device.alloc(zcb::Desc(SMALL));
    Bytes vector(SMALL, 7, device);
    device = zcb::Device();
    vector.resize(20 * SMALL, 7);
    CHECK(all_are(vector.data(), vector.size(), 7));
    vector = vector_of(0, 0);
    fill(zcb::overwriting(buffer), SMALL, 3);
    CHECK(holds(zcb::reading(buffer), SMALL, 3));
}

TEST_EACH(wrapped_memory_has_the_result_once_its_buffer_has_gone)
{
    require_support(0, true);
    uint8_t *memory = pages(page_size());
    memory[0] = 41;
    {
        zcb::Buffer wrapped = the_device().wrap(memory, desc(page_size()));
        zcb::GpuAccess gpu(RigQueue{}, zcb::writing(wrapped));
        add_one(gpu[0], gpu[0], 1);
    }
    CHECK(memory[0] == 42);
}

TEST_ONCE(guards_end_once_however_they_go)
{
    const Reports reports;
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    fill(zcb::overwriting(buffer), SMALL, 1);
    try {
        zcb::GpuAccess first(RigQueue{}, zcb::writing(buffer));
        zcb::GpuAccess second(std::move(first));
        add_one(second[0], second[0], SMALL);
        FAIL("the CPU got %p", zcb::CpuAccess(zcb::reading(buffer)).data());
    } catch (const zcb::Error &error) {
        CHECK(error.status() == ZCB_ERR_CONFLICT);
    }
    zcb::GpuAccess(RigQueue{}, zcb::overwriting(buffer)).cancel();
    zcb::GpuAccess at_event(RigQueue{}, zcb::writing(buffer));
    add_one(at_event[0], at_event[0], SMALL);
    at_event.end_at();
    at_event.end();

    zcb::CpuAccess first(zcb::writing(buffer));
    zcb::CpuAccess second(std::move(first));
    second.keep_reading();
    CHECK(holds(zcb::reading(buffer).part(8, 16), 16, 3));
    second.end();
    second.end();
    CHECK(!second.data() && Reports::count == 0);
}

TEST_ONCE(a_part_of_a_part_lies_inside_it)
{
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    fill(zcb::overwriting(buffer), SMALL, 1);
    const zcb::Use outer = zcb::writing(buffer).part(64, 32);
    fill(outer.part(8, 4), 4, 2);
    CHECK(holds(zcb::reading(buffer), 72, 1) && holds(zcb::reading(buffer).part(72, 4), 4, 2));
    CHECK(outer.part(8, 0).get().size == 24);
    THROWS(ZCB_ERR_INVALID, "past", outer.part(8, 25));
    THROWS(ZCB_ERR_INVALID, "past", outer.part(32, 0));
    THROWS(ZCB_ERR_INVALID, "past", outer.part(0, 4, 3, 16));
    THROWS(ZCB_ERR_INVALID, "rectangle", outer.part(0, 4, 2, 16).part(0, 1));

    zcb::Buffer image = the_device().alloc(desc().plane(64, 16));
    const zcb::Use two_rows = zcb::overwriting(image).part(64, 128);
    zcb::CpuAccess(two_rows.part(0, 8, 2)).end();
    THROWS(ZCB_ERR_INVALID, "past", two_rows.part(0, 8, 3));
}

TEST_ONCE(a_refused_timed_access_leaves_an_open_one_alone)
{
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    zcb_use open = zcb::overwriting(buffer).get();
    OK(zcb_cpu_begin(&open));
    THROWS(ZCB_ERR_INVALID, "already open", zcb::CpuAccess::within(open, ZCB_POLL));
    OK(zcb_cpu_end(&open));
}

TEST_ONCE(a_timed_access_is_empty_while_the_gpu_is_busy)
{
    require_gate();
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    fill(zcb::overwriting(buffer), SMALL, 1);
    gate_close(rig.queue);
    zcb::GpuAccess gpu(RigQueue{}, zcb::writing(buffer));
    add_one(gpu[0], gpu[0], SMALL);
    gpu.end();
    CHECK(!zcb::CpuAccess::within(zcb::reading(buffer), ZCB_POLL));
    gate_open();
    auto cpu = zcb::CpuAccess::within(zcb::reading(buffer), ZCB_FOREVER);
    CHECK(cpu && all_are(cpu->data<uint8_t>(), SMALL, 2));
}

TEST_ONCE(a_destructor_reports_what_it_cannot_throw)
{
    const Reports reports;
    zcb::Buffer buffer = the_device().alloc(desc(SMALL));
    zcb_buffer *raw = buffer.get();
    zcb::CpuAccess cpu(zcb::overwriting(buffer));
    THROWS(ZCB_ERR_CONFLICT, "access open", buffer.reset());
    CHECK(buffer && Reports::count == 0);
    buffer = zcb::Buffer();
    CHECK(Reports::count == 1 && Reports::last == ZCB_ERR_CONFLICT);
    cpu.end();
    buffer = zcb::Buffer(raw);

    {
        zcb::GpuAccess gpu(RigQueue{}, zcb::reading(buffer));
        zcb_use behind_its_back = gpu[0];
        OK(zcb_gpu_cancel(&behind_its_back, 1));
    }
    CHECK(Reports::count == 2 && Reports::last == ZCB_ERR_INVALID);
}

template <class Queue> static void check_queue_type(Queue queue)
{
    zcb::Buffer buffer = the_device().alloc(desc(SMALL).policy(ZCB_MUST_COPY));
    fill(zcb::overwriting(buffer), SMALL, 1);
    {
        zcb::GpuAccess gpu(queue, zcb::writing(buffer));
        void *native = gpu[0].handle ? gpu[0].handle : gpu.pointer(0);
        CHECK(reinterpret_cast<uintptr_t>(native) == rig.native->handle_of(buffer.get()));
    }
    CHECK(holds(zcb::reading(buffer), SMALL, 1));
    CHECK(buffer.info().bytes_to_gpu == SMALL && buffer.info().bytes_to_cpu == SMALL);
}

TEST_ONCE_ON("opencl", opencl_queue_type)
{
    check_queue_type(static_cast<_cl_command_queue *>(rig.queue));
    auto adopted = zcb::Device::adopt(static_cast<_cl_context *>(rig.context));
    CHECK(zcb_opencl_context(adopted.get()) == rig.context &&
          mentions(adopted.info().api, "opencl"));
}

#ifdef ZCB_HAVE_CUDA
TEST_ONCE_ON("cuda", cuda_queue_type)
{
    check_queue_type(static_cast<CUstream_st *>(rig.queue));
    auto adopted = zcb::Device::adopt(static_cast<CUctx_st *>(rig.context));
    CHECK(zcb_cuda_context(adopted.get()) == rig.context);
}
#endif

#ifdef ZCB_HAVE_LEVEL_ZERO
TEST_ONCE_ON("level_zero", level_zero_queue_type)
{
    check_queue_type(static_cast<_ze_command_list_handle_t *>(rig.queue));
}
#endif

#ifdef ZCB_HAVE_VULKAN
TEST_ONCE_ON("vulkan", vulkan_queue_type)
{
    check_queue_type(zcb_vulkan_queue(rig.device, 0));
}
#endif

TEST_EACH(frames_go_round_a_ring)
{
    zcb::Ring ring = the_device().ring(desc(SMALL), desc(SMALL), 2);
    THROWS(ZCB_TIMEOUT, "ZCB_TIMEOUT", ring.take(ZCB_STAGE_READ, ZCB_POLL));
    for (int number = 0; number < 5; number++) {
        zcb_frame *frame = ring.take(ZCB_STAGE_FILL);
        fill(zcb::overwriting(frame->input), SMALL, 10 * number);
        ring.pass(frame);
        frame = ring.take(ZCB_STAGE_WORK);
        zcb::GpuAccess gpu(RigQueue{}, zcb::reading(frame->input), zcb::overwriting(frame->output));
        add_one(gpu[0], gpu[1], SMALL);
        gpu.end();
        ring.pass(frame);
        frame = ring.take(ZCB_STAGE_READ);
        CHECK(holds(zcb::reading(frame->output), SMALL, 10 * number + 1));
        ring.pass(frame);
    }
    ring.finish();
    CHECK(!ring.take(ZCB_STAGE_READ));

    ring = the_device().ring(std::nullopt, desc(SMALL), 1);
    ring.stop();
    CHECK(!ring.take(ZCB_STAGE_FILL) && live_buffers() == 1);
}

/* ---- Vectors ------------------------------------------------------------------------------- */

TEST_EACH(a_vector_grows_between_kernels)
{
    Bytes vector = vector_of(1, 0);
    for (int round = 0; round < 20; round++) {
        increment(vector);
        vector.push_back(0);
    }
    for (size_t i = 0; i < vector.size(); i++)
        CHECK(vector[i] == 20 - i);
    CHECK(live_buffers() == 1);
}

/* The call has to wait for a kernel that turns the 1s into 2s. */
static Bytes after_waiting(void (*call)(Bytes &))
{
    require_gate();
    require_thread_safe_driver();
    struct Job {
        Bytes vector;
        void (*call)(Bytes &);
    } job{vector_of(SMALL, 1), call};
    job.vector.reserve(2 * SMALL);
    gate_close(rig.queue);
    increment(job.vector);
    auto run = [](void *argument) {
        static_cast<Job *>(argument)->call(static_cast<Job *>(argument)->vector);
        return ZCB_OK;
    };
    OK(waits_for_gate(run, &job));
    CHECK(all_are(job.vector.data(), job.vector.size(), 2));
    return std::move(job.vector);
}

TEST_EACH(growth_waits_for_work_in_flight)
{
    CHECK(after_waiting([](Bytes &vector) { vector.resize(9 * SMALL, 2); }).size() == 9 * SMALL);
    CHECK(after_waiting([](Bytes &vector) { vector.push_back(vector[0]); }).size() == SMALL + 1);
}

TEST_ONCE(copies_and_moved_vectors_wait_for_work_in_flight)
{
    CHECK(after_waiting([](Bytes &vector) { vector.shrink_to_fit(); }).capacity() == SMALL);
    after_waiting([](Bytes &vector) { vector = Bytes(vector); });
    after_waiting([](Bytes &vector) {
        Bytes moved(std::move(vector));
        Bytes swapped = vector_of(0, 0);
        swapped.swap(moved);
        vector = std::move(swapped);
        vector.reserve(9 * SMALL);
    });
}

TEST_EACH(a_vector_is_followed_into_whatever_storage_it_gets)
{
    require_support(ZCB_CPU_AT_REST, false);
    const zcb::Allocator<uint8_t> allocator(the_device(), desc());
    void (*const ways[])(Bytes &, const Bytes &) = {
        [](Bytes &to, const Bytes &from) { to.assign(from.size(), 1); },
        [](Bytes &to, const Bytes &from) { to.assign(from.begin(), from.end()); },
        [](Bytes &to, const Bytes &from) { to.insert(to.end(), from.begin(), from.end()); },
        [](Bytes &to, const Bytes &from) { to = from; },
        [](Bytes &to, const Bytes &from) { to = Bytes(Bytes(from), to.get_allocator()); },
    };
    const Bytes first(SMALL, 1, allocator);
    for (auto way : ways) {
        Bytes vector(allocator);
        way(vector, first);
        increment(vector);
        vector.push_back(2);
        CHECK(all_are(vector.data(), SMALL + 1, 2));
    }
}

TEST_EACH(a_vector_that_dies_in_flight_neither_waits_nor_is_reused)
{
    require_gate();
    Bytes dying = vector_of(SMALL, 1);
    Bytes result = vector_of(SMALL, 0);
    /* A driver may block to allocate while a queue is held. */
    vector_of(SMALL, 0);
    gate_close(rig.queue);
    {
        zcb::GpuAccess gpu(RigQueue{}, zcb::reading(dying), zcb::overwriting(result));
        add_one(gpu[0], gpu[1], SMALL);
    }
    const uint8_t *old_storage = dying.data();
    dying = vector_of(0, 0);
    dying.assign(SMALL, 100);
    CHECK(dying.data() != old_storage);
    gate_open();
    zcb::reclaim(result);
    CHECK(all_are(result.data(), SMALL, 2));
}

TEST_ONCE(vectors_of_one_allocator_do_not_wait_for_each_other)
{
    const zcb::Allocator<uint8_t> allocator(the_device(), desc());
    Bytes first(SMALL, 1, allocator);
    Bytes copy = first;
    Bytes busy = std::move(first);
    zcb::GpuAccess gpu(RigQueue{}, zcb::writing(busy));

    first.assign(SMALL, 4); // NOLINT(bugprone-use-after-move): it is filled again
    copy.resize(9 * SMALL, 1);
    CHECK(Bytes(SMALL, 3, allocator)[0] == 3);
    THROWS(ZCB_ERR_CONFLICT, "open", busy.push_back(1));
    gpu.end();
    zcb::reclaim(busy);
    CHECK(busy.size() == SMALL && all_are(busy.data(), SMALL, 1));
}

TEST_ONCE(a_vector_whose_growth_throws_stays_usable)
{
    struct Refusal {
        operator uint8_t() const { throw zcb::Error(ZCB_END, "refused"); }
    };
    Bytes vector = vector_of(SMALL, 1);
    THROWS(ZCB_END, "refused", vector.emplace_back(Refusal()));
    increment(vector);
    THROWS(ZCB_ERR_INVALID, "too large", vector.reserve(vector.max_size()));
    increment(vector);
    vector.push_back(3);
    CHECK(all_are(vector.data(), SMALL + 1, 3) && live_buffers() == 1);
}

TEST_ONCE(empty_vectors_take_no_buffer_and_no_bracket)
{
    Bytes vector = vector_of(0, 0);
    zcb::reclaim(vector);
    CHECK(live_buffers() == 0 && Bytes(vector).empty());
    THROWS(ZCB_ERR_INVALID, "empty", zcb::reading(vector));

    vector.assign(SMALL, 1);
    increment(vector);
    vector.clear();
    vector.push_back(5);
    increment(vector);
    zcb::reclaim(vector);
    CHECK(vector[0] == 6);
}

TEST_EACH(a_cleared_vector_is_reclaimed_from_a_bracket_opened_in_c)
{
    Bytes vector = vector_of(SMALL, 1);
    for (uint8_t value = 10; value <= 30; value += 10) {
        vector.clear();
        zcb::reclaim(vector);
        vector.resize(SMALL, value);
        zcb_use use = zcb::writing(vector).get();
        OK(runner_begin(rig.runner, rig.queue, &use, 1));
        add_one(use, use, SMALL);
        OK(runner_end(rig.runner, rig.queue, &use, 1));
    }
    zcb::reclaim(vector);
    CHECK(all_are(vector.data(), SMALL, 31));
}

TEST_ONCE(bad_allocators_are_refused)
{
    using Words = zcb::Allocator<uint64_t>;
    THROWS(ZCB_ERR_INVALID, "device", Words(zcb::Device()));
    THROWS(ZCB_ERR_INVALID, "size", Words(the_device(), desc(SMALL)));
    THROWS(ZCB_ERR_INVALID, "nonesuch", Words(the_device(), desc().method("nonesuch")).allocate(1));

    Bytes vector = vector_of(0, 0);
    Words words(vector.get_allocator());
    CHECK(words == vector.get_allocator() && words != Words(the_device()) && !words.allocate(0));
    try {
        FAIL("got %p", static_cast<void *>(words.allocate(SIZE_MAX / 8 + 2)));
    } catch (const std::bad_array_new_length &) {
        CHECK(live_buffers() == 0);
    }
}
