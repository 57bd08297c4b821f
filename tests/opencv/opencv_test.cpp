/* zcbuf/opencv.hpp with the real OpenCV. An argument picks cases by name, as 'frames_*' does. */

/* Names that a program may have too. The adapter must not find them. */
#include <zcbuf/zcbuf.h>
void check(zcb_status) = delete;
void report(zcb_status) = delete;

#include <zcbuf/opencv.hpp>

#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <thread>

#include <CL/cl.h>
#include <opencv2/imgproc.hpp>
#ifdef WITH_VIDEOIO
#include <opencv2/videoio.hpp>
#include <unistd.h>
#endif

extern "C" {
#include <cmocka.h>
}

using zcb::Desc;
using zcb::opencv::buffer_of;
using zcb::opencv::Image;
using zcb::opencv::MatAccess;
using zcb::opencv::PoolAllocator;
using zcb::opencv::UMatAccess;

namespace {

/* ---- The rig ------------------------------------------------------------------------------- */

/* No row is a whole number of vectors. One size serves all, as PoCL compiles a kernel for each. */
const cv::Size size(68, 34);
const cv::Rect region({5, 3}, size);
const cv::Size larger(81, 40);
constexpr int frames = 4;

zcb::Device device;
std::string reported;

void remember(zcb_status /*status*/, const char *message) noexcept
{
    reported += message;
}

bool must_copy()
{
    const char *policy = std::getenv("ZCBUF_POLICY");
    return policy && std::string(policy) == "must-copy";
}

uint64_t live_buffers()
{
    return device.counters().live_buffers;
}

cv::Mat noise(int type, cv::Size of = size)
{
    cv::Mat mat(of, type);
    cv::randu(mat, 0, 256);
    return mat;
}

cv::Mat gray_of(const cv::Mat &colour)
{
    cv::Mat gray;
    cv::cvtColor(colour, gray, cv::COLOR_BGR2GRAY);
    return gray;
}

Image filled(const cv::Mat &pixels, const zcb::Device &on = device)
{
    Image image(on, pixels.size(), pixels.type(), Desc().pitch_alignment(64));
    pixels.copyTo(*MatAccess(image, ZCB_OVERWRITE));
    return image;
}

cv::Mat pixels_of(const Image &image)
{
    return MatAccess(image, ZCB_READ)->clone();
}

void convert(const Image &colour, const Image &gray)
{
    UMatAccess in(colour, ZCB_READ), out(gray, ZCB_OVERWRITE);
    cv::cvtColor(*in, *out, cv::COLOR_BGR2GRAY);
}

#define assert_same(a, b) assert_int_equal(cv::norm(a, b, cv::NORM_INF), 0)

#define assert_refused(expected, words, ...)                                                       \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        fail_msg("nothing was thrown");                                                            \
    } catch (const zcb::Error &error) {                                                            \
        if (error.status() != (expected) || !std::strstr(error.what(), words))                     \
            fail_msg("the wrong error: %s", error.what());                                         \
    }

#define DRIVER(name) reinterpret_cast<decltype(&(name))>(zcb_driver_function(device.get(), #name))

/* Holds up OpenCV's queue. A function that fell back to the CPU would never return behind it. */
class Gate {
public:
    Gate() : event_(DRIVER(clCreateUserEvent)(zcb_opencl_context(device.get()), nullptr))
    {
        assert_int_equal(
            DRIVER(clEnqueueBarrierWithWaitList)(zcb::opencv::queue(), 1, &event_, nullptr),
            CL_SUCCESS);
    }
    void open()
    {
        assert_int_equal(DRIVER(clSetUserEventStatus)(event_, CL_COMPLETE), CL_SUCCESS);
        DRIVER(clReleaseEvent)(event_);
    }

private:
    cl_event event_;
};

/* ---- Frame loops, which no_copy.sh also runs under the tracer -------------------------------- */

