if(NOT TARGET zcbuf_arm_import OR NOT TARGET zcbuf_command)
  return()
endif()

add_executable(arm-import-suite data.c dma_bufs.c fixture.c interface.c)
target_include_directories(arm-import-suite PRIVATE ${PROJECT_SOURCE_DIR} ${ZCBUF_OPENCL_INCLUDE})
target_link_libraries(arm-import-suite PRIVATE
  standin_kernel cmocka::cmocka Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(arm-import-suite PROPERTIES BUILD_RPATH "$ORIGIN")

find_library(ZCBUF_OPENCL_LOADER NAMES libOpenCL.so.1)
if(NOT ZCBUF_OPENCL_LOADER OR CMAKE_CROSSCOMPILING)
  return()
endif()

function(add_frames name)
  add_executable(${name} frames.c)
  target_include_directories(${name} PRIVATE ${ZCBUF_OPENCL_INCLUDE})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
add_frames(arm-import-frames ${ZCBUF_OPENCL_LOADER} zcbuf_arm_import)
add_frames(arm-import-frames-mali standin_libmali)

function(add_run_test runtimes)
  zcbuf_add_runtime_test(NAME arm_import RUNTIMES ${runtimes} TIMEOUT 120
                         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${ARGN})
endfunction()
add_run_test(pocl shared shared)
add_run_test(standin-opencl-intel shared mirrored)
add_run_test(standin-opencl-mali-unlisted native mirrored)
add_run_test(standin-opencl-mali-no-loader native untried arm-import-frames-mali)
zcbuf_add_runtime_test(NAME arm_import.must_copy RUNTIMES pocl TIMEOUT 120
  COMMAND env ZCBUF_POLICY=must-copy ${CMAKE_CURRENT_SOURCE_DIR}/check.sh mirrored mirrored)
zcbuf_add_runtime_test(NAME arm_import.third_platform RUNTIMES standin-opencl-mali-g610 TIMEOUT 120
  COMMAND env ZCBUF_STANDIN_OPENCL_PLATFORMS=3
          $<TARGET_FILE:zcbuf_command> run -- $<TARGET_FILE:arm-import-suite> native)
add_run_test("standin-opencl-mali-r14;standin-opencl-shadow;standin-opencl-discrete" mirrored untried)
add_run_test(nvidia-opencl mirrored mirrored)

# One program for each server: PoCL's takes seconds to accept the next client.
set(run $<TARGET_FILE:zcbuf_command> run --allow-copy --)
zcbuf_add_runtime_test(NAME arm_import.frames RUNTIMES pocl-remote TIMEOUT 120
                       COMMAND ${run} $<TARGET_FILE:arm-import-frames>)
zcbuf_add_runtime_test(NAME arm_import.suite RUNTIMES pocl-remote TIMEOUT 120
                       COMMAND ${run} $<TARGET_FILE:arm-import-suite> mirrored)

zcbuf_add_runtime_test(NAME arm_import.traced RUNTIMES standin-opencl-discrete TIMEOUT 120
                       COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/traced.sh)
