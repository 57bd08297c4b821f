#include "tracks.hpp"

#include <opencv2/imgproc.hpp>

namespace {

constexpr unsigned frames_between_searches = 10;
constexpr size_t trail_length = 25;
constexpr int spacing = 8;
constexpr double corner_quality = 0.02;

/* Nearer to the edge, the tracker's window is partly outside the frame. */
constexpr int margin = 12;

constexpr double dimming = 0.7;
constexpr double white = 255;
constexpr float clearly_a_person = 0.2F;

cv::Point pixel(point place)
{
    return {cvRound(place.x), cvRound(place.y)};
}

/* The highest score among the windows that overlap this one by more than half. */
double best_nearby(const cv::Mat &scores, cv::Point window)
{
    const cv::Point reach = cv::Point(WINDOW_WIDTH, WINDOW_HEIGHT) / (2 * WINDOW_STEP);
    const cv::Rect nearby(window - reach + cv::Point(1, 1), window + reach);
    double best = 0;
    cv::minMaxLoc(scores(nearby & cv::Rect({}, scores.size())), nullptr, &best);
    return best;
}

} // namespace

Tracks::Tracks()
{
    points_.fill({NOWHERE, NOWHERE});
}

unsigned Tracks::advance(const findings &found, const cv::Mat &frame)
{
    unsigned followed = 0;
    for (size_t i = 0; i < POINT_SLOTS; i++) {
        std::vector<cv::Point> &trail = trails_[i];
        if (trail.empty() || found.points[i].x == NOWHERE) {
            points_[i] = {NOWHERE, NOWHERE};
            trail.clear();
            continue;
        }
        if (trail.size() == trail_length)
            trail.erase(trail.begin());
        points_[i] = found.points[i];
        trail.push_back(pixel(points_[i]));
        followed++;
    }
    if (frames_++ % frames_between_searches == 0)
        add_corners(frame);
    return followed;
}

void Tracks::add_corners(const cv::Mat &frame)
{
    cv::Mat free_area = cv::Mat::zeros(frame.size(), CV_8UC1);
    free_area({margin, frame.rows - margin}, {margin, frame.cols - margin}) = white;
    for (const std::vector<cv::Point> &trail : trails_)
        if (!trail.empty())
            cv::circle(free_area, trail.back(), spacing, 0, cv::FILLED);

    std::vector<cv::Point2f> corners;
    cv::goodFeaturesToTrack(frame, corners, POINT_SLOTS, corner_quality, spacing, free_area);
    auto corner = corners.begin();
    for (size_t i = 0; i < POINT_SLOTS && corner != corners.end(); i++) {
        if (trails_[i].empty()) {
            points_[i] = {corner->x, corner->y};
            trails_[i].push_back(pixel(points_[i]));
            ++corner;
        }
    }
}

unsigned Tracks::draw(const cv::Mat &scores, cv::Mat &frame) const
{
    frame *= dimming;
    for (const std::vector<cv::Point> &trail : trails_) {
        if (!trail.empty()) {
            cv::polylines(frame, trail, false, white);
            cv::circle(frame, trail.back(), 1, white, cv::FILLED);
        }
    }

    unsigned people = 0;
    for (cv::Point window; window.y < scores.rows; window.y++) {
        for (window.x = 0; window.x < scores.cols; window.x++) {
            const float score = scores.at<float>(window);
            if (score > clearly_a_person && score == best_nearby(scores, window)) {
                const cv::Rect box(window * WINDOW_STEP, cv::Size(WINDOW_WIDTH, WINDOW_HEIGHT));
                cv::rectangle(frame, box, white, 2);
                people++;
            }
        }
    }
    return people;
}