void frames_with_a_pitch()
{
    const Desc padded = Desc().pitch_alignment(64);
    Image colour(device, size, CV_8UC3, padded), gray(device, size, CV_8UC1, padded);
    assert_int_equal(colour.pitch(), 256);
    assert_int_equal(gray.pitch(), 128);
    for (int i = 0; i < frames; i++) {
        const cv::Mat frame = noise(CV_8UC3);
        frame.copyTo(*MatAccess(colour, ZCB_OVERWRITE));
        convert(colour, gray);
        assert_same(pixels_of(gray), gray_of(frame));
    }
    assert_int_equal(colour.info().bytes_to_cpu, 0);
    assert_int_equal(gray.info().bytes_to_gpu, 0);
    if (must_copy())
        assert_true(colour.info().bytes_to_gpu >= UINT64_C(3) * 68 * 34 * frames);
}

void frames_from_an_allocator()
{
    const PoolAllocator allocator(device, Desc().pitch_alignment(64));
    cv::Mat colour = allocator.mat(), gray = allocator.mat();
    gray.create(size, CV_8UC1);
    assert_int_equal(gray.step[0], 128);
    for (int i = 0; i < frames; i++) {
        const cv::Mat frame = noise(CV_8UC3, larger);
        cv::resize(frame, colour, size);
        assert_non_null(buffer_of(colour));
        convert(Image(device, colour), Image(device, gray));
        assert_same(gray, gray_of(colour));
    }
}

void frames_in_wrapped_mats()
{
    alignas(4096) static uchar memory[2][8192];
    cv::Mat colour(size, CV_8UC3, memory[0]), gray(size, CV_8UC1, memory[1]);
    const Image in(device, colour), out(device, gray);
    for (int i = 0; i < frames; i++) {
        cv::randu(colour, 0, 256);
        convert(in, out);
        assert_same(gray, gray_of(colour));
    }
}

void frames_from_a_ring()
{
    const zcb::Ring ring =
        device.ring(Desc().plane(3 * 68UL, 34, 256), Desc().plane(68, 34).plane(68, 17), 2);
    for (int i = 0; i < frames; i++) {
        zcb_frame *slot = ring.take(ZCB_STAGE_FILL);
        const cv::Mat frame = noise(CV_8UC3);
        const zcb::Use second_plane =
            zcb::writing(slot->output).part(zcb_buffer_plane(slot->output, 1)->offset, 1);
        *zcb::CpuAccess(second_plane).data<int8_t>() = static_cast<int8_t>(i + 1);

        const Image colour(slot->input, CV_8UC3), gray(slot->output, CV_8UC1);
        frame.copyTo(*MatAccess(colour, ZCB_OVERWRITE));
        convert(colour, gray);
        assert_same(pixels_of(gray), gray_of(frame));
        assert_int_equal(*zcb::CpuAccess(second_plane).data<int8_t>(), i + 1);
        ring.pass(slot);
        ring.pass(ring.take(ZCB_STAGE_WORK));
        ring.pass(ring.take(ZCB_STAGE_READ));
    }
}

#ifdef WITH_VIDEOIO
void frames_from_a_video_capture()
{
    const std::string file = cv::tempfile(".avi");
    std::vector<cv::Mat> written;
    cv::VideoWriter writer(file, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('F', 'F', 'V', '1'), 25,
                           size);
    assert_true(writer.isOpened());
    for (int i = 0; i < frames; i++)
        writer.write(written.emplace_back(noise(CV_8UC3)));
    writer.release();
    cv::VideoCapture into_mat(file, cv::CAP_FFMPEG), into_image(file, cv::CAP_FFMPEG);
    unlink(file.c_str());

    const PoolAllocator allocator(device);
    cv::Mat frame = allocator.mat();
    const Image image(device, size, CV_8UC3, Desc().pitch_alignment(64));
    const Image gray(device, size, CV_8UC1);
    const zcb_buffer *first = nullptr;
    for (const cv::Mat &expected : written) {
        assert_true(into_mat.read(frame));
        first = first ? first : buffer_of(frame);
        assert_true(first && buffer_of(frame) == first);
        convert(Image(device, frame), gray);
        assert_same(pixels_of(gray), gray_of(expected));

        MatAccess access(image, ZCB_OVERWRITE);
        assert_true(into_image.read(*access));
        assert_ptr_equal(buffer_of(*access), image.get());
        access.end();
        assert_same(pixels_of(image), expected);
    }
    assert_false(into_mat.read(frame));
    assert_false(into_image.read(*MatAccess(image, ZCB_OVERWRITE)));
}
#endif

