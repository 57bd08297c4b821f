/* The analysis of a frame, as calls into OpenCV and CLBlast. It knows nothing of zcbuf.
 *
 * The people detector scores a window as the sum, over the window's 105 blocks, of a block's HOG
 * histogram times the weights for its place. Windows overlap, so one matrix product of all weights
 * with all histograms has every term of every score. */
#ifndef TRACKING_STAGES_HPP
#define TRACKING_STAGES_HPP

#include <opencv2/core/mat.hpp>
#include <vector>

#include "findings.h"

struct _cl_mem; /* NOLINT(bugprone-reserved-identifier): Khronos chose the tag. */

class Stages {
public:
    explicit Stages(cv::Size frame);

    cv::Size frame_size() const { return frame_; }
    cv::Size windows() const;

    /* The product's three matrices, all of CV_32F. */
    const cv::Mat &weights() const { return weights_; }
    cv::Size histograms_size() const { return {weights_.cols, blocks_.area()}; }
    cv::Size products_size() const { return {blocks_.area(), weights_.rows}; }

    /* These queue kernels on OpenCV's queue, and throw if OpenCV turns to the CPU instead. `moved`
     * and `found` have POINT_SLOTS rows. The histograms are valid until the next call. */
    static void follow(const cv::UMat &previous, const cv::UMat &current, const point *points,
                       cv::UMat &moved, cv::UMat &found);
    cv::Mat describe(const cv::UMat &frame);
    void multiply(_cl_mem *weights, _cl_mem *histograms, _cl_mem *products) const;

    /* These turn the kernels' results into findings, on the CPU. */
    void collect_points(const cv::Mat &moved, const cv::Mat &found, findings &result) const;
    void collect_scores(const float *products, findings &result) const;

    /* All of it by OpenCV's own CPU tracker and detector. */
    void analyse_on_cpu(const cv::Mat &previous, const cv::Mat &current, const point *points,
                        findings &result) const;

private:
    cv::Size frame_;
    cv::Size blocks_;
    std::vector<float> detector_; /* the weights, and then the bias */
    cv::Mat weights_;
    std::vector<float> histograms_;
};

#endif
