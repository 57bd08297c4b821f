if(NOT TARGET zcbuf-video)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(video $<TARGET_FILE:zcbuf-video>)
# Not pocl-remote: its client crashes now and then in any program, and these tests start dozens.
set(opencl_runtimes pocl rusticl clover oclgrind nvidia-opencl)

add_executable(test-video-y4m y4m_test.c)
target_link_libraries(test-video-y4m PRIVATE zcbuf_video_y4m cmocka::cmocka)
add_test(NAME video.y4m COMMAND test-video-y4m)
add_test(NAME video.usage COMMAND ${here}/usage.sh ${video})

# The real program, with kernels that flip one bit of the last pixel when the size is not whole
# vectors.
function(spoil_kernels language before flip)
  set(kernels ${PROJECT_SOURCE_DIR}/examples/video/kernels.${language})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
  file(READ ${kernels} sound)
  string(REPLACE "${before}edge_at" "${before}${flip} ^ edge_at" faulty "${sound}")
  if(faulty STREQUAL sound)
    message(FATAL_ERROR "kernels.${language} no longer has the statement that this test spoils")
  endif()
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/faulty.${language} "${faulty}")
endfunction()
spoil_kernels(cl "edges)[i] = " "(i == pixels - 1)")
spoil_kernels(glsl "store_byte(i, " "uint(i == pixels - 1)")
add_executable(test-video-faulty)
target_link_libraries(test-video-faulty PRIVATE zcbuf_video_program)
zcbuf_add_kernels(test-video-faulty video_kernels ${CMAKE_CURRENT_BINARY_DIR}/faulty.cl)

# Streams and the check work alike on every driver, so one runtime of each API will do for them.
set(all_runtimes "")
set(main_runtimes "")
if(ZCBUF_OPENCL_INCLUDE)
  list(APPEND all_runtimes ${opencl_runtimes})
  list(APPEND main_runtimes pocl)
  zcbuf_add_runtime_test(NAME video.small_groups RUNTIMES pocl
                         COMMAND ${here}/small_groups.sh ${video})
  zcbuf_add_runtime_test(NAME video.ffmpeg RUNTIMES pocl COMMAND ${here}/ffmpeg.sh ${video})
endif()
if(ZCBUF_CUDA_INCLUDE AND ZCBUF_NVCC)
  list(APPEND all_runtimes nvidia-cuda standin-cuda-discrete standin-cuda-tx2)
  list(APPEND main_runtimes nvidia-cuda)
endif()
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  list(APPEND all_runtimes lavapipe nvidia-vulkan)
  zcbuf_add_runtime_test(NAME video.check_can_fail RUNTIMES lavapipe
                         COMMAND ${here}/check_can_fail.sh $<TARGET_FILE:test-video-faulty>)
endif()
# The program has three threads, which Oclgrind does not survive unless they take turns.
if(TARGET zcbuf_intercept)
  add_library(take_turns MODULE ${PROJECT_SOURCE_DIR}/tests/runtimes/take_turns.c)
  zcbuf_inject(take_turns)
  target_link_libraries(take_turns PRIVATE zcbuf_intercept)
  list(REMOVE_ITEM all_runtimes oclgrind)
  zcbuf_add_runtime_test(NAME video.results RUNTIMES oclgrind
    COMMAND env OPENCL_LAYERS=$<TARGET_FILE:take_turns> ${here}/results.sh ${video})
endif()
if(all_runtimes)
  zcbuf_add_runtime_test(NAME video.results RUNTIMES ${all_runtimes}
                         COMMAND ${here}/results.sh ${video})
endif()
if(main_runtimes)
  zcbuf_add_runtime_test(NAME video.check_can_fail RUNTIMES ${main_runtimes}
                         COMMAND ${here}/check_can_fail.sh $<TARGET_FILE:test-video-faulty>)
  zcbuf_add_runtime_test(NAME video.streams RUNTIMES ${main_runtimes}
                         COMMAND ${here}/streams.sh ${video})
endif()

if(TARGET example-vulkan)
  zcbuf_add_runtime_test(NAME example.vulkan RUNTIMES lavapipe standin-vulkan-discrete nvidia-vulkan
                         COMMAND example-vulkan)
endif()
if(TARGET example-opencl)
  zcbuf_add_runtime_test(NAME example.opencl RUNTIMES ${opencl_runtimes} COMMAND example-opencl)
endif()
if(TARGET example-cuda)
  zcbuf_add_runtime_test(NAME example.cuda RUNTIMES nvidia-cuda COMMAND example-cuda)
  add_test(NAME example.cuda_without_gpu
           COMMAND ${here}/without_gpu.sh $<TARGET_FILE:example-cuda>)
endif()