/* ---- Regions and borders ------------------------------------------------------------------- */

void convert_regions(cv::Mat &colour, cv::Mat &gray)
{
    const Image in(device, colour(region)), out(device, gray(region));
    for (int i = 0; i < frames; i++) {
        cv::randu(colour, 0, 256);
        cv::randu(gray, 0, 256);
        cv::Mat expected = gray.clone();
        gray_of(colour(region)).copyTo(expected(region));
        convert(in, out);
        assert_same(gray, expected);
        assert_same(pixels_of(out), expected(region));
    }
}

void a_wrapped_region_leaves_the_rest_alone()
{
    cv::Mat colour(larger, CV_8UC3), gray(larger, CV_8UC1);
    convert_regions(colour, gray);
}

void an_allocators_region_leaves_the_rest_alone()
{
    const PoolAllocator allocator(device);
    cv::Mat colour = allocator.mat(), gray = allocator.mat();
    colour.create(larger, CV_8UC3);
    gray.create(larger, CV_8UC1);
    convert_regions(colour, gray);
    assert_ptr_equal(Image(device, gray(region)).get(), buffer_of(gray));
}

void bytes_after_the_plane_are_left_alone()
{
    const auto pixels = static_cast<size_t>(size.area());
    const zcb::Buffer buffer = device.alloc(Desc(pixels + 1).plane(68, 34));
    const zcb::Use trailer = zcb::writing(buffer).part(pixels, 1);
    for (int i = 0; i < frames; i++) {
        *zcb::CpuAccess(trailer).data<int8_t>() = static_cast<int8_t>(i + 1);
        convert(filled(noise(CV_8UC3)), Image(buffer.get(), CV_8UC1));
        assert_int_equal(*zcb::CpuAccess(trailer).data<int8_t>(), i + 1);
    }
}

/* Filters read round a region as far as locateROI says that there are pixels. */
void assert_borders_as_in(const Image &image, const cv::Mat &model)
{
    cv::Mat expected, on_cpu;
    cv::UMat on_gpu;
    cv::copyMakeBorder(model, expected, 2, 2, 2, 2, cv::BORDER_REPLICATE);
    cv::copyMakeBorder(*MatAccess(image, ZCB_READ), on_cpu, 2, 2, 2, 2, cv::BORDER_REPLICATE);
    cv::copyMakeBorder(*UMatAccess(image, ZCB_READ), on_gpu, 2, 2, 2, 2, cv::BORDER_REPLICATE);
    assert_same(on_cpu, expected);
    assert_same(on_gpu.getMat(cv::ACCESS_READ), expected);

    cv::Size whole, whole_of_umat;
    cv::Point corner, corner_of_umat;
    model.locateROI(whole, corner);
    UMatAccess(image, ZCB_READ)->locateROI(whole_of_umat, corner_of_umat);
    assert_true(whole == whole_of_umat && corner == corner_of_umat);

    /* What a filter sees when it is given the Mat, and a UMat for its output. */
    MatAccess(image, ZCB_READ)->getUMat(cv::ACCESS_READ).locateROI(whole_of_umat, corner_of_umat);
    assert_true(whole == whole_of_umat && corner == corner_of_umat);
}

void padding_is_never_taken_for_pixels()
{
    const cv::Mat parent = noise(CV_8UC1, larger);
    assert_borders_as_in(filled(parent(region)), parent(region).clone());
    assert_borders_as_in(Image(device, parent(region)), parent(region).clone());

    const PoolAllocator allocator(device, Desc().pitch_alignment(64));
    cv::Mat shared = allocator.mat();
    parent.copyTo(shared);
    assert_borders_as_in(Image(device, shared(region)), parent(region));

    cv::Size whole;
    cv::Point corner;
    for (const cv::Mat &mat : {shared, shared(region), shared.colRange(0, 9)}) {
        mat.getUMat(cv::ACCESS_READ).locateROI(whole, corner);
        assert_true(whole == larger);
    }
}

/* ---- What OpenCV does of its own accord ---------------------------------------------------- */

