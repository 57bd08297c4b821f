/* test-sycl [NAME...] runs the named cases, or all, on an in-order and an out-of-order queue. It is
 * one file because each that includes SYCL takes many seconds to compile. */
#include <zcbuf/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#define CHECK(condition) require((condition), #condition, __LINE__)
#define REFUSED(status, text, statement) refused(status, text, __LINE__, [&] { statement; })

namespace {

using Word = uint32_t;
/* Not a size that the pool has, so a sycl::buffer must be narrowed to it. */
constexpr size_t words = 70001;
constexpr size_t bytes = words * sizeof(Word);
constexpr Word frames = 4;

void require(bool holds, const char *what, int line)
{
    if (!holds)
        throw std::logic_error("line " + std::to_string(line) + ": " + what);
}

template <class Call> void refused(zcb_status status, const char *text, int line, Call call)
{
    try {
        call();
    } catch (const zcb::Error &error) {
        return require(error.status() == status && std::strstr(error.what(), text), error.what(),
                       line);
    }
    require(false, "it was not refused", line);
}

Word input(size_t i, Word frame)
{
    return static_cast<Word>(i) * 2654435761U + frame;
}

Word transformed(Word value)
{
    return value * 3 + 1;
}

sycl::event transform(sycl::queue &queue, const Word *in, Word *out, const sycl::event &after = {})
{
    return queue.parallel_for(sycl::range<1>(words), after,
                              [=](size_t i) { out[i] = transformed(in[i]); });
}

void transform(sycl::queue &queue, sycl::buffer<Word> &source, sycl::buffer<Word> &target)
{
    queue.submit([&](sycl::handler &commands) {
        sycl::accessor in(source, commands, sycl::read_only);
        sycl::accessor out(target, commands, sycl::write_only, sycl::no_init);
        commands.parallel_for(target.get_range(), [=](size_t i) { out[i] = transformed(in[i]); });
    });
}

void fill(const zcb::Buffer &buffer, Word frame)
{
    zcb::CpuAccess cpu(zcb::overwriting(buffer));
    for (size_t i = 0; i < words; i++)
        cpu.data<Word>()[i] = input(i, frame);
}

bool is_result(const Word *data, Word frame)
{
    for (size_t i = 0; i < words; i++) {
        if (data[i] != transformed(input(i, frame)))
            return false;
    }
    return true;
}

bool holds_result(const zcb::Buffer &buffer, Word frame)
{
    return is_result(zcb::CpuAccess(zcb::reading(buffer)).data<Word>(), frame);
}

bool must_copy()
{
    const char *policy = std::getenv("ZCBUF_POLICY");
    return policy && std::strcmp(policy, "must-copy") == 0;
}

struct Rig {
    sycl::queue queue;
    zcb::Device device = zcb::adopt(queue);

    zcb::Buffer for_pointers() const
    {
        return device.alloc(zcb::Desc(bytes).flags(ZCB_REQUIRE_POINTER));
    }
    zcb::Buffer for_accessors() const { return device.alloc(zcb::Desc(bytes)); }

    void check_copies(size_t each_way) const
    {
        const zcb_counters counted = device.counters();
        CHECK(counted.bytes_to_gpu == (must_copy() ? each_way : 0));
        CHECK(counted.bytes_to_cpu == (must_copy() ? each_way : 0));
    }
};

/* Holds commands back in the driver, where SYCL's scheduler does not notice. */
class Gate {
public:
    explicit Gate(const sycl::context &context)
        : native_(clCreateUserEvent(zcb::sycl_detail::borrow_native(context, clReleaseContext),
                                    nullptr)),
          event_(sycl::make_event<sycl::backend::opencl>({native_}, context))
    {
    }
    ~Gate()
    {
        open();
        clReleaseEvent(native_);
    }

    const sycl::event &event() const { return event_; }
    void open() { clSetUserEventStatus(native_, CL_COMPLETE); }

private:
    cl_event native_;
    sycl::event event_;
};

/* ---- Data ---------------------------------------------------------------------------------- */

void pointers(Rig &rig)
{
    uint64_t misses = 0;
    for (Word frame = 0; frame < frames; frame++) {
        zcb::Buffer in = rig.for_pointers();
        zcb::Buffer out = rig.for_pointers();
        fill(in, frame);
        {
            zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
            CHECK(sycl::get_pointer_type(gpu.pointer(0), rig.queue.get_context()) ==
                  (must_copy() ? sycl::usm::alloc::device : sycl::usm::alloc::host));
            transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(1));
        }
        CHECK(holds_result(out, frame));
        /* So that both have surely gone back to the pool before the next frame. */
        fill(in, 0);
        if (frame == 0)
            misses = rig.device.counters().pool_misses;
    }
    CHECK(rig.device.counters().pool_misses == misses);
    rig.check_copies(frames * bytes);
}

