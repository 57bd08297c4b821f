/* The adapter on a real ArrayFire. An argument picks cases by name, with * as a wildcard. */
#include <algorithm>
#include <atomic>
#include <thread>

#include <zcbuf/arrayfire.hpp>

#ifndef ON_CUDA
#include <af/opencl.h>
#endif

#include "checks.hpp"

namespace {

zcb::ArrayFire *fire;

constexpr size_t frame_length = 1024;
constexpr size_t frame_bytes = frame_length * sizeof(float);

void fill_ramp(const zcb::Buffer &buffer, float first)
{
    const zcb::CpuAccess cpu(zcb::overwriting(buffer));
    for (size_t i = 0; i < frame_length; i++)
        cpu.data<float>()[i] = first + static_cast<float>(i);
}

zcb::Buffer make_ramp(const zcb::Device &device, float first)
{
    zcb::Buffer buffer = device.alloc(zcb::Desc(frame_bytes));
    fill_ramp(buffer, first);
    return buffer;
}

bool is_ramp(const zcb::Buffer &buffer, float first, size_t length = frame_length)
{
    const zcb::CpuAccess cpu(zcb::reading(buffer));
    for (size_t i = 0; i < length; i++) {
        if (cpu.data<float>()[i] != first + static_cast<float>(i))
            return false;
    }
    return true;
}

#define assert_ramp(...) assert_true(is_ramp(__VA_ARGS__))

/* Gives ArrayFire memory of `count` floats, as a program with no adapter would. */
af::array array_over(void *memory)
{
    af_array array = nullptr;
    const dim_t length = frame_length;
    assert_int_equal(af_device_array(&array, memory, 1, &length, f32), AF_SUCCESS);
    return af::array(array);
}

const void *device_pointer(const zcb::Buffer &buffer)
{
#ifdef ON_CUDA
    return reinterpret_cast<void *>(zcb_cuda_address(buffer.get()));
#else
    return zcb_opencl_mem(buffer.get());
#endif
}

/* ---- Setting up ---------------------------------------------------------------------------- */

int set_up(void **)
{
    const auto install = [](const std::optional<zcb::Desc> &hints = std::nullopt) {
        fire = &zcb::ArrayFire::ARRAYFIRE_API(hints);
    };
    {
        const af::array early(frame_length, f32);
        assert_refused(ZCB_ERR_CONFLICT, "arrays already", install());
    }
    assert_refused(ZCB_ERR_INVALID, "no size", install(zcb::Desc(64)));
    assert_refused(ZCB_ERR_INVALID, "no flags", install(zcb::Desc().flags(ZCB_CPU_AT_REST)));
    assert_refused(ZCB_ERR_INVALID, "nonsense", install(zcb::Desc().method("nonsense")));
    install();
    assert_int_equal(af::getDevice(), 0);
    assert_refused(ZCB_ERR_CONFLICT, "manager already", install());
    return 0;
}

int leaves_nothing(void **)
{
    assert_nothing_is_left(*fire);
    return 0;
}

zcb::Buffer make_frame(float first)
{
    return make_ramp(fire->device(), first);
}

/* ---- Frames -------------------------------------------------------------------------------- */

void frames_are_taken_where_arrayfire_left_them(void **)
{
    zcb::Buffer frame = make_frame(0);
    for (int number = 0; number < 5; number++) {
        const auto first = static_cast<float>(100 * number);
        fill_ramp(frame, first);
        auto input = fire->lend(frame, f32);
        af::array sum = input.array() + 1;
        const void *computed_in = af::getRawPtr(sum);
        const zcb::Buffer result = fire->take(std::move(sum));
        assert_ptr_equal(device_pointer(result), computed_in);
        assert_int_equal(result.size(), frame_bytes);
        assert_ramp(result, first + 1);
    }
}

void frames_land_in_the_callers_memory(void **)
{
    alignas(4096) static float in[frame_length];
    alignas(4096) static float out[frame_length];
    const auto source = fire->device().wrap(in, zcb::Desc(frame_bytes).flow(ZCB_TO_GPU));
    const auto target = fire->device().wrap(out, zcb::Desc(frame_bytes).flow(ZCB_TO_CPU));
    for (int number = 0; number < 5; number++) {
        const auto first = static_cast<float>(100 * number);
        fill_ramp(source, first);
        auto input = fire->lend(source, f32);
        af::array between = input.array() + 1;
        between.eval();
        fire->store(between + 1, target);
        assert_ptr_equal(zcb::CpuAccess(zcb::reading(target)).data(), out);
        assert_ramp(target, first + 2);
    }
}

void frames_keep_the_gaps_between_rows(void **)
{
    constexpr size_t width = 5;
    constexpr size_t pitch = 8;
    constexpr size_t rows = frame_length / pitch;
    alignas(4096) static float in[frame_length];
    alignas(4096) static float out[frame_length];
    std::fill_n(out, frame_length, -1.0F);
    const auto plane = zcb::Desc().plane(width * sizeof(float), rows, pitch * sizeof(float));
    const auto source = fire->device().wrap(in, plane);
    const auto target = fire->device().wrap(out, plane);
    for (size_t number = 0; number < 4; number++) {
        {
            const zcb::CpuAccess cpu(zcb::overwriting(source));
            for (size_t i = 0; i < frame_length; i++)
                in[i] = static_cast<float>(i + number);
        }
        auto input = fire->lend(source, f32);
        assert_true(input.array().dims() == af::dim4(width, rows));
        af::array sum = input.array() + 1;
        if (number % 2)
            sum.eval();
        fire->store(sum, target);
        const zcb::CpuAccess cpu(zcb::reading(target));
        for (size_t i = 0; i < frame_length; i++)
            assert_true(out[i] == (i % pitch < width ? static_cast<float>(i + number + 1) : -1));
    }
}

void frames_may_be_vectors(void **)
{
    zcb::Vector<float> in(frame_length, fire->device());
    zcb::Vector<float> out(frame_length, fire->device());
    for (int number = 0; number < 3; number++) {
        in.back() = static_cast<float>(number);
        fire->store(fire->lend(in, f32).array() + 1, out);
        fire->collect();
        zcb::reclaim(in);
        zcb::reclaim(out);
        assert_true(out.front() == 1 && out.back() == in.back() + 1);
    }
}

/* ---- Laziness, views and writes ------------------------------------------------------------ */

void a_lazy_expression_holds_its_input(void **)
{
    zcb::Buffer frame = make_frame(10);
    af::array lazy;
    {
        auto input = fire->lend(frame, f32);
        lazy = input.array() + 1;
        assert_refused(ZCB_ERR_CONFLICT, "lazy expression", input.end());
    }
    assert_int_equal(fire->collect(), 1);
    assert_refused(ZCB_ERR_CONFLICT, "", fill_ramp(frame, 500));
    assert_refused(ZCB_ERR_CONFLICT, "", frame.reset());
    const zcb::Buffer result = fire->take(std::move(lazy));
    fill_ramp(frame, 500);
    assert_ramp(result, 11);
}

void a_view_holds_its_input(void **)
{
    const zcb::Buffer frame = make_frame(10);
    auto input = fire->lend(frame, f32);
    af::array view = input.array()(af::seq(8, 15));
    assert_refused(ZCB_ERR_CONFLICT, "view", input.end());
    assert_ramp(fire->take(std::move(view)), 18, 8);
    input.end();
    assert_refused(ZCB_ERR_INVALID, "has ended", input.array());
    assert_ramp(frame, 10);
}

void writing_a_lent_array_changes_a_copy(void **)
{
    const zcb::Buffer frame = make_frame(10);
    const float marker = -5;
    /* Each is the last array over the buffer, which ArrayFire would write in place. */
    af::array assigned = fire->lend(frame, f32).array();
    assigned(0) = marker;
    af::array picked = fire->lend(frame, f32).array();
    const int first = 0;
    picked(af::array(1, &first)) = af::array(1, &marker);
    assert_true(picked.scalar<float>() == marker);
    af::array written = fire->lend(frame, f32).array();
    written.write(&marker, sizeof marker);
    assert_true(assigned.scalar<float>() == marker && written.scalar<float>() == marker);
    assert_int_equal(fire->collect(), 0);
    assert_ramp(frame, 10);
    /* A mirror's GPU side could differ. */
    assert_ramp(fire->take(fire->lend(frame, f32).array()), 10);
}

void locks_do_not_matter_to_a_lent_array(void **)
{
    const zcb::Buffer frame = make_frame(10);
    for (int round = 0; round < 3; round++) {
        auto input = fire->lend(frame, f32);
        auto again = fire->lend(frame, f32);
        input.array().lock();
        if (round != 1)
            input.array().unlock();
        input.end();
        af::deviceGC();
        assert_ramp(fire->take(again.array() + 1), 11);
    }
    assert_ramp(frame, 10);
}

void what_others_still_have_is_copied(void **)
{
    const zcb::Buffer frame = make_frame(10);
    auto input = fire->lend(frame, f32);
    af::array kept = input.array() + 1;
    kept.eval();
    fill_ramp(fire->take(kept), 500);

    af::array lazy = kept + 1;
    fill_ramp(fire->take(std::move(kept)), 500);
    lazy.eval();

    void *locked = lazy.device<void>();
    fill_ramp(fire->take(std::move(lazy)), 500);
    const af::array again = array_over(locked);
    again.unlock();
    assert_ramp(fire->take(again), 12);
}

void the_last_view_of_a_block_gives_only_its_elements(void **)
{
    const zcb::Buffer frame = make_frame(10);
    auto input = fire->lend(frame, f32);
    for (const int start : {0, 8}) {
        af::array view = (input.array() + 1)(af::seq(start, start + 7));
        const zcb::Buffer result = fire->take(std::move(view));
        assert_int_equal(result.size(), 8 * sizeof(float));
        assert_ramp(result, static_cast<float>(11 + start), 8);
    }
}

void every_shape_is_stored_in_place(void **)
{
    const zcb::Buffer frame = make_frame(10);
    for (const af::dim4 &dims : {af::dim4(1), af::dim4(9), af::dim4(1, 9), af::dim4(1, 1, 1, 9),
                                 af::dim4(3, 4), af::dim4(2, 3, 4, 5)}) {
        for (const bool evaluated : {false, true}) {
            const zcb::Buffer target = make_frame(1000);
            auto input = fire->lend(frame, f32, dims);
            af::array sum = input.array() + 1;
            assert_true(sum.dims() == dims);
            if (evaluated)
                sum.eval();
            fire->store(sum, target);
            const auto stored = static_cast<size_t>(dims.elements());
            assert_ramp(target, 11, stored);
            assert_true(zcb::CpuAccess(zcb::reading(target)).data<float>()[stored] ==
                        static_cast<float>(1000 + stored));
        }
    }
}

/* ---- The manager --------------------------------------------------------------------------- */

void temporaries_are_reused_without_waiting(void **)
{
    const zcb::Buffer frame = make_frame(0);
    auto input = fire->lend(frame, f32);
    af::array sum = input.array();
    zcb_counters warm{};
    for (int step = 0; step < 50; step++) {
        sum = sum + 1;
        sum.eval();
        if (step == 1)
            warm = fire->device().counters();
    }
    const zcb_counters after = fire->device().counters();
    assert_int_equal(after.live_buffers, 3);
    assert_int_equal(after.pool_hits + after.pool_misses, warm.pool_hits + warm.pool_misses);
    assert_int_equal(after.waits, warm.waits);
    assert_int_equal(after.bytes_to_cpu + after.bytes_to_gpu,
                     warm.bytes_to_cpu + warm.bytes_to_gpu);
    assert_ramp(fire->take(std::move(sum)), 50);
}

void idle_blocks_do_not_pile_up(void **)
{
    for (dim_t size = 1; size <= 1500; size++)
        const af::array passing(size, u8);
    assert_in_range(fire->device().counters().live_buffers, 1, 1001);
}

void running_out_of_memory_is_arrayfires_error(void **)
{
    af_array huge = nullptr;
    const dim_t size = dim_t{1} << 50;
    assert_int_equal(af_create_handle(&huge, 1, &size, u8), AF_ERR_NO_MEM);
}

void the_programs_allocations_last_until_freed(void **)
{
    void *memory = af::allocV2(frame_bytes);
    array_over(memory).lock();
    af::deviceGC();
    assert_int_equal(fire->device().counters().live_buffers, 1);
    af::freeV2(memory);
}

void the_programs_own_memory_is_left_alone_while_locked(void **)
{
#ifdef ON_CUDA
    skip();
#else
    cl_mem memory =
        clCreateBuffer(afcl::getContext(), CL_MEM_READ_WRITE, frame_bytes, nullptr, nullptr);
    const auto references = [&] {
        cl_uint number = 0;
        clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof number, &number, nullptr);
        return number;
    };
    clRetainMemObject(memory);
    array_over(memory).lock();
    af::deviceGC();
    assert_int_equal(references(), 2);
    /* Unlocked, it is ArrayFire's to release, as under its own manager. */
    array_over(memory).unlock();
    assert_int_equal(references(), 1);
    clReleaseMemObject(memory);
#endif
}

