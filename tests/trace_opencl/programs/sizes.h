/* What the scenes and their tests agree on. */
#ifndef TESTS_TRACE_OPENCL_SIZES_H
#define TESTS_TRACE_OPENCL_SIZES_H

#include <stddef.h>

#define BLOCK ((size_t)65536)
#define FRAME ((size_t)640 * 480 * 4)
#define FRAMES ((size_t)12)
#define PASSES ((size_t)4)
#define CAMERA_FRAME ((size_t)3110400)
#define CAMERA_FRAMES ((size_t)300)

#endif
