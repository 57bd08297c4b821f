# Defines zcbuf_arrayfire_opencl and zcbuf_arrayfire_cuda, for each back end that is found.
# Set CMAKE_PREFIX_PATH or AF_PATH for an ArrayFire that is not in /opt/arrayfire.
if(NOT ZCBUF_FRAMEWORKS OR NOT CMAKE_CXX_COMPILER OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_path(ZCBUF_ARRAYFIRE_INCLUDE af/memory.h
          HINTS ENV AF_PATH PATHS /opt/arrayfire PATH_SUFFIXES include)
if(NOT ZCBUF_ARRAYFIRE_INCLUDE)
  return()
endif()

foreach(api opencl cuda)
  string(TOUPPER ${api} upper)
  find_library(ZCBUF_ARRAYFIRE_${upper} af${api}
               HINTS "${ZCBUF_ARRAYFIRE_INCLUDE}/.." PATH_SUFFIXES lib64 lib)
  if(ZCBUF_ARRAYFIRE_${upper} AND ZCBUF_${upper}_INCLUDE)
    add_library(zcbuf_arrayfire_${api} INTERFACE)
    target_include_directories(zcbuf_arrayfire_${api} SYSTEM INTERFACE "${ZCBUF_ARRAYFIRE_INCLUDE}")
    target_link_libraries(zcbuf_arrayfire_${api} INTERFACE zcbuf "${ZCBUF_ARRAYFIRE_${upper}}")
    # For the example and the tests: the name of the call that sets zcb::ArrayFire up.
    target_compile_definitions(zcbuf_arrayfire_${api} INTERFACE ARRAYFIRE_API=${api})
  endif()
endforeach()
