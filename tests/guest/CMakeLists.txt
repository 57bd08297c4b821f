if(NOT TARGET zcbuf-camera)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

# ---- What the two examples can show without the guest ----

set(runtimes "")
if(ZCBUF_OPENCL_INCLUDE)
  list(APPEND runtimes pocl nvidia-opencl standin-opencl-discrete)
endif()
if(ZCBUF_CUDA_INCLUDE AND ZCBUF_NVCC)
  list(APPEND runtimes nvidia-cuda)
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  list(APPEND runtimes lavapipe nvidia-vulkan)
endif()
if(runtimes)
  zcbuf_add_runtime_test(NAME example.two_processes RUNTIMES ${runtimes}
                         COMMAND example-two-processes)
endif()
if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_test(NAME camera.usage COMMAND ${here}/camera_usage.sh $<TARGET_FILE:zcbuf-camera>)

# ---- The slow tests ----

if(NOT TARGET zcbuf_command)
  return()
endif()

function(add_slow_test name labels)
  add_test(NAME guest.${name} COMMAND ${ARGN})
  set_tests_properties(guest.${name} PROPERTIES
    LABELS "slow;${labels}" SKIP_RETURN_CODE 77 TIMEOUT 1000 COST 1000)
endfunction()

# One boot runs all of a script's cases.
function(add_guest_test name runtime)
  add_slow_test(${name} ${runtime} ${here}/in-guest.sh --limit 900
    ${PROJECT_SOURCE_DIR}/tests/runtimes/with-runtime.sh --build ${PROJECT_BINARY_DIR} ${runtime}
    ${here}/${name}.sh)
endfunction()

add_slow_test(boot "" ${here}/boot.sh)

add_executable(test-guest-fences fences.c)
target_link_libraries(test-guest-fences PRIVATE zcbuf_test_descriptors)

if(ZCBUF_OPENCL_INCLUDE)
  add_guest_test(opencl pocl)
endif()

if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  # The camera program, with a Vulkan kernel that flips one bit of the last pixel.
  set(kernels ${PROJECT_SOURCE_DIR}/examples/camera/kernels)
  set(faulty ${CMAKE_CURRENT_BINARY_DIR}/faulty)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels}.glsl)
  file(READ ${kernels}.glsl text)
  string(REPLACE "load_byte" "uint(GLOBAL_X + 1 == width * height) ^ load_byte" text "${text}")
  file(GENERATE OUTPUT ${faulty}.glsl CONTENT "${text}")
  configure_file(${kernels}.cl ${faulty}.cl COPYONLY)
  add_executable(test-camera-faulty)
  target_link_libraries(test-camera-faulty PRIVATE zcbuf_camera_program)
  zcbuf_add_kernels(test-camera-faulty camera_kernels ${faulty}.cl)

  add_guest_test(vulkan lavapipe-25)
endif()