void buffers(Rig &rig)
{
    zcb::Buffer in = rig.for_accessors();
    zcb::Buffer out = rig.for_accessors();
    for (Word frame = 0; frame < frames; frame++) {
        fill(in, frame);
        {
            zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
            auto source = gpu.buffer<Word>(0);
            auto target = gpu.buffer<Word>(1);
            CHECK(source.size() == words);
            transform(rig.queue, source, target);
        }
        CHECK(holds_result(out, frame));
    }
    rig.check_copies(frames * bytes);
}

void kept_buffers(Rig &rig)
{
    alignas(4096) static Word mine[words];
    zcb::Buffer in = rig.device.wrap(mine, zcb::Desc(bytes));
    zcb::Buffer out = rig.for_accessors();
    auto source = zcb::sycl_buffer<Word>(rig.queue, in);
    auto target = zcb::sycl_buffer<Word>(rig.queue, out);
    for (Word frame = 0; frame < frames; frame++) {
        fill(in, frame);
        zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
        transform(rig.queue, source, target);
        gpu.end();
        CHECK(holds_result(out, frame));
    }
    rig.check_copies(frames * bytes);
}

void wrapped_pointers(Rig &rig)
{
    alignas(4096) static Word mine[words];
    zcb::Buffer buffer = rig.device.wrap(mine, zcb::Desc(bytes).flags(ZCB_REQUIRE_POINTER));
    for (Word frame = 0; frame < frames; frame++) {
        fill(buffer, frame);
        zcb::SyclAccess gpu(rig.queue, zcb::writing(buffer));
        transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(0));
        gpu.end();
        CHECK(holds_result(buffer, frame) && is_result(mine, frame));
    }
    rig.check_copies(frames * bytes);
}

void vectors(Rig &rig)
{
    zcb::Vector<Word> values(words, {rig.device, zcb::Desc().flags(ZCB_REQUIRE_POINTER)});
    for (Word frame = 0; frame < frames; frame++) {
        for (size_t i = 0; i < words; i++)
            values[i] = input(i, frame);
        zcb::SyclAccess gpu(rig.queue, zcb::writing(values));
        transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(0));
        gpu.end();
        zcb::reclaim(values);
        CHECK(is_result(values.data(), frame));
    }
}

void ranges(Rig &rig)
{
    constexpr size_t first = 1024;
    constexpr size_t count = 33;
    const auto changed_only_there = [&](const zcb::Buffer &buffer, Word (*wanted)(Word)) {
        zcb::CpuAccess cpu(zcb::reading(buffer));
        for (size_t i = 0; i < words; i++)
            CHECK(cpu.data<Word>()[i] == (i - first < count ? wanted(input(i, 1)) : input(i, 1)));
    };
    const auto part_of = [](const zcb::Buffer &buffer) {
        fill(buffer, 1);
        return zcb::writing(buffer).part(first * sizeof(Word), count * sizeof(Word));
    };

    zcb::Buffer by_accessor = rig.for_accessors();
    {
        zcb::SyclAccess gpu(rig.queue, part_of(by_accessor));
        auto part = gpu.buffer<Word>(0);
        transform(rig.queue, part, part);
    }
    changed_only_there(by_accessor, transformed);

    zcb::Buffer by_pointer = rig.for_pointers();
    {
        zcb::SyclAccess gpu(rig.queue, part_of(by_pointer));
        rig.queue.memset(gpu.pointer(0), 0, count * sizeof(Word));
    }
    changed_only_there(by_pointer, [](Word) { return Word{0}; });

    zcb::Buffer image = rig.device.alloc(zcb::Desc().plane(100, 8, 256));
    zcb::SyclAccess gpu(rig.queue, zcb::overwriting(image).part(256, 100, 3));
    CHECK(gpu.buffer<uint8_t>(0).size() == 2 * 256 + 100);
}

/* ---- Order --------------------------------------------------------------------------------- */

void ending_does_not_wait_for_the_device(Rig &rig)
{
    zcb::Buffer in = rig.for_pointers();
    zcb::Buffer out = rig.for_pointers();
    for (Word at_event = 0; at_event < 2; at_event++) {
        fill(in, at_event);
        Gate gate(rig.queue.get_context());
        zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
        sycl::event done =
            transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(1), gate.event());
        at_event ? gpu.end_at(done) : gpu.end();
        CHECK(!zcb::CpuAccess::within(zcb::reading(out), ZCB_POLL));
        gate.open();
        CHECK(holds_result(out, at_event));
    }
}

