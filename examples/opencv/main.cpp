/* Turns each frame of a video gray with OpenCV's own kernel, and prints how bright it is. */
#include <cstdio>
#include <exception>

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <zcbuf/opencv.hpp>

using zcb::opencv::Image;
using zcb::opencv::MatAccess;
using zcb::opencv::UMatAccess;

static int print_brightness(cv::VideoCapture &capture)
{
    zcb::Device device = zcb::opencv::adopt();
    zcb::opencv::PoolAllocator allocator(device, zcb::Desc().flow(ZCB_TO_GPU));
    cv::Mat frame = allocator.mat();
    Image gray;

    int count = 0;
    while (capture.read(frame)) {
        if (gray.size() != frame.size())
            gray = Image(device, frame.size(), CV_8UC1, zcb::Desc().flow(ZCB_TO_CPU));
        {
            UMatAccess in(Image(device, frame), ZCB_READ), out(gray, ZCB_OVERWRITE);
            cv::cvtColor(*in, *out, cv::COLOR_BGR2GRAY);
        }
        MatAccess result(gray, ZCB_READ);
        std::printf("frame %d: brightness %.0f\n", count++, cv::mean(*result)[0]);
    }
    const zcb_counters counters = device.counters();
    std::printf("zcbuf copied %ju bytes\n",
                static_cast<uintmax_t>(counters.bytes_to_gpu + counters.bytes_to_cpu));
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::fprintf(stderr, "usage: example-opencv VIDEO\n");
        return 2;
    }
    try {
        cv::VideoCapture capture(argv[1]);
        if (capture.isOpened() && print_brightness(capture) > 0)
            return 0;
        std::fprintf(stderr, "example-opencv: OpenCV can read no frame from %s\n", argv[1]);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "example-opencv: %s\n", error.what());
    }
    return 1;
}
