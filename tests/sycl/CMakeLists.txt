if(NOT ZCBUF_FRAMEWORKS)
  return()
endif()
if(NOT ZCBUF_HAS_SYCL)
  zcbuf_add_missing_test(sycl "DPC++ was not found (run tests/sycl/install.sh, then CMake)")
  return()
endif()

zcbuf_add_sycl_program(test-sycl test_sycl.cpp -O0)

set(program "${PROJECT_BINARY_DIR}/test-sycl")
set(must_copy env ZCBUF_POLICY=must-copy)
set(expect "${PROJECT_SOURCE_DIR}/tests/runtimes/expect.sh")

function(add_sycl_test name)
  zcbuf_add_runtime_test(NAME sycl.${name} RUNTIMES intel-cpu TIMEOUT 120 COMMAND ${ARGN})
endfunction()

add_sycl_test(shared ${program})
add_sycl_test(copied ${must_copy} ${program})

if(TARGET zcbuf_command AND TARGET zcbuf_tracer)
  set(traced $<TARGET_FILE:zcbuf_command> trace --fail-on-copy -- ${program})
  add_sycl_test(traced ${traced} pointers buffers kept_buffers wrapped_pointers vectors)
  # 2 cases, 2 queues, 4 frames, 2 directions, 280004 bytes.
  add_sycl_test(trace-sees-copies ${expect} "failed: 8960128 bytes copied"
                ${must_copy} ${traced} pointers buffers)
endif()

if(ZCBUF_EXAMPLES)
  add_sycl_test(example "${PROJECT_BINARY_DIR}/example-sycl")
endif()

# On request, since it takes longer than the build. Only DPC++'s own clang-tidy reads its headers.
add_custom_target(tidy-sycl
  COMMAND "${ZCBUF_SYCL_ROOT}/bin/compiler/clang-tidy" --quiet --header-filter=zcbuf/sycl.hpp
          --checks=-clang-analyzer-* tests/sycl/test_sycl.cpp examples/sycl/gray.cpp
          -- ${ZCBUF_SYCL_FLAGS} -isystem "${ZCBUF_SYCL_ROOT}/include" -Wno-deprecated-declarations
          -DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)