void a_reduction_has_its_scratch_memory(void **)
{
    const zcb::Buffer frame = make_frame(0);
    auto input = fire->lend(frame, f32);
    assert_ramp(fire->take(af::sum(input.array())), frame_length * (frame_length - 1) / 2.0F, 1);
}

void other_devices_use_the_drivers_memory(void **)
{
    if (af::getDeviceCount() < 2)
        skip();
    const zcb::Buffer frame = make_frame(0);
    const float three = 3;
    af::setDevice(1);
    {
        const af::array elsewhere(1, &three);
        assert_true(elsewhere.scalar<float>() == three);
        assert_int_equal(fire->device().counters().live_buffers, 1);
        assert_refused(ZCB_ERR_WRONG_DEVICE, "not the one", fire->take(elsewhere));
        assert_refused(ZCB_ERR_WRONG_DEVICE, "not the one", fire->lend(frame, f32));
        af::setDevice(0);
        assert_refused(ZCB_ERR_WRONG_DEVICE, "another", fire->take(elsewhere));
        assert_refused(ZCB_ERR_WRONG_DEVICE, "another", fire->store(elsewhere, frame));
    }
    assert_ramp(frame, 0);
}

void threads_share_the_adapter(void **)
{
    std::atomic<int> right{0};
    const auto work = [&](float base) {
        const zcb::Buffer frame = make_frame(0);
        for (int number = 0; number < 20; number++) {
            const float first = base + static_cast<float>(number);
            fill_ramp(frame, first);
            auto input = fire->lend(frame, f32);
            right += is_ramp(fire->take(input.array() + 1), first + 1);
        }
    };
    std::thread other(work, 1000);
    work(2000);
    other.join();
    assert_int_equal(right, 40);
}

