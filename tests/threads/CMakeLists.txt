if(NOT TARGET zcbuf_test_common)
  return()
endif()

add_executable(test-threads eight.c)
target_link_libraries(test-threads PRIVATE zcbuf_test_walk)
add_executable(test-threads-race race.c)
target_link_libraries(test-threads-race PRIVATE Threads::Threads)

# ThreadSanitizer sees nothing of real drivers, so it gets the stand-ins alone.
set(standins "")
set(others "")
if(ZCBUF_CUDA_INCLUDE)
  list(APPEND standins standin-cuda-discrete standin-cuda-tx2)
  list(APPEND others nvidia-cuda)
endif()
if(ZCBUF_OPENCL_INCLUDE)
  list(APPEND standins standin-opencl-intel)
  list(APPEND others pocl nvidia-opencl)
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  list(APPEND standins standin-vulkan-discrete)
  list(APPEND others lavapipe nvidia-vulkan)
endif()
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  list(APPEND standins standin-level-zero-discrete)
endif()
if(NOT standins)
  return()
endif()

if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize=[a-z,]*thread")
  zcbuf_add_runtime_test(NAME threads RUNTIMES ${standins} ${others}
                         COMMAND test-threads --limit 120)
  return()
endif()

set(watched ${CMAKE_CURRENT_SOURCE_DIR}/watch-races.sh)
zcbuf_add_runtime_test(NAME threads RUNTIMES ${standins}
                       COMMAND ${watched} $<TARGET_FILE:test-threads> --limit 120)

add_test(NAME threads.catches-a-race
  COMMAND ${PROJECT_SOURCE_DIR}/tests/runtimes/expect.sh "data race"
          ${watched} $<TARGET_FILE:test-threads-race>)

# All that the tests threads.* need, so that nothing else has to be built.
add_custom_target(thread-tests)
foreach(target test-threads test-threads-race standin_cuda standin_cuda_10_2 standin_opencl
               standin_vulkan standin_level_zero)
  if(TARGET ${target})
    add_dependencies(thread-tests ${target})
  endif()
endforeach()
