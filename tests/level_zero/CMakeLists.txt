if(NOT ZCBUF_LEVEL_ZERO_INCLUDE)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(level_zero_write_probe write_probe.c)
target_include_directories(level_zero_write_probe PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test(NAME level-zero.spirv COMMAND ${here}/valid_spirv.sh ${CMAKE_CROSSCOMPILING_EMULATOR}
                                       $<TARGET_FILE:level_zero_write_probe>)
set_tests_properties(level-zero.spirv PROPERTIES SKIP_RETURN_CODE 77)

if(CMAKE_CROSSCOMPILING OR NOT TARGET zcbuf_command OR NOT TARGET zcbuf-video)
  return()
endif()
zcbuf_add_runtime_test(NAME level-zero.no_kernels RUNTIMES standin-level-zero-integrated
  COMMAND ${here}/no_kernels.sh $<TARGET_FILE:zcbuf_command> $<TARGET_FILE:zcbuf-video>)
if(ZCBUF_OPENCL_INCLUDE)
  zcbuf_add_runtime_test(NAME level-zero.beside_opencl RUNTIMES standin-opencl-intel
    COMMAND ${here}/beside_opencl.sh $<TARGET_FILE:zcbuf_command>
            ${PROJECT_SOURCE_DIR}/tests/runtimes/with-runtime.sh)
endif()
