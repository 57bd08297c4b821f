if(NOT TARGET zcbuf_test_descriptors OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(runtimes "")
if(ZCBUF_CUDA_INCLUDE)
  list(APPEND runtimes standin-cuda-discrete standin-cuda-thor)
endif()
if(ZCBUF_OPENCL_INCLUDE)
  list(APPEND runtimes standin-opencl-discrete)
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  list(APPEND runtimes standin-vulkan-noncoherent)
endif()
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  list(APPEND runtimes standin-level-zero-integrated)
endif()
if(NOT runtimes)
  return()
endif()

add_library(zcbuf_fallible SHARED
  layer/driver_calls.c layer/drivers.c layer/plan.c layer/proofs.c layer/system.c)
set_target_properties(zcbuf_fallible PROPERTIES OUTPUT_NAME zcbuf-fallible UNITY_BUILD OFF)
target_link_libraries(zcbuf_fallible PRIVATE zcbuf_objects)
target_link_options(zcbuf_fallible PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)
foreach(name calloc dlopen dlsym fcntl fgets fopen free fstat fstatfs ftruncate ioctl madvise malloc
             mincore mmap munmap open ppoll pread pthread_atfork pthread_create pthread_join read
             realloc realpath scandir sched_getaffinity strdup syscall zcb_experiment)
  target_link_options(zcbuf_fallible PRIVATE LINKER:--wrap=${name})
endforeach()

# The fallible library comes first, and so takes the place of the real one.
add_executable(test-faults driver_objects.c subject.c sweep.c
  buffers.c descriptors.c devices.c process.c streams.c)
target_link_libraries(test-faults PRIVATE zcbuf_fallible zcbuf_test_descriptors)

zcbuf_add_runtime_test(NAME faults RUNTIMES ${runtimes} COMMAND test-faults --limit 120)
