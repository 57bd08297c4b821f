/* The same analysis with its memory managed in different ways. Each is given a frame, and then
 * asked where the points of the frame before have gone. Before the first, that frame is black. */
#ifndef TRACKING_WAYS_HPP
#define TRACKING_WAYS_HPP

#include <zcbuf/opencv.hpp>

#include "stages.hpp"

extern "C" {
#include "report.h"
}

class Way {
public:
    virtual ~Way() = default;
    virtual void analyse(const point *points, findings &result) = 0;
};

class ZcbufWay final : public Way {
public:
    /* A frame's bytes start with its luma, and may go on with planes that are not used. */
    ZcbufWay(const zcb::Device &device, Stages &stages, size_t frame_bytes);

    /* For the reader to write the next frame into. */
    zcb::CpuAccess next_frame();

    void analyse(const point *points, findings &result) override;
    std::vector<named_buffer> buffers() const;

private:
    Stages &stages_;
    zcb::opencv::Image previous_, current_, moved_, found_;
    zcb::Buffer weights_, histograms_, products_;
};

/* The base of the ways that start from ordinary memory. */
class PlainWay : public Way {
public:
    explicit PlainWay(Stages &stages);

    /* Stands for the reader, so it is not timed. */
    void next_frame(const cv::Mat &luma);

protected:
    Stages &stages_;
    cv::Mat previous_, current_;
};

/* OpenCV's own UMats, with a blocking write or read for each array. */
class BlockingWay final : public PlainWay {
public:
    explicit BlockingWay(Stages &stages);
    void analyse(const point *points, findings &result) override;

private:
    struct {
        cv::UMat previous, current, moved, found, weights, histograms, products;
    } gpu_;
    cv::Mat moved_, found_, products_;
};

class CpuWay final : public PlainWay {
public:
    using PlainWay::PlainWay;
    void analyse(const point *points, findings &result) override;
};

#endif