void work_behind_a_host_task_is_covered(Rig &rig)
{
    zcb::Buffer in = rig.for_pointers();
    zcb::Buffer out = rig.for_pointers();
    for (Word at_event = 0; at_event < 2; at_event++) {
        fill(in, 10 + at_event);
        /* The pause only gives a wrong answer the time to show. */
        sycl::event task = rig.queue.submit([](sycl::handler &commands) {
            commands.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
        });
        zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
        sycl::event done = transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(1), task);
        at_event ? gpu.end_at(done) : gpu.end();
        CHECK(holds_result(out, 10 + at_event));
    }
}

void work_behind_a_host_accessor_is_covered(Rig &rig)
{
    zcb::Buffer out = rig.for_accessors();
    auto target = zcb::sycl_buffer<Word>(rig.queue, out);
    sycl::buffer<Word> ordinary{sycl::range<1>(words)};
    auto host = std::make_unique<sycl::host_accessor<Word>>(ordinary);
    zcb::SyclAccess gpu(rig.queue, zcb::overwriting(out));
    transform(rig.queue, ordinary, target);
    std::thread producer([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        for (size_t i = 0; i < words; i++)
            (*host)[i] = input(i, 20);
        host.reset();
    });
    gpu.end();
    bool right = holds_result(out, 20);
    producer.join();
    CHECK(right);
}

void a_second_queue_waits_for_the_first(Rig &rig)
{
    sycl::queue second(rig.queue.get_context(), rig.queue.get_device());
    zcb::Buffer in = rig.for_pointers();
    zcb::Buffer middle = rig.for_pointers();
    zcb::Buffer out = rig.for_pointers();
    fill(in, 30);
    fill(middle, 0);
    Gate gate(rig.queue.get_context());
    {
        zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(middle));
        transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(1), gate.event());
    }
    {
        zcb::SyclAccess gpu(second, zcb::reading(middle), zcb::overwriting(out));
        second.memcpy(gpu.pointer(1), gpu.pointer(0), bytes);
    }
    CHECK(!zcb::CpuAccess::within(zcb::reading(out), 50'000'000));
    gate.open();
    CHECK(holds_result(out, 30));
}

/* ---- Lifetime ------------------------------------------------------------------------------ */

void memory_in_use_is_not_recycled(Rig &rig)
{
    zcb::Buffer in = rig.for_pointers();
    zcb::Buffer out = rig.for_pointers();
    fill(in, 40);
    Gate gate(rig.queue.get_context());
    try {
        zcb::SyclAccess gpu(rig.queue, zcb::reading(in), zcb::overwriting(out));
        transform(rig.queue, gpu.pointer<Word>(0), gpu.pointer<Word>(1), gate.event());
        throw std::range_error("the bracket ends by unwinding");
    } catch (const std::range_error &) {
        in.reset();
    }
    fill(rig.for_pointers(), 41);
    gate.open();
    CHECK(holds_result(out, 40));
}

template <class Native, class Query> cl_uint references(Native native, Query query, cl_uint name)
{
    cl_uint count = 0;
    CHECK(query(native, name, sizeof count, &count, nullptr) == CL_SUCCESS);
    return count;
}

void ownership_is_kept(Rig &rig)
{
    zcb::Buffer buffer = rig.device.alloc(zcb::Desc(size_t{1} << 20));
    const auto counts = [&] {
        rig.queue.wait();
        return std::array<cl_uint, 3>{
            references(zcb_opencl_mem(buffer.get()), clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT),
            references(zcb_opencl_context(rig.device.get()), clGetContextInfo,
                       CL_CONTEXT_REFERENCE_COUNT),
            references(zcb::sycl_detail::borrow_native(rig.queue, clReleaseCommandQueue),
                       clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT)};
    };
    const auto use_everything = [&] {
        zcb::adopt(rig.queue);
        zcb::SyclAccess gpu(rig.queue, zcb::writing(buffer));
        auto view = gpu.buffer<Word>(0);
        transform(rig.queue, view, view);
    };
    use_everything();
    const auto before = counts();
    for (int i = 0; i < 3; i++)
        use_everything();
    CHECK(counts() == before);
}

void buffers_outlive_the_queue_and_the_device(Rig &rig)
{
    zcb::Buffer buffer;
    {
        const sycl::device id = rig.queue.get_device();
        Rig own{sycl::queue(sycl::context(id), id)};
        buffer = own.for_pointers();
        zcb::SyclAccess gpu(own.queue, zcb::overwriting(buffer));
        own.queue.memset(gpu.pointer(0), 7, bytes);
    }
    zcb::CpuAccess cpu(zcb::reading(buffer));
    CHECK(std::count(cpu.data<char>(), cpu.data<char>() + bytes, 7) == bytes);
}

