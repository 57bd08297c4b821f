/* The adapter's book-keeping, on a stand-in for ArrayFire. It shows nothing about ArrayFire. */
#include <zcbuf/arrayfire.hpp>

#include "checks.hpp"

namespace {

constexpr size_t frame_bytes = 4096;

zcb::ArrayFire *fire;

zcb::ArrayFire &install(af_backend backend)
{
#ifdef ZCB_HAVE_CUDA
    if (backend == AF_BACKEND_CUDA)
        return zcb::ArrayFire::cuda();
#endif
    assert_int_equal(backend, AF_BACKEND_OPENCL);
    return zcb::ArrayFire::opencl();
}

int set_up(void **)
{
    af_backend backend{};
    af_get_active_backend(&backend);
    if (backend == AF_BACKEND_CUDA)
        assert_refused(ZCB_ERR_WRONG_DEVICE, "not OpenCL", zcb::ArrayFire::opencl());
    fire = &install(backend);
    assert_refused(ZCB_ERR_CONFLICT, "manager already", install(backend));
    return 0;
}

int tear_down(void **)
{
    fire->uninstall();
    return 0;
}

int leaves_nothing(void **)
{
    assert_nothing_is_left(*fire);
    assert_int_equal(standin::state().native_frees, 0);
    return 0;
}

af::array add(const af::array &array, unsigned amount)
{
    af_array sum = nullptr;
    assert_int_equal(standin_add(&sum, array.get(), amount), AF_SUCCESS);
    return af::array(sum);
}

void fill(const zcb::Buffer &buffer, size_t first)
{
    const zcb::CpuAccess cpu(zcb::overwriting(buffer));
    for (size_t i = 0; i < frame_bytes; i++)
        cpu.data<uint8_t>()[i] = static_cast<uint8_t>(first + i);
}

bool holds(const zcb::Buffer &buffer, size_t first)
{
    const zcb::CpuAccess cpu(zcb::reading(buffer));
    for (size_t i = 0; i < frame_bytes; i++) {
        if (cpu.data<uint8_t>()[i] != static_cast<uint8_t>(first + i))
            return false;
    }
    return true;
}

zcb::Buffer make_frame(size_t first)
{
    zcb::Buffer frame = fire->device().alloc(zcb::Desc(frame_bytes));
    fill(frame, first);
    return frame;
}

void frames_are_taken_and_stored(void **)
{
    alignas(4096) static uint8_t out[frame_bytes];
    const zcb::Buffer frame = make_frame(0);
    const zcb::Buffer target = fire->device().wrap(out, zcb::Desc(frame_bytes));
    for (size_t number = 0; number < 5; number++) {
        fill(frame, 10 * number);
        auto input = fire->lend(frame, u8);
        fire->store(add(input.array(), 3), target);
        assert_true(holds(fire->take(add(add(input.array(), 1), 1)), 10 * number + 2));
        assert_true(holds(target, 10 * number + 3));
    }
}

void an_array_holds_its_input_and_never_frees_it(void **)
{
    zcb::Buffer frame = make_frame(7);
    af::array late = fire->lend(frame, u8).array();
    af_lock_array(late.get());
    af_unlock_array(late.get());
    assert_int_equal(fire->collect(), 1);
    assert_refused(ZCB_ERR_CONFLICT, "", fill(frame, 0));
    assert_refused(ZCB_ERR_CONFLICT, "", frame.reset());
    assert_refused(ZCB_ERR_CONFLICT, "still alive", fire->uninstall());
    const zcb::Buffer copy = fire->take(std::move(late));
    fill(frame, 0);
    assert_true(holds(copy, 7));
}

void a_locked_block_is_neither_taken_nor_reused(void **)
{
    const zcb::Buffer frame = make_frame(7);
    auto input = fire->lend(frame, u8);
    af::array sum = add(input.array(), 1);
    void *locked = sum.get()->memory.get();
    af_lock_array(sum.get());
    fill(fire->take(std::move(sum)), 0);
    assert_true(holds(fire->take(add(input.array(), 50)), 57));
    af::array again(standin::own(locked, frame_bytes));
    af_unlock_array(again.get());
    assert_true(holds(fire->take(std::move(again)), 8));
}

void temporaries_are_reused(void **)
{
    const zcb::Buffer frame = make_frame(0);
    auto input = fire->lend(frame, u8);
    af::array sum = input.array();
    for (int step = 0; step < 20; step++)
        sum = add(sum, 1);
    assert_int_equal(fire->device().counters().live_buffers, 3);
    assert_true(holds(fire->take(std::move(sum)), 20));
}

void c_handles_are_lent_and_stored_in(void **)
{
    const zcb::Buffer frame = make_frame(7);
    const zcb::Buffer target = make_frame(0);
    fire->store(add(fire->lend(frame.get(), u8).array(), 1), target.get());
    assert_true(holds(target, 8));
}

void an_ended_loan_outlives_the_adapter(void **)
{
    const zcb::Buffer frame = make_frame(7);
    {
        auto input = fire->lend(frame, u8);
        input.end();
        fire->uninstall();
    }
    af_backend backend{};
    af_get_active_backend(&backend);
    fire = &install(backend);
}

void an_offset_is_refused(void **)
{
    alignas(4096) static uint8_t memory[2 * frame_bytes];
    auto odd = fire->device().wrap(memory + 1, zcb::Desc(frame_bytes).flags(ZCB_ACCEPT_OFFSET));
    if (!odd.info().handle_offset) {
        odd.reset();
        skip();
    }
    assert_refused(ZCB_ERR_INVALID, "ZCB_ACCEPT_OFFSET", fire->lend(odd, u8));
    fill(odd, 0);
}

} // namespace

int main()
{
    const CMUnitTest cases[] = {
        cmocka_unit_test_teardown(frames_are_taken_and_stored, leaves_nothing),
        cmocka_unit_test_teardown(an_array_holds_its_input_and_never_frees_it, leaves_nothing),
        cmocka_unit_test_teardown(a_locked_block_is_neither_taken_nor_reused, leaves_nothing),
        cmocka_unit_test_teardown(temporaries_are_reused, leaves_nothing),
        cmocka_unit_test_teardown(c_handles_are_lent_and_stored_in, leaves_nothing),
        cmocka_unit_test_teardown(an_ended_loan_outlives_the_adapter, leaves_nothing),
        cmocka_unit_test_teardown(an_offset_is_refused, leaves_nothing),
    };
    standin::State state;
    standin::current = &state;
    return cmocka_run_group_tests(cases, set_up, tear_down);
}
