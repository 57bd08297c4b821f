if(NOT TARGET zcbuf_test_descriptors)
  return()
endif()

add_executable(test-descriptors fences.c heaps.c imports.c sources.c upkeep.c)
target_link_libraries(test-descriptors PRIVATE zcbuf_test_descriptors)

# One that shares mappings, one that imports dma-bufs, one that only copies, and one that pins.
set(runtimes "")
if(ZCBUF_OPENCL_INCLUDE)
  list(APPEND runtimes pocl standin-opencl-mali-g610 standin-opencl-shadow)
endif()
if(ZCBUF_CUDA_INCLUDE)
  list(APPEND runtimes standin-cuda-discrete)
endif()
if(runtimes)
  zcbuf_add_runtime_test(NAME descriptors RUNTIMES ${runtimes} COMMAND test-descriptors --limit 120)
endif()
