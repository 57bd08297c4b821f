# Defines clblast::clblast, if CLBlast and the OpenCL headers that it includes are found.
if(NOT ZCBUF_FRAMEWORKS OR NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()

find_path(ZCBUF_CLBLAST_INCLUDE clblast_c.h)
find_library(ZCBUF_CLBLAST_LIBRARY clblast)
if(ZCBUF_CLBLAST_INCLUDE AND ZCBUF_CLBLAST_LIBRARY)
  add_library(clblast::clblast UNKNOWN IMPORTED)
  set_target_properties(clblast::clblast PROPERTIES
    IMPORTED_LOCATION "${ZCBUF_CLBLAST_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ZCBUF_CLBLAST_INCLUDE};${ZCBUF_OPENCL_INCLUDE}"
    INTERFACE_COMPILE_DEFINITIONS CL_TARGET_OPENCL_VERSION=120)
endif()
