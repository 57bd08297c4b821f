if(NOT CMAKE_CXX_COMPILER OR CMAKE_CROSSCOMPILING OR NOT ZCBUF_OPENCL_INCLUDE OR
   NOT TARGET zcbuf_test_common)
  return()
endif()

add_executable(test-arrayfire-standin test_on_standin.cpp)
target_include_directories(test-arrayfire-standin SYSTEM PRIVATE standin)
target_compile_options(test-arrayfire-standin PRIVATE -O0 -g1)
target_link_libraries(test-arrayfire-standin PRIVATE zcbuf_test_common)
set(runtimes pocl standin-opencl-discrete)
if(ZCBUF_CUDA_INCLUDE AND ZCBUF_NVCC)
  list(APPEND runtimes standin-cuda-tx2 standin-cuda-orin standin-cuda-discrete)
endif()
zcbuf_add_runtime_test(NAME arrayfire-standin RUNTIMES ${runtimes} COMMAND test-arrayfire-standin)

# Debian, PyPI and conda-forge have no ArrayFire for Linux, so like a GPU it cannot be required.
if(NOT TARGET zcbuf_arrayfire_opencl AND NOT TARGET zcbuf_arrayfire_cuda)
  zcbuf_add_missing_test(arrayfire "ArrayFire was not found; see docs/arrayfire.md")
  set_tests_properties(arrayfire PROPERTIES ENVIRONMENT ZCBUF_REQUIRE_RUNTIMES=0)
endif()

function(add_arrayfire_tests api)
  set(program test-arrayfire-${api})
  add_executable(${program} test_arrayfire.cpp)
  target_compile_options(${program} PRIVATE -O0 -g1)
  target_link_libraries(${program} PRIVATE zcbuf_arrayfire_${api} cmocka::cmocka Threads::Threads)
  zcbuf_add_runtime_test(NAME arrayfire RUNTIMES ${ARGN} COMMAND ${program})
  zcbuf_add_runtime_test(NAME arrayfire-must-copy RUNTIMES ${ARGN}
    COMMAND env ZCBUF_POLICY=must-copy $<TARGET_FILE:${program}>)
  if(TARGET example-arrayfire-${api})
    zcbuf_add_runtime_test(NAME arrayfire-example RUNTIMES ${ARGN} COMMAND example-arrayfire-${api})
  endif()
endfunction()

if(TARGET zcbuf_arrayfire_cuda)
  add_arrayfire_tests(cuda nvidia-cuda)
  target_compile_definitions(test-arrayfire-cuda PRIVATE ON_CUDA)
endif()

find_library(ZCBUF_OPENCL_LOADER OpenCL)
if(TARGET zcbuf_arrayfire_opencl AND ZCBUF_OPENCL_LOADER)
  add_arrayfire_tests(opencl pocl rusticl nvidia-opencl)
  target_include_directories(test-arrayfire-opencl SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
  target_compile_definitions(test-arrayfire-opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(test-arrayfire-opencl PRIVATE ${ZCBUF_OPENCL_LOADER})
  zcbuf_add_runtime_test(NAME arrayfire-two-devices RUNTIMES pocl
    COMMAND env "POCL_DEVICES=basic basic" $<TARGET_FILE:test-arrayfire-opencl> other_devices*)
  if(TARGET zcbuf_tracer AND TARGET zcbuf_command)
    zcbuf_add_runtime_test(NAME arrayfire-copies RUNTIMES pocl
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/count_copies.sh" $<TARGET_FILE:zcbuf_command>
              $<TARGET_FILE:test-arrayfire-opencl> frames_*)
  endif()
endif()
