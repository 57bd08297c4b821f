if(NOT TARGET zcbuf_command)
  return()
endif()

add_library(cli_invoke STATIC invoke.c)
target_link_libraries(cli_invoke PUBLIC cmocka::cmocka zcbuf_cli_output)
add_dependencies(cli_invoke zcbuf_command)

foreach(name text usage bench)
  add_executable(test_cli_${name} test_${name}.c)
  target_link_libraries(test_cli_${name} PRIVATE cli_invoke)
endforeach()
add_test(NAME cli-text COMMAND test_cli_text)
add_test(NAME cli-usage COMMAND test_cli_usage)
zcbuf_add_runtime_test(NAME cli-bench COMMAND test_cli_bench
  RUNTIMES pocl clover nvidia-cuda nvidia-opencl
           standin-cuda-discrete standin-cuda-tx2 standin-opencl-discrete standin-opencl-mali-r14)
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_GLSLANG)
  zcbuf_add_runtime_test(NAME cli-bench COMMAND test_cli_bench
    RUNTIMES lavapipe nvidia-vulkan standin-vulkan-discrete standin-vulkan-noncoherent)
endif()

find_library(ZCBUF_OPENCL_LOADER libOpenCL.so.1)
if(NOT ZCBUF_OPENCL_INCLUDE OR NOT ZCBUF_OPENCL_LOADER)
  add_test(NAME cli-faults COMMAND sh -c "echo 'skipped: no OpenCL loader or headers'; exit 77")
  set_tests_properties(cli-faults PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# A look-up that this library cannot answer goes on to the loader, which it therefore depends on.
add_library(cli_faulty_opencl MODULE faulty_opencl.c)
target_include_directories(cli_faulty_opencl SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
target_link_options(cli_faulty_opencl PRIVATE LINKER:--no-as-needed)
target_link_libraries(cli_faulty_opencl PRIVATE ${ZCBUF_OPENCL_LOADER} ${CMAKE_DL_LIBS})
set_target_properties(cli_faulty_opencl PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(test_cli_faults test_faults.c)
target_compile_definitions(test_cli_faults PRIVATE FAULTY_OPENCL="$<TARGET_FILE:cli_faulty_opencl>")
target_link_libraries(test_cli_faults PRIVATE cli_invoke)
add_dependencies(test_cli_faults cli_faulty_opencl)
zcbuf_add_runtime_test(NAME cli-faults COMMAND test_cli_faults RUNTIMES pocl)
