#include <chrono>

#include "tracks.hpp"
#include "ways.hpp"

extern "C" {
#include "run.h"
}

namespace {

template <class Step> double milliseconds_of(const Step &step)
{
    using clock = std::chrono::steady_clock;
    const clock::time_point start = clock::now();
    step();
    return std::chrono::duration<double, std::milli>(clock::now() - start).count();
}

zcb::Device open_for_opencv(const char *name)
{
    zcb::Device device = zcb::Device::open(name);
    zcb::opencv::attach(device);
    return device;
}

class Run {
public:
    Run(const options &chosen, video_source &source, const video_sink &sink, failure &why)
        : source_(source), sink_(sink), why_(why), device_(open_for_opencv(chosen.device)),
          stages_({static_cast<int>(source.format.width), static_cast<int>(source.format.height)}),
          zcbuf_(device_, stages_, frame_bytes(&source.format)), blocking_(stages_), cpu_(stages_)
    {
        report_.ways = chosen.check ? WAYS : WAY_CPU;
        for (size_t way = 0; way < WAYS; way++) {
            scores_[way].create(stages_.windows(), CV_32F);
            found_[way].scores = scores_[way].ptr<float>();
            found_[way].windows = scores_[way].total();
        }
    }

    /* False at the end of the video, or on a failure. */
    bool do_frame()
    {
        frame_times taken{};
        if (!read(taken))
            return false;
        analyse(taken);
        if (report_.ways > WAY_CPU)
            check();
        bool written = false;
        taken.rest_ms += milliseconds_of([&] { written = draw_and_write(); });
        times_.push_back(taken);
        return written;
    }

    void finish()
    {
        if (times_.empty())
            return;
        const std::vector<named_buffer> buffers = zcbuf_.buffers();
        run_report whole = report_;
        whole.device = device_.get();
        whole.format = &source_.format;
        whole.buffers = buffers.data();
        whole.buffer_count = buffers.size();
        whole.times = times_.data();
        whole.frames = times_.size();
        report_print(sink_.uses_stdout ? stderr : stdout, &whole, &why_);
        if (disagreement_.text[0])
            fail(&why_, "%s", disagreement_.text);
    }

private:
    /* The video goes straight into zcbuf's buffer, and the picture starts as a copy of it. */
    bool read(frame_times &taken)
    {
        bool got = false;
        std::optional<zcb::CpuAccess> frame;
        taken.analysis_ms[WAY_ZCBUF] = milliseconds_of([&] { frame.emplace(zcbuf_.next_frame()); });
        taken.rest_ms = milliseconds_of([&] {
            got = source_read(&source_, frame->data<uint8_t>(), &why_);
            if (got)
                cv::Mat(stages_.frame_size(), CV_8UC1, frame->data()).copyTo(picture_);
        });
        taken.analysis_ms[WAY_ZCBUF] += milliseconds_of([&] { frame->end(); });
        if (got) {
            blocking_.next_frame(picture_);
            cpu_.next_frame(picture_);
        }
        return got;
    }

    /* All ways get the same points. The GPU's two take turns at going first. */
    void analyse(frame_times &taken)
    {
        Way *const ways[WAYS] = {&zcbuf_, &blocking_, &cpu_};
        for (size_t turn = 0; turn < WAYS && turn < report_.ways; turn++) {
            const size_t way = turn < WAY_CPU ? (turn + times_.size()) % WAY_CPU : turn;
            taken.analysis_ms[way] +=
                milliseconds_of([&] { ways[way]->analyse(tracks_.points(), found_[way]); });
        }
    }

    void check()
    {
        bool agrees = true;
        for (size_t way = 0; way < WAY_CPU; way++) {
            failure cause{};
            if (!agreement_add(&report_.agreements[way], tracks_.points(), &found_[way],
                               &found_[WAY_CPU], &cause))
                agrees = fail(&disagreement_, "frame %zu, through %s: %s", times_.size() + 1,
                              way_names[way], cause.text);
        }
        failure cause{};
        if (!same_points(tracks_.points(), &found_[WAY_ZCBUF], &found_[WAY_BLOCKING], &cause))
            agrees = fail(&disagreement_, "frame %zu, through zcbuf and blocking copies: %s",
                          times_.size() + 1, cause.text);
        report_.frames_disagreeing += !agrees;
    }

    bool draw_and_write()
    {
        report_.points_followed += tracks_.advance(found_[WAY_ZCBUF], picture_);
        report_.people_seen += tracks_.draw(scores_[WAY_ZCBUF], picture_);
        return (!times_.empty() || sink_start(&sink_, &source_.format, &why_)) &&
               sink_write(&sink_, picture_.data, picture_.total(), &why_);
    }

    video_source &source_;
    const video_sink &sink_;
    failure &why_;

    zcb::Device device_;
    Stages stages_;
    ZcbufWay zcbuf_;
    BlockingWay blocking_;
    CpuWay cpu_;

    Tracks tracks_;
    cv::Mat picture_;
    cv::Mat scores_[WAYS];
    findings found_[WAYS]{};

    std::vector<frame_times> times_;
    run_report report_{};
    failure disagreement_{};
};

} // namespace

void run_tracking(const options *chosen, video_source *source, const video_sink *sink, failure *why)
{
    try {
        Run run(*chosen, *source, *sink, *why);
        while ((!chosen->frames || source->frames_read < chosen->frames) && run.do_frame()) {
        }
        run.finish();
    } catch (const std::exception &error) {
        fail(why, "%s", error.what());
    }
}
