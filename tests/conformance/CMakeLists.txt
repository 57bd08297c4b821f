if(NOT TARGET zcbuf_test_common)
  return()
endif()

add_executable(test-conformance
  data.c ranges.c wrapping.c files.c conflicts.c waits.c callers.c lifetime.c pool.c ring.c
  threads.c random.c bad_input.c versions.c devices.c choice.c runtimes.c fallback.c corners.c
  descriptors.c dma_buf_routes.c)
target_link_libraries(test-conformance PRIVATE zcbuf_test_descriptors zcbuf_test_walk)
target_compile_definitions(test-conformance PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")

set(runtimes "")
if(ZCBUF_OPENCL_INCLUDE)
  target_sources(test-conformance PRIVATE opencl.c arm_import.c pointers.c)
  list(APPEND runtimes pocl pocl-basic pocl-remote rusticl clover oclgrind nvidia-opencl)
  foreach(model mali-r14 mali-unlisted mali-g610 mali-no-loader intel vivante discrete shadow)
    list(APPEND runtimes standin-opencl-${model})
  endforeach()
endif()
if(ZCBUF_CUDA_INCLUDE)
  target_sources(test-conformance PRIVATE cuda.c)
  list(APPEND runtimes nvidia-cuda)
  foreach(model discrete tx2 orin thor)
    list(APPEND runtimes standin-cuda-${model})
  endforeach()
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  target_sources(test-conformance PRIVATE vulkan.c vulkan_adopt.c vulkan_memory.c vulkan_spy.c)
  list(APPEND runtimes lavapipe nvidia-vulkan standin-vulkan-noncoherent standin-vulkan-discrete)
endif()
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  target_sources(test-conformance PRIVATE level_zero.c level_zero_imports.c)
  foreach(model integrated discrete integrated-old)
    list(APPEND runtimes standin-level-zero-${model})
  endforeach()
endif()

# The limit is for a crowded machine that runs sanitizers and compiles kernels.
if(runtimes)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES ${runtimes} COMMAND test-conformance --limit 120)
endif()

# These differ from a runtime above in a few methods only, so they run just those.
if(ZCBUF_OPENCL_INCLUDE)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES pocl-usm
    COMMAND test-conformance --limit 120 svm usm_ pointers/ runtimes/ choice/)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES standin-opencl-mali-coherent
    COMMAND test-conformance --limit 120 svm_fine runtimes/the_proofs arm_import/import_serves)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES standin-opencl-mali-g310
    COMMAND test-conformance --limit 120 dma_buf_routes/ imported_dma_buf runtimes/the_proofs)
  zcbuf_add_runtime_test(NAME conformance-three-platforms RUNTIMES standin-opencl-mali-g610
    COMMAND env ZCBUF_STANDIN_OPENCL_PLATFORMS=3 $<TARGET_FILE:test-conformance> --limit 120
            runtimes/the_proofs arm_import/import_serves)
endif()
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES standin-level-zero-discrete-old
    COMMAND test-conformance --limit 120 level_zero.mirror imported_dma_buf level_zero_imports/
            runtimes/ choice/)
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES standin-vulkan-snooping
    COMMAND test-conformance --limit 120 host_pointer vulkan_memory/ runtimes/)
  zcbuf_add_runtime_test(NAME conformance RUNTIMES standin-vulkan-plain
    COMMAND test-conformance --limit 120 fastest vulkan_adopt/ vulkan_memory/ runtimes/ choice/)
endif()
