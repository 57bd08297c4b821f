if(NOT ZCBUF_FRAMEWORKS OR NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()
if(NOT TARGET opencv::imgproc)
  zcbuf_add_missing_test(opencv "OpenCV was not found (package libopencv-videoio-dev)")
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

# One unit, since OpenCV's headers cost more to compile than the cases do.
add_executable(test-opencv opencv_test.cpp)
target_compile_options(test-opencv PRIVATE -O0 -g0)
target_compile_definitions(test-opencv PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(test-opencv SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
target_link_libraries(test-opencv PRIVATE zcbuf opencv::imgproc cmocka::cmocka Threads::Threads)
if(TARGET opencv::videoio)
  target_compile_definitions(test-opencv PRIVATE WITH_VIDEOIO)
  target_link_libraries(test-opencv PRIVATE opencv::videoio)
else()
  zcbuf_add_missing_test(opencv.capture "OpenCV has no videoio (package libopencv-videoio-dev)")
endif()

set(test $<TARGET_FILE:test-opencv>)
zcbuf_add_runtime_test(NAME opencv.cases RUNTIMES pocl pocl-remote nvidia-opencl
                       COMMAND test-opencv)
zcbuf_add_runtime_test(NAME opencv.must_copy RUNTIMES pocl nvidia-opencl
                       COMMAND env ZCBUF_POLICY=must-copy ${test})
if(TARGET zcbuf_command)
  zcbuf_add_runtime_test(NAME opencv.no_copy RUNTIMES pocl
                         COMMAND ${here}/no_copy.sh $<TARGET_FILE:zcbuf_command> ${test})
endif()
if(TARGET example-opencv)
  zcbuf_add_runtime_test(NAME example.opencv RUNTIMES pocl
                         COMMAND ${here}/example.sh $<TARGET_FILE:example-opencv>)
endif()