void arrayfire_gets_its_own_manager_back(void **)
{
    {
        const af::array alive(frame_length, f32);
        assert_refused(ZCB_ERR_CONFLICT, "still alive", fire->uninstall());
    }
    const zcb::Buffer frame = make_frame(10);
    const zcb::Buffer result = fire->take(fire->lend(frame, f32).array() + 1);
    fire->uninstall();
    assert_true(af::constant(3, 4).scalar<float>() == 3);
    assert_ramp(result, 11);
    fire = &zcb::ArrayFire::ARRAYFIRE_API();
}

void bad_input_is_refused(void **)
{
    const zcb::Buffer frame = make_frame(10);
    const zcb::Buffer none;
    const auto small = fire->device().alloc(zcb::Desc(6));
    const auto pitched = fire->device().alloc(zcb::Desc().plane(8, 4, 18));
    const dim_t vast = dim_t{1} << 62;
    assert_refused(ZCB_ERR_INVALID, "no buffer", fire->lend(none, f32));
    assert_refused(ZCB_ERR_INVALID, "not fit", fire->lend(frame, f32, af::dim4(frame_length + 1)));
    assert_refused(ZCB_ERR_INVALID, "not fit", fire->lend(frame, u8, af::dim4(4, vast)));
    assert_refused(ZCB_ERR_INVALID, "one element", fire->lend(frame, f32, af::dim4(4, -1)));
    assert_refused(ZCB_ERR_INVALID, "whole elements", fire->lend(small, f32));
    assert_refused(ZCB_ERR_INVALID, "whole elements", fire->lend(pitched, f32));
    assert_refused(ZCB_ERR_INVALID, "8 by 4", fire->lend(pitched, u8, af::dim4(32)));
    assert_refused(ZCB_ERR_DRIVER, "ArrayFire", fire->lend(frame, static_cast<af_dtype>(15)));
    assert_refused(ZCB_ERR_INVALID, "empty", fire->take(af::array()));
    assert_refused(ZCB_ERR_INVALID, "one element", fire->store(af::array(), frame));

    const zcb::Device other = zcb::Device::open(fire->device().info().id);
    const zcb::Buffer foreign = make_ramp(other, 0);
    assert_refused(ZCB_ERR_WRONG_DEVICE, "", fire->store(af::array(frame_length, f32), foreign));

    auto input = fire->lend(frame, f32);
    assert_refused(ZCB_ERR_INVALID, "not fit", fire->store(input.array(), small));
    assert_refused(ZCB_ERR_CONFLICT, "", fire->store(input.array() + 1, frame));
    input.end();
    assert_ramp(frame, 10);
}

} // namespace

