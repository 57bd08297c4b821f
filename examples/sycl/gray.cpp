/* Gray conversion in SYCL, with no copy on a device that can share and no allocation per frame.
 * Each frame takes its buffers anew, as a library function would; the pool makes that cheap. */
#include <cinttypes>
#include <cstdio>

#include <zcbuf/sycl.hpp>

namespace {

constexpr size_t pixels = size_t{1280} * 720;
constexpr size_t frames = 10;

/* The weights of BT.601, in units of 1/16384. */
uint8_t gray_of(const uint8_t *rgb)
{
    return static_cast<uint8_t>((4899 * rgb[0] + 9617 * rgb[1] + 1868 * rgb[2] + 8192) >> 14);
}

zcb::Desc image(size_t bytes, zcb_flow flow)
{
    return zcb::Desc(bytes).flow(flow).gpu_use(ZCB_USE_ONCE).flags(ZCB_REQUIRE_POINTER);
}

zcb::Buffer capture(const zcb::Device &device, size_t frame)
{
    zcb::Buffer rgb = device.alloc(image(3 * pixels, ZCB_TO_GPU));
    zcb::CpuAccess cpu(zcb::overwriting(rgb));
    auto *bytes = cpu.data<uint8_t>();
    for (size_t i = 0; i < 3 * pixels; i++)
        bytes[i] = static_cast<uint8_t>(i / 5 + i % 3 * 70 + frame * 11);
    return rgb;
}

/* Returns before the kernel has run. The result's first access waits for it. */
zcb::Buffer to_gray(sycl::queue &queue, const zcb::Device &device, const zcb::Buffer &rgb)
{
    zcb::Buffer gray = device.alloc(image(pixels, ZCB_TO_CPU));
    zcb::SyclAccess gpu(queue, zcb::reading(rgb), zcb::overwriting(gray));
    const auto *in = gpu.pointer<uint8_t>(0);
    auto *out = gpu.pointer<uint8_t>(1);
    queue.parallel_for(pixels, [=](size_t i) { out[i] = gray_of(&in[3 * i]); });
    return gray;
}

size_t count_wrong_pixels(const zcb::Buffer &rgb, const zcb::Buffer &gray)
{
    zcb::CpuAccess source(zcb::reading(rgb));
    zcb::CpuAccess result(zcb::reading(gray));
    const auto *in = source.data<uint8_t>();
    const auto *out = result.data<uint8_t>();
    size_t wrong = 0;
    for (size_t i = 0; i < pixels; i++)
        wrong += out[i] != gray_of(&in[3 * i]);
    return wrong;
}

} // namespace

int main()
try {
    sycl::queue queue;
    zcb::Device device = zcb::adopt(queue);

    size_t wrong = 0;
    for (size_t frame = 0; frame < frames; frame++) {
        zcb::Buffer rgb = capture(device, frame);
        zcb::Buffer gray = to_gray(queue, device, rgb);
        wrong += count_wrong_pixels(rgb, gray);
        if (frame == 0)
            std::printf("%s, by %s\n", device.info().name, rgb.info().method);
    }

    const zcb_counters counted = device.counters();
    std::printf("%zu frames, %zu wrong pixels, %" PRIu64 " bytes copied, %" PRIu64 " allocations\n",
                frames, wrong, counted.bytes_to_gpu + counted.bytes_to_cpu, counted.pool_misses);
    return wrong != 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
