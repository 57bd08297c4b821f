if(NOT TARGET zcbuf_test_descriptors OR CMAKE_CROSSCOMPILING OR NOT (ZCBUF_CUDA_INCLUDE
   OR ZCBUF_OPENCL_INCLUDE OR ZCBUF_VULKAN_INCLUDE OR ZCBUF_LEVEL_ZERO_INCLUDE))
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
  buffers.c descriptors.c devices.c diagnosis.c process.c streams.c)
target_link_libraries(test-faults PRIVATE zcbuf_fallible zcbuf_test_descriptors)

# Sweeps on a stand-in, in the modes named, the cases that the filter lets through.
function(sweep api model modes filter)
  string(TOUPPER ${api} API)
  string(REPLACE _ - runtime standin-${api}-${model})
  if(ZCBUF_${API}_INCLUDE AND (ZCBUF_GLSLANG OR NOT api STREQUAL vulkan))
    zcbuf_add_runtime_test(NAME faults RUNTIMES ${runtime}
      COMMAND env ZCBUF_TEST_FAULT_MODES=${modes} $<TARGET_FILE:test-faults> --limit 120 ${filter})
  endif()
endfunction()

# Each round of these times frames, or on OpenCL compiles a kernel.
set(quick "!is_timed")
set(no_proofs "!is_timed,!is_proved")
set(all once,lasting,lost)

sweep(cuda       discrete   ${all} ${quick})
sweep(level_zero integrated ${all} ${quick})
if(CMAKE_C_FLAGS MATCHES "-fsanitize=")
  sweep(opencl mali-g610   ${all} ${no_proofs})
  sweep(vulkan noncoherent once   ${no_proofs})
  return()
endif()
sweep(cuda       thor           ${all} ${quick})
sweep(cuda       tx2            ${all} ${quick})
sweep(level_zero discrete       ${all} ${quick})
# It has no way to wait for a list while events keep failing.
sweep(level_zero integrated-old once   ${quick})
sweep(opencl     discrete       once   "${quick},!callers_memory")
sweep(opencl     intel          ${all} ${no_proofs})
sweep(opencl     mali-g610      ${all} ${no_proofs})
sweep(vulkan     noncoherent    ${all} ${quick})
