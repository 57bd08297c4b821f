if(NOT TARGET trace_invoke)
  return()
endif()

find_library(ZCBUF_LEVEL_ZERO_LOADER ze_loader)
if(NOT TARGET zcbuf_trace_level_zero OR NOT ZCBUF_LEVEL_ZERO_LOADER)
  add_test(NAME trace-level-zero
    COMMAND sh -c "echo 'skipped: no Level Zero loader or headers (package libze-dev)'; exit 77")
  set_tests_properties(trace-level-zero PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# The tests look for source lines, whatever the build type.
add_compile_options(-g)
include_directories(SYSTEM ${ZCBUF_LEVEL_ZERO_INCLUDE})

add_library(level_zero_scenes OBJECT programs/gpu.c programs/scenes.c)
set_target_properties(level_zero_scenes PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(level_zero_scenes PUBLIC ${ZCBUF_LEVEL_ZERO_LOADER} Threads::Threads)

add_executable(level_zero_gray programs/gray.c programs/gpu.c)
target_link_libraries(level_zero_gray PRIVATE ${ZCBUF_LEVEL_ZERO_LOADER})
add_executable(level_zero_play programs/play.c)
target_link_libraries(level_zero_play PRIVATE level_zero_scenes)

foreach(plugin level_zero_plugin level_zero_sycl_plugin)
  add_library(${plugin} MODULE $<TARGET_OBJECTS:level_zero_scenes>)
  target_link_libraries(${plugin} PRIVATE ${ZCBUF_LEVEL_ZERO_LOADER} Threads::Threads)
endforeach()
target_sources(level_zero_sycl_plugin PRIVATE programs/sycl_buffer.c)

foreach(program plugin_host looked_up)
  add_executable(level_zero_${program} programs/${program}.c)
  target_link_libraries(level_zero_${program} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
# AddressSanitizer refuses RTLD_DEEPBIND.
target_compile_options(level_zero_looked_up PRIVATE -fno-sanitize=address)
target_link_options(level_zero_looked_up PRIVATE -fno-sanitize=address)

add_executable(test_trace_level_zero test_trace.c)
target_link_libraries(test_trace_level_zero PRIVATE trace_invoke)
add_dependencies(test_trace_level_zero zcbuf_tracer standin_level_zero level_zero_gray
  level_zero_play level_zero_plugin level_zero_sycl_plugin level_zero_plugin_host
  level_zero_looked_up)
zcbuf_add_runtime_test(NAME trace-level-zero COMMAND test_trace_level_zero
  RUNTIMES standin-level-zero-integrated standin-level-zero-discrete)
