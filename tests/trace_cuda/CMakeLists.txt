if(NOT TARGET zcbuf_cupti_headers)
  return()
endif()

foreach(part forms pending)
  add_executable(test_trace_cuda_${part}
    test_${part}.c ${PROJECT_SOURCE_DIR}/tools/trace/cuda/${part}.c)
  target_include_directories(test_trace_cuda_${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test_trace_cuda_${part} PRIVATE
    zcbuf_cupti_headers cmocka::cmocka Threads::Threads)
  add_test(NAME trace-cuda-${part} COMMAND test_trace_cuda_${part})
endforeach()

if(NOT TARGET trace_invoke)
  return()
endif()

# With no run path, the runtime alone decides whether it gets the stand-in or a real driver.
add_executable(trace_cuda_driver driver_program.c)
target_compile_options(trace_cuda_driver PRIVATE -g -O0)
target_link_libraries(trace_cuda_driver PRIVATE standin_cuda Threads::Threads)
set_target_properties(trace_cuda_driver PROPERTIES SKIP_BUILD_RPATH ON)

add_library(trace_cuda_expectations STATIC expectations.c)
target_link_libraries(trace_cuda_expectations PUBLIC trace_invoke)
add_dependencies(trace_cuda_expectations zcbuf_tracer standin_cupti trace_cuda_driver)
foreach(name driver faults frameworks)
  add_executable(test_trace_cuda_${name} test_${name}.c)
  target_link_libraries(test_trace_cuda_${name} PRIVATE trace_cuda_expectations)
endforeach()

zcbuf_add_runtime_test(NAME trace-cuda-driver COMMAND test_trace_cuda_driver
  RUNTIMES standin-cuda-discrete nvidia-cuda)
zcbuf_add_runtime_test(NAME trace-cuda-faults COMMAND test_trace_cuda_faults
  RUNTIMES standin-cuda-discrete)
foreach(package torch cupy)
  zcbuf_add_runtime_test(NAME trace-cuda-${package} RUNTIMES nvidia-cuda
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python.sh $<TARGET_FILE:test_trace_cuda_frameworks>
            ${package})
endforeach()

if(NOT ZCBUF_NVCC OR NOT ZCBUF_CUDA_RUNTIME)
  return()
endif()

# The meaning of the null stream picks between two sets of the driver's functions.
foreach(streams legacy per-thread)
  add_custom_command(
    OUTPUT ${streams}.o
    COMMAND ${ZCBUF_NVCC} -c -g -Xcompiler -fPIC ${ZCBUF_NVCC_ARCH} -Wno-deprecated-gpu-targets
            --default-stream ${streams} ${CMAKE_CURRENT_SOURCE_DIR}/runtime_program.cu
            -o ${streams}.o
    DEPENDS runtime_program.cu expect.h
    VERBATIM)
  set(program trace_cuda_runtime_${streams})
  add_executable(${program} ${streams}.o)
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${program} PRIVATE
    ${ZCBUF_CUDA_RUNTIME} stdc++ rt Threads::Threads ${CMAKE_DL_LIBS})
  zcbuf_add_runtime_test(NAME trace-cuda-runtime-${streams} RUNTIMES nvidia-cuda
    COMMAND test_trace_cuda_frameworks runtime_program.cu $<TARGET_FILE:${program}>)
endforeach()
zcbuf_add_runtime_test(NAME trace-cuda-runtime-managed RUNTIMES nvidia-cuda
  COMMAND test_trace_cuda_frameworks runtime_program.cu $<TARGET_FILE:trace_cuda_runtime_legacy>
          managed)
