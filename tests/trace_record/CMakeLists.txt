if(NOT TARGET zcbuf_trace_collect)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The recorder with an agent that needs no driver.
add_library(record_agent SHARED agent.c)
zcbuf_inject(record_agent)
set_target_properties(record_agent PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(record_agent PRIVATE zcbuf_trace_recorder)

add_executable(test-trace-record-ranges test_ranges.c)
target_link_libraries(test-trace-record-ranges PRIVATE record_agent cmocka::cmocka)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_test(NAME trace-record-ranges COMMAND test-trace-record-ranges)

# A call in tail position would leave no frame to find.
add_compile_options(-g -fno-optimize-sibling-calls)

# record_library(<name> <file name>): relay.c under a name that gives it a part to play.
function(record_library name file)
  add_library(record_${name} MODULE relay.c)
  set_target_properties(record_${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
  target_compile_definitions(record_${name} PRIVATE RELAY=${name}_relay)
  target_compile_options(record_${name} PRIVATE -fno-sanitize=address)
  target_link_options(record_${name} PRIVATE -fno-sanitize=address LINKER:--build-id)
  target_link_libraries(record_${name} PRIVATE record_agent)
  add_dependencies(record_subject record_${name})
endfunction()

add_executable(record_subject subject.c subject_counts.c subject_places.c nameless.c)
set_source_files_properties(nameless.c PROPERTIES COMPILE_OPTIONS -g0)
target_link_libraries(record_subject PRIVATE record_agent Threads::Threads ${CMAKE_DL_LIBS})
add_custom_command(TARGET record_subject POST_BUILD
  COMMAND ${CMAKE_STRIP} -o $<TARGET_FILE:record_subject>_stripped $<TARGET_FILE:record_subject>)

record_library(first first.so)
record_library(second second.so)
record_library(framework libopencv_core.so.406)
record_library(opencl libpocl.so.2)
record_library(cuda libcuda.so.1)
record_library(vulkan libvulkan.so.1)

add_library(record_false_python MODULE false_python.c)
zcbuf_inject(record_false_python)
set_target_properties(record_false_python PROPERTIES C_VISIBILITY_PRESET default)
add_dependencies(record_subject record_false_python)

add_library(record_fixture STATIC fixture.c)
target_compile_definitions(record_fixture PUBLIC BUILT="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(record_fixture PUBLIC zcbuf_trace_collect cmocka::cmocka)
add_dependencies(record_fixture record_subject)

foreach(topic counts gaps limits places python)
  add_executable(test-trace-record-${topic} test_${topic}.c)
  target_link_libraries(test-trace-record-${topic} PRIVATE record_fixture)
  add_test(NAME trace-record-${topic} COMMAND test-trace-record-${topic})
  set_tests_properties(trace-record-${topic} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
    ENVIRONMENT LSAN_OPTIONS=intercept_tls_get_addr=0) # as the command sets it
endforeach()
target_compile_definitions(test-trace-record-python
  PRIVATE SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/script.py")
