/* Frames go through ArrayFire and back, with no copy on a device that shares memory. */
#include <cstdio>

#include <zcbuf/arrayfire.hpp>

namespace {

constexpr size_t width = 320;
constexpr size_t height = 240;

uint8_t scene(size_t x, size_t y, size_t number)
{
    return static_cast<uint8_t>(x + 3 * y + 7 * number);
}

void capture_into(uint8_t *pixels, size_t number)
{
    for (size_t i = 0; i < width * height; i++)
        pixels[i] = scene(i % width, i / width, number);
}

bool is_right(const float *turned, size_t number)
{
    for (size_t i = 0; i < width * height; i++) {
        if (turned[i] != static_cast<float>(2 * scene(i / height, i % height, number) + 1))
            return false;
    }
    return true;
}

bool run()
{
    /* The build sets ARRAYFIRE_API to opencl or cuda. */
    auto &fire = zcb::ArrayFire::ARRAYFIRE_API();
    auto frame = fire.device().alloc(zcb::Desc().plane(width, height).flow(ZCB_TO_GPU));

    for (size_t number = 0; number < 5; number++) {
        capture_into(zcb::CpuAccess(zcb::overwriting(frame)).data<uint8_t>(), number);

        auto input = fire.lend(frame, u8);
        zcb::Buffer result = fire.take(af::transpose(input.array().as(f32) * 2 + 1));

        zcb::CpuAccess cpu(zcb::reading(result));
        if (!is_right(cpu.data<float>(), number)) {
            std::fprintf(stderr, "frame %zu is wrong\n", number);
            return false;
        }
        std::printf("frame %zu is right: input %s, result %s\n", number,
                    zcb_verdict_name(frame.info().verdict),
                    zcb_verdict_name(result.info().verdict));
    }
    return true;
}

} // namespace

int main()
{
    try {
        return run() ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
