add_library(standin_opencl_rules OBJECT
  main.c rig.c dma_buf.c import.c ordering.c process.c programs.c protocol.c sharing.c)
target_include_directories(standin_opencl_rules PRIVATE ${ZCBUF_OPENCL_INCLUDE})
target_link_libraries(standin_opencl_rules PUBLIC
  cmocka::cmocka standin_kernel standin_opencl_control)

add_executable(test_standin_libmali)
target_link_libraries(test_standin_libmali PRIVATE standin_opencl_rules standin_libmali)
add_dependencies(test_standin_libmali standin_opencl)
zcbuf_add_runtime_test(NAME standin-rules RUNTIMES standin-opencl-mali-no-loader
  COMMAND test_standin_libmali)

find_library(ZCBUF_OPENCL_LOADER NAMES libOpenCL.so.1 OpenCL)
if(NOT ZCBUF_OPENCL_LOADER)
  message(STATUS "zcbuf: there is no OpenCL loader, so most stand-in rule tests are left out")
  return()
endif()
add_executable(test_standin_opencl)
target_link_libraries(test_standin_opencl PRIVATE standin_opencl_rules ${ZCBUF_OPENCL_LOADER})
add_dependencies(test_standin_opencl standin_opencl)
set(runtimes mali-r14 mali-unlisted mali-g610 intel vivante shadow discrete crash hang)
list(TRANSFORM runtimes PREPEND standin-opencl-)
zcbuf_add_runtime_test(NAME standin-rules RUNTIMES ${runtimes} COMMAND test_standin_opencl)
