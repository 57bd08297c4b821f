#include "stages.hpp"

#include <algorithm>
#include <clblast_c.h>
#include <limits>
#include <opencv2/core/ocl.hpp>
#include <opencv2/objdetect.hpp>
#include <opencv2/video/tracking.hpp>
#include <stdexcept>

#include "fallback_watch.hpp"

namespace {

constexpr int block_side = 16;
constexpr int block_values = 36;
constexpr int blocks_across = (WINDOW_WIDTH - block_side) / WINDOW_STEP + 1;
constexpr int blocks_down = (WINDOW_HEIGHT - block_side) / WINDOW_STEP + 1;

/* How many times `part` fits into `whole`, a step apart. */
cv::Size places(cv::Size whole, cv::Size part)
{
    return (whole - part) / WINDOW_STEP + cv::Size(1, 1);
}

void optical_flow(cv::InputArray previous, cv::InputArray current, const point *points,
                  cv::InputOutputArray moved, cv::OutputArray found)
{
    const cv::Mat from(POINT_SLOTS, 1, CV_32FC2, const_cast<point *>(points));
    cv::calcOpticalFlowPyrLK(previous, current, from, moved, found, cv::noArray(), {21, 21}, 2);
}

} // namespace

Stages::Stages(cv::Size frame)
    : frame_(frame), blocks_(places(frame, {block_side, block_side})),
      detector_(cv::HOGDescriptor::getDefaultPeopleDetector()),
      weights_(cv::Mat(blocks_across * blocks_down, block_values, CV_32F, detector_.data()).clone())
{
}

cv::Size Stages::windows() const
{
    return places(frame_, {WINDOW_WIDTH, WINDOW_HEIGHT});
}

void Stages::follow(const cv::UMat &previous, const cv::UMat &current, const point *points,
                    cv::UMat &moved, cv::UMat &found)
{
    const FallbackWatch watch(current);
    optical_flow(previous, current, points, moved, found);
    watch.require_opencl("optical flow");
}

cv::Mat Stages::describe(const cv::UMat &frame)
{
    /* With a window of one block, each histogram comes once. */
    cv::HOGDescriptor hog;
    hog.winSize = hog.blockSize;
    const FallbackWatch watch(frame);
    hog.compute(frame, histograms_);
    watch.require_opencl("HOG");
    return cv::Mat(histograms_).reshape(1, blocks_.area());
}

void Stages::multiply(_cl_mem *weights, _cl_mem *histograms, _cl_mem *products) const
{
    auto *queue = static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr());
    const auto rows = static_cast<size_t>(weights_.rows);
    const auto columns = static_cast<size_t>(blocks_.area());
    const CLBlastStatusCode status =
        CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeYes, rows, columns,
                     block_values, 1, weights, 0, block_values, histograms, 0, block_values, 0,
                     products, 0, columns, &queue, nullptr);
    if (status != CLBlastSuccess)
        throw std::runtime_error("CLBlastSgemm failed with status " + std::to_string(status));
}

void Stages::collect_points(const cv::Mat &moved, const cv::Mat &found, findings &result) const
{
    const cv::Rect2f image({}, cv::Size2f(frame_));
    for (int i = 0; i < POINT_SLOTS; i++) {
        const auto &place = moved.at<cv::Point2f>(i);
        const bool kept = found.at<uchar>(i) && image.contains(place);
        result.points[i] = kept ? point{place.x, place.y} : point{NOWHERE, NOWHERE};
    }
}

void Stages::collect_scores(const float *products, findings &result) const
{
    cv::Mat scores(windows(), CV_32F, result.scores);
    scores = detector_.back();
    const cv::Mat all(products_size(), CV_32F, const_cast<float *>(products));
    for (int place = 0; place < all.rows; place++) {
        const cv::Point in_window(place / blocks_down, place % blocks_down);
        scores += all.row(place).reshape(1, blocks_.height)(cv::Rect(in_window, windows()));
    }
}

void Stages::analyse_on_cpu(const cv::Mat &previous, const cv::Mat &current, const point *points,
                            findings &result) const
{
    cv::Mat moved;
    cv::Mat found;
    optical_flow(previous, current, points, moved, found);
    collect_points(moved, found, result);

    cv::HOGDescriptor hog;
    hog.svmDetector = detector_;
    std::vector<cv::Point> corners;
    std::vector<double> scores;
    hog.detect(current, corners, scores, std::numeric_limits<double>::lowest());
    CV_Assert(scores.size() == result.windows);
    std::transform(scores.begin(), scores.end(), result.scores,
                   [](double score) { return static_cast<float>(score); });
}
