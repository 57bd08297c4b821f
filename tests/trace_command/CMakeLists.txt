if(NOT TARGET trace_invoke)
  add_test(NAME trace-command COMMAND sh -c "echo 'skipped: zcbuf trace cannot run here'; exit 77")
  set_tests_properties(trace-command PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(trace_command_subject subject.c subject_frames.c)
target_link_libraries(trace_command_subject PRIVATE zcbuf_test_common)
if(ZCBUF_OPENCL_INCLUDE)
  target_sources(trace_command_subject PRIVATE subject_opencl.c)
endif()

# Two kinds of program that preloading has trouble with, where the compiler can make them.
include(CheckCSourceCompiles)
function(add_odd_program name source flag)
  set(CMAKE_REQUIRED_FLAGS "-fno-sanitize=all ${flag}")
  set(CMAKE_REQUIRED_QUIET ON)
  check_c_source_compiles("int main(void) { return 0; }" ZCBUF_LINKS_${name})
  if(ZCBUF_LINKS_${name})
    add_executable(trace_command_${name} ${source})
    target_link_libraries(trace_command_${name} PRIVATE ${ARGN})
    target_compile_options(trace_command_${name} PRIVATE -fno-sanitize=all)
    target_link_options(trace_command_${name} PRIVATE -fno-sanitize=all ${flag})
    add_dependencies(trace_command_subject trace_command_${name})
  endif()
endfunction()
add_odd_program(static empty_program.c -static)
add_odd_program(sanitized sanitized_program.c -fsanitize=address Threads::Threads ${CMAKE_DL_LIBS})

add_library(trace_command_scratch STATIC scratch.c)
target_link_libraries(trace_command_scratch PUBLIC trace_invoke util)

function(add_topic name)
  add_executable(test_trace_command_${name} test_${name}.c)
  target_link_libraries(test_trace_command_${name} PRIVATE trace_command_scratch)
  add_dependencies(test_trace_command_${name} trace_command_subject)
endfunction()

foreach(name arguments launch)
  add_topic(${name})
  add_test(NAME trace-command-${name} COMMAND test_trace_command_${name})
endforeach()
target_compile_definitions(test_trace_command_launch PRIVATE
  INSTALLED_LAYERS="${zcbuf_bin_to_layers}")

add_topic(library)
if(TARGET standin_cupti)
  add_dependencies(test_trace_command_library standin_cupti)
  zcbuf_add_runtime_test(NAME trace-command-library COMMAND test_trace_command_library
    RUNTIMES nvidia-cuda standin-cuda-orin standin-cuda-discrete)
endif()

if(NOT TARGET zcbuf_intercept)
  return()
endif()

zcbuf_add_runtime_test(NAME trace-command-library COMMAND test_trace_command_library
  RUNTIMES pocl nvidia-opencl standin-opencl-discrete standin-opencl-mali-r14)
zcbuf_add_runtime_test(NAME trace-command-overhead COMMAND zcbuf_trace_overhead --quick
  RUNTIMES pocl)

add_library(trace_command_layer MODULE layer.c)
target_include_directories(trace_command_layer SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
add_topic(endings)
add_dependencies(test_trace_command_endings trace_command_layer)
zcbuf_add_runtime_test(NAME trace-command-endings COMMAND test_trace_command_endings RUNTIMES pocl)

add_topic(prover)
zcbuf_add_runtime_test(NAME trace-command-prover COMMAND test_trace_command_prover
  RUNTIMES pocl nvidia-opencl standin-opencl-intel standin-opencl-crash standin-opencl-hang)