/* ---- Mistakes ------------------------------------------------------------------------------ */

void mistakes_are_refused(Rig &rig)
{
    sycl::queue &queue = rig.queue;
    zcb::Buffer usm = rig.for_pointers();
    zcb::Buffer plain = rig.for_accessors();
    fill(plain, 50);
    {
        zcb::SyclAccess gpu(queue, zcb::reading(usm), zcb::reading(plain).part(4, 8));
        REFUSED(ZCB_ERR_INVALID, "needs a cl_mem", gpu.buffer<Word>(0));
        REFUSED(ZCB_ERR_INVALID, "ZCB_REQUIRE_POINTER", gpu.pointer(1));
        REFUSED(ZCB_ERR_INVALID, "not at 4", gpu.buffer<Word>(1));
        REFUSED(ZCB_ERR_CONFLICT, "", zcb::CpuAccess(zcb::writing(plain)));
        gpu.cancel();
        REFUSED(ZCB_ERR_INVALID, "has ended", gpu.pointer(0));
        REFUSED(ZCB_ERR_INVALID, "has ended", gpu.end_at({}));
    }
    REFUSED(ZCB_ERR_INVALID, "whole number", zcb::sycl_buffer<uint64_t>(queue, plain));
    REFUSED(ZCB_ERR_INVALID, "ZCB_LEARN",
            zcb::sycl_buffer<Word>(queue, rig.device.alloc(zcb::Desc(bytes).flags(ZCB_LEARN))));
    REFUSED(ZCB_ERR_INVALID, "", zcb::SyclAccess(queue, zcb::reading(zcb::Buffer())));
    REFUSED(ZCB_ERR_NO_DEVICE, "OpenCL and Level Zero",
            zcb::sycl_detail::require_known(sycl::backend::ext_oneapi_cuda));

    sycl::queue foreign(sycl::context(queue.get_device()), queue.get_device());
    REFUSED(ZCB_ERR_WRONG_DEVICE, "", zcb::SyclAccess(foreign, zcb::reading(plain)));
    REFUSED(ZCB_ERR_WRONG_DEVICE, "", zcb::sycl_buffer<Word>(foreign, plain));
    Gate elsewhere(foreign.get_context());
    REFUSED(ZCB_ERR_WRONG_DEVICE, "",
            zcb::SyclAccess(queue, zcb::reading(plain)).end_at(elsewhere.event()));

    sycl::ext::oneapi::experimental::command_graph graph(queue);
    graph.begin_recording(queue);
    REFUSED(ZCB_ERR_INVALID, "graph", zcb::SyclAccess(queue, zcb::reading(plain)));
    graph.end_recording();

    zcb::SyclAccess(queue, zcb::reading(plain)).end_at({});
    CHECK(zcb::CpuAccess(zcb::reading(plain)).data<Word>()[9] == input(9, 50));
}

struct Case {
    const char *name;
    void (*run)(Rig &);
};

#define CASE(name) (Case{#name, name})
constexpr Case cases[] = {
    CASE(pointers),
    CASE(buffers),
    CASE(kept_buffers),
    CASE(wrapped_pointers),
    CASE(vectors),
    CASE(ranges),
    CASE(ending_does_not_wait_for_the_device),
    CASE(work_behind_a_host_task_is_covered),
    CASE(work_behind_a_host_accessor_is_covered),
    CASE(a_second_queue_waits_for_the_first),
    CASE(memory_in_use_is_not_recycled),
    CASE(ownership_is_kept),
    CASE(buffers_outlive_the_queue_and_the_device),
    CASE(mistakes_are_refused),
};

bool passes(const Case &test, bool in_order)
{
    std::printf("%s, %s: ", test.name, in_order ? "in order" : "out of order");
    static_cast<void>(std::fflush(stdout));
    try {
        Rig rig{in_order ? sycl::queue(sycl::property::queue::in_order()) : sycl::queue()};
        test.run(rig);
    } catch (const std::exception &error) {
        std::printf("FAILED: %s\n", error.what());
        return false;
    }
    std::puts("ok");
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    zcb::set_error_handler([](zcb_status, const char *message) noexcept {
        std::fprintf(stderr, "FAILED in a destructor: %s\n", message);
        std::abort();
    });
    int ran = 0;
    int failed = 0;
    for (const Case &test : cases) {
        const auto names_it = [&](const char *name) { return std::strcmp(name, test.name) == 0; };
        if (argc > 1 && std::none_of(argv + 1, argv + argc, names_it))
            continue;
        ran++;
        for (bool in_order : {true, false})
            failed += !passes(test, in_order);
    }
    if (ran < argc - 1) {
        std::fputs("there is no such case\n", stderr);
        return 2;
    }
    return failed != 0;
}
