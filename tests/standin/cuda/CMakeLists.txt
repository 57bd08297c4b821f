if(NOT ZCBUF_CUDA_INCLUDE)
  return()
endif()

# Compiles a kernel file into a target as C.
function(standin_cuda_add_kernels target source)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  set(describe ${CMAKE_CURRENT_SOURCE_DIR}/kernels/describe.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER} -DSOURCE=${source} -DOUTPUT=${output}
            -P ${describe}
    DEPENDS ${source} ${describe}
    VERBATIM)
  # Kernels narrow integers and read bytes as words, as their own languages allow.
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS
    "-O2;-fno-strict-aliasing;-Wno-conversion;-Wno-sign-conversion;-Wno-unknown-pragmas")
  target_sources(${target} PRIVATE ${output})
endfunction()

add_library(standin_cuda_objects OBJECT
  allocate.c call.c capture.c context.c copy.c device.c error.c event.c external.c graph.c
  host_function.c launch.c managed.c model.c module.c object.c pointer.c queue.c region.c register.c
  stream.c tool.c violation.c witness.c kernels/fiber.c kernels/grid.c)
set_target_properties(standin_cuda_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(standin_cuda_objects PRIVATE kernels)
target_include_directories(standin_cuda_objects SYSTEM PRIVATE ${ZCBUF_CUDA_INCLUDE})
if(TARGET zcbuf_cupti_headers)
  target_link_libraries(standin_cuda_objects PRIVATE zcbuf_cupti_headers)
  target_compile_definitions(standin_cuda_objects PRIVATE HAVE_CUPTI)
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.cl
     ${PROJECT_SOURCE_DIR}/tests/common/*.cl ${PROJECT_SOURCE_DIR}/bench/*.cl
     ${PROJECT_SOURCE_DIR}/examples/video/*.cl)
foreach(file IN LISTS kernel_files)
  standin_cuda_add_kernels(standin_cuda_objects ${file})
endforeach()

# Streams' threads outlive dlclose, and leaks are reported at exit, so the library stays loaded.
function(standin_cuda_add_driver target folder)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} SHARED $<TARGET_OBJECTS:standin_cuda_objects> ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_include_directories(${target} SYSTEM PUBLIC ${ZCBUF_CUDA_INCLUDE})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
endfunction()

standin_cuda_add_driver(standin_cuda standin/cuda newer_calls.c)
standin_cuda_add_driver(standin_cuda_10_2 standin/cuda/10.2)

add_executable(test_standin_cuda
  tests/main.c tests/fixture.c tests/test_memory.c tests/test_order.c tests/test_process.c)
target_include_directories(test_standin_cuda PRIVATE .)
target_link_libraries(test_standin_cuda PRIVATE
  standin_cuda_10_2 cmocka::cmocka Threads::Threads ${CMAKE_DL_LIBS})
# With no run path, select.sh alone decides which library is loaded.
set_target_properties(test_standin_cuda PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(test_standin_cuda standin_cuda)
zcbuf_add_runtime_test(NAME standin-rules TIMEOUT 120 COMMAND test_standin_cuda
  RUNTIMES standin-cuda-discrete standin-cuda-tx2 standin-cuda-orin standin-cuda-thor)