#define CASE(name) cmocka_unit_test_teardown(name, leaves_nothing)

int main(int argc, char **argv)
{
    const CMUnitTest cases[] = {
        CASE(frames_are_taken_where_arrayfire_left_them),
        CASE(frames_land_in_the_callers_memory),
        CASE(frames_keep_the_gaps_between_rows),
        CASE(frames_may_be_vectors),
        CASE(a_lazy_expression_holds_its_input),
        CASE(a_view_holds_its_input),
        CASE(writing_a_lent_array_changes_a_copy),
        CASE(locks_do_not_matter_to_a_lent_array),
        CASE(what_others_still_have_is_copied),
        CASE(the_last_view_of_a_block_gives_only_its_elements),
        CASE(every_shape_is_stored_in_place),
        CASE(temporaries_are_reused_without_waiting),
        CASE(idle_blocks_do_not_pile_up),
        CASE(running_out_of_memory_is_arrayfires_error),
        CASE(the_programs_allocations_last_until_freed),
        CASE(the_programs_own_memory_is_left_alone_while_locked),
        CASE(a_reduction_has_its_scratch_memory),
        CASE(other_devices_use_the_drivers_memory),
        CASE(threads_share_the_adapter),
        CASE(arrayfire_gets_its_own_manager_back),
        CASE(bad_input_is_refused),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(cases, set_up, nullptr);
}
