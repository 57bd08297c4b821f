if(NOT ZCBUF_OPENCL_INCLUDE OR NOT EXISTS "${ZCBUF_OPENCL_INCLUDE}/CL/cl_layer.h")
  message(STATUS "zcbuf: CL/cl_layer.h was not found, so nothing intercepts OpenCL")
  return()
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "zcbuf: OpenCL is intercepted on x86-64 and aarch64 only")
  return()
endif()

add_library(zcbuf_intercept OBJECT
  chain.c dlsym.c drivers.c entries.c layer.c objects.c rebind.c routes.c)
zcbuf_inject(zcbuf_intercept)
target_include_directories(zcbuf_intercept SYSTEM PUBLIC ${ZCBUF_OPENCL_INCLUDE})
target_link_libraries(zcbuf_intercept PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