void a_function_with_no_kernel_runs_on_the_cpu()
{
    const Image out(device, size, CV_8UC1, Desc().pitch_alignment(64));
    for (int i = 0; i < frames; i++) {
        const cv::Mat frame = noise(CV_8UC3);
        const Image colour = filled(frame), gray(device, size, CV_8UC1);
        convert(colour, gray);
        cv::medianBlur(*UMatAccess(gray, ZCB_READ), *UMatAccess(out, ZCB_OVERWRITE), 7);
        cv::Mat expected;
        cv::medianBlur(gray_of(frame), expected, 7);
        assert_same(pixels_of(out), expected);
    }
}

void opencl_may_be_switched_off()
{
    const cv::Mat frame = noise(CV_8UC3);
    const Image gray(device, size, CV_8UC1);
    cv::ocl::setUseOpenCL(false);
    convert(filled(frame), gray);
    cv::ocl::setUseOpenCL(true);
    assert_same(pixels_of(gray), gray_of(frame));
}

/* With a UMat for an output, OpenCV's kernel holds on to the input Mat after the call. */
void a_kernel_that_reads_a_guards_mat_lets_go_of_it()
{
    const Image colour(device, size, CV_8UC3), gray(device, size, CV_8UC1);
    for (int i = 0; i < frames; i++) {
        const cv::Mat frame = noise(CV_8UC3);
        frame.copyTo(*MatAccess(colour, ZCB_OVERWRITE));
        cv::cvtColor(*MatAccess(colour, ZCB_READ), *UMatAccess(gray, ZCB_OVERWRITE),
                     cv::COLOR_BGR2GRAY);
        zcb::CpuAccess(zcb::writing(colour.get())).end();
        assert_same(pixels_of(gray), gray_of(frame));

        {
            UMatAccess in(colour, ZCB_READ), out(gray, ZCB_OVERWRITE);
            cv::cvtColor(in->getMat(cv::ACCESS_READ), *out, cv::COLOR_BGR2GRAY);
        }
        zcb::CpuAccess(zcb::writing(colour.get())).end();
        assert_same(pixels_of(gray), gray_of(frame));

        /* A copy that outlives its guard, before each kind of guard. */
        cv::Mat kept = *MatAccess(colour, ZCB_READ);
        cv::cvtColor(kept, *UMatAccess(gray, ZCB_OVERWRITE), cv::COLOR_BGR2GRAY);
        kept.release();
        if (i % 2)
            UMatAccess(colour, ZCB_WRITE).end();
        else
            MatAccess(colour, ZCB_WRITE)->setTo(0);
        assert_same(pixels_of(gray), gray_of(frame));
    }
}

void copies_to_and_from_ordinary_umats_keep_the_pitch()
{
    const cv::Mat frame = noise(CV_8UC3);
    const Image first = filled(noise(CV_8UC3)), second = filled(noise(CV_8UC3));
    frame.copyTo(*UMatAccess(first, ZCB_OVERWRITE));
    const cv::UMat ordinary = UMatAccess(first, ZCB_READ)->clone();
    ordinary.copyTo(*UMatAccess(second, ZCB_OVERWRITE));
    cv::Mat back;
    UMatAccess(second, ZCB_READ)->copyTo(back);
    assert_same(back, frame);
    assert_same(pixels_of(second), frame);
}

void a_replaced_output_that_fits_is_copied_in()
{
    const Image image = filled(noise(CV_8UC1));
    const cv::Mat first = noise(CV_8UC1), second = noise(CV_8UC1);
    *MatAccess(image, ZCB_OVERWRITE) = first;
    assert_same(pixels_of(image), first);
    {
        UMatAccess out(image, ZCB_OVERWRITE);
        out->release();
        second.copyTo(*out);
    }
    assert_same(pixels_of(image), second);
}

