if(NOT TARGET zcbuf_support)
  return()
endif()

add_library(zcbuf_test_common STATIC
  buffers.c checks.c configuration.c gate.c ledger.c model.c native.c pattern.c rig.c
  supervisor.c threads.c usage.c witness.c worker.c)
target_link_libraries(zcbuf_test_common PUBLIC zcbuf_support cmocka::cmocka Threads::Threads)
zcbuf_add_kernels(zcbuf_test_common test_kernels kernels.cl)

# Apart, since it brings the kernel stand-in into a program.
add_library(zcbuf_test_descriptors STATIC descriptors.c)
target_link_libraries(zcbuf_test_descriptors PUBLIC zcbuf_test_common standin_kernel)

if(ZCBUF_OPENCL_INCLUDE)
  target_sources(zcbuf_test_common PRIVATE native_opencl.c)
endif()
if(ZCBUF_CUDA_INCLUDE)
  target_sources(zcbuf_test_common PRIVATE native_cuda.c)
endif()
if(ZCBUF_VULKAN_INCLUDE)
  target_sources(zcbuf_test_common PRIVATE native_vulkan.c vulkan_signals.c)
endif()
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  target_sources(zcbuf_test_common PRIVATE native_level_zero.c)
endif()
