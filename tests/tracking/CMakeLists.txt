if(NOT ZCBUF_FRAMEWORKS OR NOT ZCBUF_EXAMPLES OR NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()
if(NOT TARGET zcbuf-tracking)
  zcbuf_add_missing_test(tracking
    "it needs libclblast-dev, libopencv-imgproc-dev, libopencv-objdetect-dev and libopencv-video-dev")
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(tracking $<TARGET_FILE:zcbuf-tracking>)

add_executable(test-tracking-agreement agreement_test.c
               ${PROJECT_SOURCE_DIR}/examples/tracking/agreement.c)
target_link_libraries(test-tracking-agreement PRIVATE zcbuf_video_y4m cmocka::cmocka m)
add_test(NAME tracking.agreement COMMAND test-tracking-agreement)
add_test(NAME tracking.usage COMMAND ${here}/usage.sh ${tracking})

# rusticl builds these kernels in seconds, where PoCL 3.1 takes minutes.
zcbuf_add_runtime_test(NAME tracking.results RUNTIMES rusticl nvidia-opencl
                       COMMAND ${here}/results.sh ${tracking})
zcbuf_add_runtime_test(NAME tracking.faults RUNTIMES rusticl COMMAND ${here}/faults.sh ${tracking})