template <class Access> void replace_with_a_misfit()
{
    const cv::Mat before = noise(CV_8UC1);
    const Image image = filled(before);
    Access out(image, ZCB_WRITE);
    noise(CV_8UC3).copyTo(*out);
    assert_refused(ZCB_ERR_INVALID, "68x34 CV_8UC3 result", out.end());
    assert_true(out->empty());
    assert_same(pixels_of(image), before);

    noise(CV_8UC1, larger).copyTo(*Access(image, ZCB_WRITE));
    assert_int_equal(std::exchange(reported, "").find("OpenCV put a 81x40 CV_8UC1 result"), 0);
    {
        const zcb::CpuAccess in_the_way(zcb::reading(image.get()));
        assert_refused(ZCB_ERR_CONFLICT, "", Access(image, ZCB_OVERWRITE));
    }
    assert_refused(ZCB_ERR_INVALID, "did not reach it", pixels_of(image));
    assert_same(pixels_of(image), before);
}

void a_replaced_output_that_does_not_fit_is_an_error()
{
    replace_with_a_misfit<MatAccess>();
    replace_with_a_misfit<UMatAccess>();
}

/* ---- Lifetimes ----------------------------------------------------------------------------- */

void a_kernel_outlives_its_guards_and_its_input()
{
    const cv::Mat frame = noise(CV_8UC3);
    Image colour = filled(frame);
    const Image gray = filled(noise(CV_8UC1));
    convert(colour, gray); /* compiles the kernel, which may wait for the queue */
    frame.copyTo(*MatAccess(colour, ZCB_OVERWRITE));
    noise(CV_8UC1).copyTo(*MatAccess(gray, ZCB_OVERWRITE));

    Gate gate;
    convert(colour, gray);
    colour = Image();
    const bool finished = zcb::CpuAccess::within(zcb::reading(gray.get()), ZCB_POLL).has_value();
    gate.open();
    assert_false(finished);
    assert_same(pixels_of(gray), gray_of(frame));
}

void a_kept_mat_holds_its_access_open()
{
    const cv::Mat frame = noise(CV_8UC1);
    Image image = filled(frame);
    cv::Mat kept = *MatAccess(image, ZCB_WRITE);
    assert_refused(ZCB_ERR_CONFLICT, "", UMatAccess(image, ZCB_READ));
    image = Image();
    const Image next = filled(noise(CV_8UC1));
    assert_same(kept, frame);
    assert_int_equal(live_buffers(), 2);
    kept.release();
    assert_int_equal(live_buffers(), 1);
}

void a_kept_umat_refuses_every_use()
{
    const Image colour = filled(noise(CV_8UC3));
    const cv::UMat kept = *UMatAccess(colour, ZCB_WRITE);
    cv::UMat umat;
    cv::Mat mat;
    const char *why = "after its UMatAccess had ended";
    assert_refused(ZCB_ERR_INVALID, why, cv::cvtColor(kept, umat, cv::COLOR_BGR2GRAY));
    assert_refused(ZCB_ERR_INVALID, why, kept.getMat(cv::ACCESS_READ));
    assert_refused(ZCB_ERR_INVALID, why, kept.copyTo(mat));
    assert_refused(ZCB_ERR_INVALID, why, kept.copyTo(umat));
    assert_refused(ZCB_ERR_INVALID, why, noise(CV_8UC3).copyTo(kept));
    assert_refused(ZCB_ERR_INVALID, why, UMatAccess(colour, ZCB_READ)->copyTo(kept));
    assert_refused(ZCB_ERR_INVALID, why, kept.copyTo(*UMatAccess(colour, ZCB_WRITE)));
}

void a_mat_mapped_from_a_umat_holds_its_access_open()
{
    const cv::Mat frame = noise(CV_8UC1);
    const Image image = filled(noise(CV_8UC1));
    cv::Mat mapped = UMatAccess(image, ZCB_WRITE)->getMat(cv::ACCESS_RW);
    assert_refused(ZCB_ERR_CONFLICT, "", pixels_of(image));
    frame.copyTo(mapped);
    std::thread([&] { mapped.release(); }).join();
    assert_same(pixels_of(image), frame);
}

void an_image_keeps_a_wrapped_mat_alive()
{
    cv::Mat frame = noise(CV_8UC3);
    const cv::Mat expected = gray_of(frame);
    const Image colour(device, frame), gray(device, size, CV_8UC1);
    assert_int_equal(frame.u->refcount, 2);
    frame.release();
    convert(colour, gray);
    assert_same(pixels_of(gray), expected);
}

