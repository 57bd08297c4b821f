if(NOT ZCBUF_LEVEL_ZERO_INCLUDE)
  return()
endif()
include_directories(SYSTEM ${ZCBUF_LEVEL_ZERO_INCLUDE})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standin/level_zero)

add_library(standin_level_zero MODULE
  call.c command.c device.c empty_tables.c engine.c event.c image.c import.c kernel.c list.c
  memory.c object.c queue.c)
# The API fixes the parameters, and a driver this small needs few of them.
target_compile_options(standin_level_zero PRIVATE -Wno-unused-parameter)
# Each work-item reads its place from a thread's variable, which would otherwise take a call.
target_compile_options(standin_level_zero PRIVATE -ftls-model=initial-exec)
target_link_libraries(standin_level_zero PRIVATE Threads::Threads)
# Leaks are the whole process's, so it stays when a loader is unloaded.
target_link_options(standin_level_zero PRIVATE LINKER:-z,nodelete)
set_target_properties(standin_level_zero PROPERTIES
  OUTPUT_NAME standin-level-zero C_VISIBILITY_PRESET hidden)

# Kernels are compiled as C in the way of the CUDA stand-in, which takes no CUDA header.
set(as_c ${PROJECT_SOURCE_DIR}/tests/standin/cuda/kernels)
target_include_directories(standin_level_zero PRIVATE ${PROJECT_SOURCE_DIR} ${as_c})
foreach(folder standin/level_zero common)
  set(source ${PROJECT_SOURCE_DIR}/tests/${folder}/kernels.cl)
  string(MAKE_C_IDENTIFIER ${folder} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}_kernels.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER} -DSOURCE=${source} -DOUTPUT=${output}
            -P ${as_c}/describe.cmake
    DEPENDS ${source} ${as_c}/describe.cmake
    VERBATIM)
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS
    "-O2;-fno-strict-aliasing;-Wno-conversion;-Wno-sign-conversion")
  target_sources(standin_level_zero PRIVATE ${output})
endforeach()

find_library(ZCBUF_LEVEL_ZERO_LOADER ze_loader)
if(NOT ZCBUF_LEVEL_ZERO_LOADER)
  return()
endif()
add_library(standin_level_zero_loader MODULE newer_loader.c)
target_link_libraries(standin_level_zero_loader PRIVATE ${ZCBUF_LEVEL_ZERO_LOADER} ${CMAKE_DL_LIBS})
set_target_properties(standin_level_zero_loader PROPERTIES OUTPUT_NAME newer-loader)
add_dependencies(standin_level_zero standin_level_zero_loader)

add_executable(test_standin_level_zero test_rules.c)
target_link_libraries(test_standin_level_zero PRIVATE ${ZCBUF_LEVEL_ZERO_LOADER} cmocka::cmocka)
add_dependencies(test_standin_level_zero standin_level_zero)
zcbuf_add_runtime_test(NAME standin-rules RUNTIMES standin-level-zero-discrete
  COMMAND test_standin_level_zero)
zcbuf_add_runtime_test(NAME standin-leak RUNTIMES standin-level-zero-discrete
  COMMAND ${PROJECT_SOURCE_DIR}/tests/runtimes/expect.sh "leaked: 1 of the kind context"
          $<TARGET_FILE:test_standin_level_zero> leak)
