#include "ways.hpp"

#include <cstring>

using zcb::opencv::Image;
using zcb::opencv::MatAccess;
using zcb::opencv::UMatAccess;

namespace {

const cv::Size slots(1, POINT_SLOTS);

zcb::Desc floats(cv::Size matrix)
{
    return zcb::Desc(static_cast<size_t>(matrix.area()) * sizeof(float));
}

void fill(const zcb::Buffer &buffer, const cv::Mat &values)
{
    const zcb::CpuAccess cpu(zcb::overwriting(buffer));
    std::memcpy(cpu.data(), values.data, buffer.size());
}

Image black_frame(const zcb::Device &device, cv::Size size, size_t bytes)
{
    const auto desc = zcb::Desc(bytes)
                          .plane(static_cast<size_t>(size.width), static_cast<size_t>(size.height))
                          .flow(ZCB_TO_GPU)
                          .gpu_use(ZCB_USE_MANY)
                          .gpu_width(ZCB_NARROW);
    Image frame(device.alloc(desc), CV_8UC1);
    MatAccess(frame, ZCB_OVERWRITE)->setTo(0);
    return frame;
}

_cl_mem *memory(const zcb_use &use)
{
    return static_cast<_cl_mem *>(use.handle);
}

_cl_mem *memory(const cv::UMat &matrix, cv::AccessFlag access)
{
    return static_cast<_cl_mem *>(matrix.handle(access));
}

} // namespace

/* ---- Through zcbuf ------------------------------------------------------------------------- */

/* How CLBlast goes over its matrices depends on the device, so the large two find out by trying. */
ZcbufWay::ZcbufWay(const zcb::Device &device, Stages &stages, size_t frame_bytes)
    : stages_(stages), previous_(black_frame(device, stages.frame_size(), frame_bytes)),
      current_(black_frame(device, stages.frame_size(), frame_bytes)),
      moved_(device, slots, CV_32FC2, zcb::Desc().flow(ZCB_TO_CPU).gpu_use(ZCB_USE_ONCE)),
      found_(device, slots, CV_8UC1, zcb::Desc().flow(ZCB_TO_CPU).gpu_use(ZCB_USE_ONCE)),
      weights_(
          device.alloc(floats(stages.weights().size()).flow(ZCB_TO_GPU).gpu_use(ZCB_USE_MANY))),
      histograms_(device.alloc(floats(stages.histograms_size()).flow(ZCB_TO_GPU).flags(ZCB_LEARN))),
      products_(device.alloc(floats(stages.products_size()).flow(ZCB_TO_CPU).flags(ZCB_LEARN)))
{
    fill(weights_, stages.weights());
}

zcb::CpuAccess ZcbufWay::next_frame()
{
    std::swap(previous_, current_);
    return zcb::CpuAccess(zcb::overwriting(current_.get()));
}

void ZcbufWay::analyse(const point *points, findings &result)
{
    {
        const UMatAccess previous(previous_, ZCB_READ), current(current_, ZCB_READ);
        UMatAccess moved(moved_, ZCB_OVERWRITE), found(found_, ZCB_OVERWRITE);
        Stages::follow(*previous, *current, points, *moved, *found);
        fill(histograms_, stages_.describe(*current));
    }
    {
        const zcb::GpuAccess gpu(zcb::opencv::queue(), zcb::reading(weights_),
                                 zcb::reading(histograms_), zcb::overwriting(products_));
        stages_.multiply(memory(gpu[0]), memory(gpu[1]), memory(gpu[2]));
    }
    stages_.collect_points(*MatAccess(moved_, ZCB_READ), *MatAccess(found_, ZCB_READ), result);
    stages_.collect_scores(zcb::CpuAccess(zcb::reading(products_)).data<float>(), result);
}

std::vector<named_buffer> ZcbufWay::buffers() const
{
    return {{"frames", current_.get()},
            {"points", moved_.get()},
            {"weights", weights_.get()},
            {"histograms", histograms_.get()},
            {"products", products_.get()}};
}

/* ---- Without it ---------------------------------------------------------------------------- */

PlainWay::PlainWay(Stages &stages)
    : stages_(stages), previous_(stages.frame_size(), CV_8UC1, cv::Scalar(0)),
      current_(previous_.clone())
{
}

void PlainWay::next_frame(const cv::Mat &luma)
{
    std::swap(previous_, current_);
    luma.copyTo(current_);
}

BlockingWay::BlockingWay(Stages &stages) : PlainWay(stages)
{
    current_.copyTo(gpu_.current);
    stages.weights().copyTo(gpu_.weights);
    gpu_.products.create(stages.products_size(), CV_32F);
}

void BlockingWay::analyse(const point *points, findings &result)
{
    std::swap(gpu_.previous, gpu_.current);
    current_.copyTo(gpu_.current);
    Stages::follow(gpu_.previous, gpu_.current, points, gpu_.moved, gpu_.found);
    stages_.describe(gpu_.current).copyTo(gpu_.histograms);
    stages_.multiply(memory(gpu_.weights, cv::ACCESS_READ),
                     memory(gpu_.histograms, cv::ACCESS_READ),
                     memory(gpu_.products, cv::ACCESS_WRITE));
    gpu_.moved.copyTo(moved_);
    gpu_.found.copyTo(found_);
    gpu_.products.copyTo(products_);
    stages_.collect_points(moved_, found_, result);
    stages_.collect_scores(products_.ptr<float>(), result);
}

void CpuWay::analyse(const point *points, findings &result)
{
    stages_.analyse_on_cpu(previous_, current_, points, result);
}