void memory_can_be_wrapped_again_at_once()
{
    cv::Mat colour(size, CV_8UC3), gray(size, CV_8UC1);
    for (int i = 0; i < frames; i++) {
        cv::randu(colour, 0, 256);
        convert(Image(device, colour), Image(device, gray));
        assert_same(gray, gray_of(colour));
    }
}

void the_last_of_two_readers_hands_a_mat_back()
{
    cv::Mat colour = noise(CV_8UC3);
    const Image in(device, colour), gray(device, size, CV_8UC1);
    {
        const UMatAccess other_reader(in, ZCB_READ);
        convert(in, gray);
    }
    cv::randu(colour, 0, 256);
    convert(in, gray);
    assert_same(pixels_of(gray), gray_of(colour));
}

void a_bracket_of_ones_own_ends_with_reclaim()
{
    cv::Mat colour = noise(CV_8UC3);
    const Image in(device, colour), gray(device, size, CV_8UC1);
    zcb::GpuAccess(zcb::opencv::queue(), zcb::reading(in.get())).end();
    zcb::check(zcb_reclaim(in.get(), ZCB_FOREVER));
    cv::randu(colour, 0, 256);
    convert(in, gray);
    assert_same(pixels_of(gray), gray_of(colour));
}

void mats_outlive_their_allocator_and_device()
{
    const cv::Mat frame = noise(CV_8UC3);
    cv::Mat mat;
    {
        const PoolAllocator allocator(zcb::opencv::adopt());
        mat = allocator.mat();
        frame.copyTo(mat);
    }
    assert_non_null(buffer_of(mat));
    assert_same(mat, frame);
    mat.create(larger, CV_8UC1);
    assert_null(buffer_of(mat));
    mat.setTo(7);
    assert_int_equal(cv::sum(mat)[0], 7L * larger.area());
}

void an_allocator_serves_as_the_default()
{
    const cv::Mat frame = noise(CV_8UC3);
    const PoolAllocator allocator(device);
    cv::Mat::setDefaultAllocator(allocator.get());
    const cv::Mat colour = frame.clone(), cube({3, 4, 5}, CV_32F, cv::Scalar(2));
    cv::UMat gray;
    cv::cvtColor(colour.getUMat(cv::ACCESS_READ), gray, cv::COLOR_BGR2GRAY);
    cv::Mat::setDefaultAllocator(cv::Mat::getStdAllocator());

    assert_non_null(buffer_of(colour));
    assert_int_equal(zcb_buffer_size(buffer_of(cube)), 60 * sizeof(float));
    assert_int_equal(cv::sum(cube)[0], 120);
    assert_same(gray.getMat(cv::ACCESS_READ), gray_of(frame));

    /* OpenCV frees what a kernel was the last to hold only when it next makes a UMat. */
    for (int tries = 0; colour.u->urefcount && tries < 5000; tries++) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        const cv::UMat next(1, 1, CV_8UC1);
    }
}

void a_mat_that_the_pool_refuses_gets_ordinary_memory()
{
    auto options = zcb::init<zcb_options>();
    options.max_bytes = 8 << 20;
    const PoolAllocator allocator(zcb::opencv::adopt(options));
    cv::Mat mat = allocator.mat();
    mat.create(size, CV_8UC1);
    assert_non_null(buffer_of(mat));
    mat.create(4096, 4097, CV_8UC1);
    assert_null(buffer_of(mat));
    assert_true(mat.data && mat.isContinuous());

    /* OpenCV has no second allocator to try then. */
    cv::Mat::setDefaultAllocator(allocator.get());
    cv::Mat by_default;
    try {
        by_default.create(4096, 4097, CV_8UC1);
    } catch (const zcb::Error &error) {
        reported += error.what();
    }
    cv::Mat::setDefaultAllocator(cv::Mat::getStdAllocator());
    assert_true(by_default.data && !buffer_of(by_default));
}

/* ---- Contexts, queues and threads ---------------------------------------------------------- */

