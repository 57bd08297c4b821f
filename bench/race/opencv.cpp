#include "bench/race/opencv.h"

#include <chrono>
#include <opencv2/imgproc.hpp>

const char *opencv_version()
{
    return CV_VERSION;
}

unsigned opencv_default_threads()
{
    cv::setNumThreads(-1);
    return static_cast<unsigned>(cv::getNumThreads());
}

void opencv_use_threads(unsigned count)
{
    if (cv::getNumThreads() != static_cast<int>(count))
        cv::setNumThreads(static_cast<int>(count));
}

void opencv_wake_threads()
{
    /* Long enough for every sleeper to join in. All then stop together, and spin for more work. */
    using clock = std::chrono::steady_clock;
    const auto end = clock::now() + std::chrono::microseconds(500);
    cv::parallel_for_(cv::Range(0, cv::getNumThreads()), [end](const cv::Range &) {
        while (clock::now() < end) {
        }
    });
}

void opencv_gray(const void *bgr, void *gray, uint32_t width, uint32_t height)
{
    const cv::Size size(static_cast<int>(width), static_cast<int>(height));
    cv::Mat target(size, CV_8UC1, gray);
    cv::cvtColor(cv::Mat(size, CV_8UC3, const_cast<void *>(bgr)), target, cv::COLOR_BGR2GRAY);
}
