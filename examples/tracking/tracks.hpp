/* The points that are being followed, and the picture of them. All of it is on the CPU. */
#ifndef TRACKING_TRACKS_HPP
#define TRACKING_TRACKS_HPP

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "findings.h"

class Tracks {
public:
    Tracks();

    const point *points() const { return points_.data(); }

    /* Moves the points on, and now and then fills empty slots with new corners of this frame. Gives
     * how many were followed. */
    unsigned advance(const findings &found, const cv::Mat &frame);

    /* Dims the frame, and draws the trails and a box round each person. Gives how many those are.
     */
    unsigned draw(const cv::Mat &scores, cv::Mat &frame) const;

private:
    void add_corners(const cv::Mat &frame);

    std::array<point, POINT_SLOTS> points_;
    std::array<std::vector<cv::Point>, POINT_SLOTS> trails_;
    unsigned frames_ = 0;
};

#endif