void two_contexts_never_mix()
{
    const cv::Mat frame = noise(CV_8UC3);
    const zcb::Device other = zcb::Device::open("opencl");
    Image ours = filled(frame);
    const Image theirs = filled(frame, other), gray(other, size, CV_8UC1);
    assert_refused(ZCB_ERR_WRONG_DEVICE, "attach", UMatAccess(theirs, ZCB_READ));

    const PoolAllocator allocator(other);
    cv::Mat mat = allocator.mat();
    frame.copyTo(mat);
    assert_refused(ZCB_ERR_WRONG_DEVICE, "another device", Image(device, mat));

    cv::UMat kept = *UMatAccess(ours, ZCB_READ);
    std::thread([&] {
        zcb::opencv::attach(other);
        kept.release();
        ours = Image();
        convert(theirs, gray);
    }).join();
    assert_int_equal(live_buffers(), 0);
    assert_same(pixels_of(gray), gray_of(frame));
    assert_ptr_equal(cv::ocl::Context::getDefault().ptr(), zcb_opencl_context(device.get()));
}

void a_thread_with_its_own_queue_sees_earlier_work()
{
    const cv::Mat frame = noise(CV_8UC3);
    const Image colour = filled(frame), gray = filled(noise(CV_8UC1));
    const Image copy(device, size, CV_8UC1);
    cl_command_queue its_queue = nullptr;

    Gate gate;
    convert(colour, gray);
    std::thread([&] {
        cv::ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue().bind();
        its_queue = zcb::opencv::queue();
        UMatAccess(gray, ZCB_READ)->copyTo(*UMatAccess(copy, ZCB_OVERWRITE));
        gate.open();
    }).join();
    assert_ptr_not_equal(its_queue, zcb::opencv::queue());
    assert_same(pixels_of(copy), gray_of(frame));
}

void changing_the_queue_inside_a_guard_is_an_error()
{
    const cv::Mat frame = noise(CV_8UC1);
    const Image image = filled(frame);
    UMatAccess access(image, ZCB_READ);
    const cv::ocl::OpenCLExecutionContextScope another(
        cv::ocl::OpenCLExecutionContext::getCurrent().cloneWithNewQueue());
    assert_refused(ZCB_ERR_CONFLICT, "queue", access.end());
    assert_same(pixels_of(image), frame);
}

/* ---- Bad input ----------------------------------------------------------------------------- */

void bad_images_are_refused()
{
    const zcb_status invalid = ZCB_ERR_INVALID;
    assert_refused(invalid, "0x4", Image(device, {0, 4}, CV_8UC1));
    assert_refused(invalid, "4x-1", Image(device, {4, -1}, CV_8UC1));
    assert_refused(invalid, "no OpenCV type", Image(device, size, -1));
    assert_refused(invalid, "", Image(zcb::Device(), size, CV_8UC1));
    assert_refused(invalid, "no size", Image(device, size, CV_8UC1, Desc(64)));
    assert_refused(invalid, "neither", Image(device, size, 0, Desc().flags(ZCB_ACCEPT_OFFSET)));
    assert_refused(invalid, "with pixels", Image(device, cv::Mat()));
    assert_refused(invalid, "two dimensions", Image(device, cv::Mat({2, 2, 2}, CV_8UC1)));
    assert_refused(invalid, "", Image(nullptr, CV_8UC1));
    assert_refused(invalid, "a plane", Image(device.alloc(Desc(64)), CV_8UC1));
    assert_refused(invalid, "no CV_8UC3", Image(device.alloc(Desc().plane(64, 2)), CV_8UC3));
    assert_refused(invalid, "no CV_32FC1", Image(device.alloc(Desc().plane(64, 2, 66)), CV_32F));
    const Desc may_move = Desc().plane(64, 2).flags(ZCB_LEARN | ZCB_ACCEPT_OFFSET);
    assert_refused(invalid, "may get an offset", Image(device.alloc(may_move), CV_8UC1));
    assert_refused(invalid, "empty", MatAccess(Image(), ZCB_READ));
    assert_refused(invalid, "empty", UMatAccess(Image(), ZCB_READ));
    assert_refused(invalid, "", PoolAllocator(zcb::Device{}));
    assert_refused(invalid, "no size", PoolAllocator(device, Desc(64)));
    assert_refused(invalid, "no_such", PoolAllocator(device, Desc().method("opencl.no_such")));
    assert_refused(ZCB_ERR_WRONG_DEVICE, "OpenCL", zcb::opencv::attach(zcb::Device()));
}

