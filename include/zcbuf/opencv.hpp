/* zcbuf for OpenCV 4, from 4.5: one image as a Mat and as a UMat. docs/opencv.md is the guide.
 *
 *     zcb::Device device = zcb::opencv::adopt();
 *     zcb::opencv::Image frame(device, size, CV_8UC3), gray(device, size, CV_8UC1);
 *
 *     capture.read(*zcb::opencv::MatAccess(frame, ZCB_OVERWRITE));
 *     {
 *         zcb::opencv::UMatAccess in(frame, ZCB_READ), out(gray, ZCB_OVERWRITE);
 *         cv::cvtColor(*in, *out, cv::COLOR_BGR2GRAY);
 *     }
 *     zcb::opencv::MatAccess result(gray, ZCB_READ);
 *
 * Images and allocators may be used from any thread, and a guard from one thread at a time. It
 * needs OpenCV's core module, and no OpenCL header or library.
 *
 * Include this header only. The files in opencv/ and the namespace detail may change.
 */
#ifndef ZCBUF_OPENCV_HPP
#define ZCBUF_OPENCV_HPP

#include <opencv2/core/version.hpp>

#if CV_VERSION_MAJOR != 4 || CV_VERSION_MINOR < 5
#error "zcbuf/opencv.hpp needs OpenCV 4.5 or a later 4.x"
#endif

#include <zcbuf/opencv/allocator.hpp>   /* PoolAllocator, buffer_of */
#include <zcbuf/opencv/context.hpp>     /* adopt, attach, queue */
#include <zcbuf/opencv/image.hpp>       /* Image */
#include <zcbuf/opencv/mat_access.hpp>  /* MatAccess */
#include <zcbuf/opencv/umat_access.hpp> /* UMatAccess */

#endif
