/* The headers that the library's ABI is in. */
#include <zcbuf/bulk.h>
#include <zcbuf/cuda.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/fd.h>
#include <zcbuf/level_zero.h>
#include <zcbuf/opencl.h>
#include <zcbuf/tune.h>
#include <zcbuf/zcbuf.h>
#ifdef ZCB_HAVE_VULKAN
#include <zcbuf/vulkan.h>
#endif