void clashing_accesses_are_refused_and_lose_nothing()
{
    cv::Mat mat = noise(CV_8UC3);
    const Image image(device, mat), gray(device, size, CV_8UC1);
    assert_refused(ZCB_ERR_CONFLICT, "", Image(device, mat.rowRange(1, 3)));
    assert_refused(ZCB_ERR_CONFLICT, "MatAccess", Image(device, *MatAccess(gray, ZCB_WRITE)));
    {
        const UMatAccess open(image, ZCB_READ);
        assert_refused(ZCB_ERR_CONFLICT, "", MatAccess(image, ZCB_WRITE));
        assert_refused(ZCB_ERR_CONFLICT, "", UMatAccess(image, ZCB_WRITE));
    }
    assert_refused(ZCB_ERR_INVALID, "", UMatAccess(image, zcb_access{}));
    cv::randu(mat, 0, 256);
    convert(image, gray);
    assert_same(pixels_of(gray), gray_of(mat));
}

/* No exception may cross cmocka, no destructor may have had a complaint, and no buffer may stay. */
template <void (*body)()> void run(void ** /*state*/)
{
    reported.clear();
    try {
        body();
    } catch (const std::exception &error) {
        reported += error.what();
    }
    assert_string_equal(reported.c_str(), "");
    assert_int_equal(live_buffers(), 0);
}

} // namespace

#define CASE(body)                                                                                 \
    CMUnitTest                                                                                     \
    {                                                                                              \
#body, run < body>, nullptr, nullptr, nullptr                                              \
    }

int main(int argc, char **argv)
try {
    setenv("OPENCV_OPENCL_DEVICE", ":ALL:", 1);
    /* To store a program, OpenCV would have PoCL compile all of its kernels. */
    setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", 1);
    zcb::set_error_handler(remember);
    device = zcb::opencv::adopt();
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);

    const CMUnitTest cases[] = {
        CASE(frames_with_a_pitch),
        CASE(frames_from_an_allocator),
        CASE(frames_in_wrapped_mats),
        CASE(frames_from_a_ring),
#ifdef WITH_VIDEOIO
        CASE(frames_from_a_video_capture),
#endif
        CASE(a_wrapped_region_leaves_the_rest_alone),
        CASE(an_allocators_region_leaves_the_rest_alone),
        CASE(bytes_after_the_plane_are_left_alone),
        CASE(padding_is_never_taken_for_pixels),
        CASE(a_function_with_no_kernel_runs_on_the_cpu),
        CASE(opencl_may_be_switched_off),
        CASE(a_kernel_that_reads_a_guards_mat_lets_go_of_it),
        CASE(copies_to_and_from_ordinary_umats_keep_the_pitch),
        CASE(a_replaced_output_that_fits_is_copied_in),
        CASE(a_replaced_output_that_does_not_fit_is_an_error),
        CASE(a_kernel_outlives_its_guards_and_its_input),
        CASE(a_kept_mat_holds_its_access_open),
        CASE(a_kept_umat_refuses_every_use),
        CASE(a_mat_mapped_from_a_umat_holds_its_access_open),
        CASE(an_image_keeps_a_wrapped_mat_alive),
        CASE(memory_can_be_wrapped_again_at_once),
        CASE(the_last_of_two_readers_hands_a_mat_back),
        CASE(a_bracket_of_ones_own_ends_with_reclaim),
        CASE(mats_outlive_their_allocator_and_device),
        CASE(an_allocator_serves_as_the_default),
        CASE(a_mat_that_the_pool_refuses_gets_ordinary_memory),
        CASE(two_contexts_never_mix),
        CASE(a_thread_with_its_own_queue_sees_earlier_work),
        CASE(changing_the_queue_inside_a_guard_is_an_error),
        CASE(bad_images_are_refused),
        CASE(clashing_accesses_are_refused_and_lose_nothing),
    };
    const int failed = cmocka_run_group_tests(cases, nullptr, nullptr);
    device = zcb::Device();
    return failed != 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
