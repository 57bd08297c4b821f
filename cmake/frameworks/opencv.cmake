# Defines opencv::core, opencv::imgproc and so on, for the modules that are found.
#
# They are looked for one by one, because Debian's OpenCVConfig.cmake comes only with all of OpenCV.
if(NOT ZCBUF_FRAMEWORKS OR NOT CMAKE_CXX_COMPILER)
  return()
endif()

find_path(ZCBUF_OPENCV_INCLUDE opencv2/core/ocl.hpp PATH_SUFFIXES opencv4)
find_path(ZCBUF_OPENCV_CONFIG_INCLUDE opencv2/cvconfig.h PATH_SUFFIXES opencv4)
if(NOT ZCBUF_OPENCV_INCLUDE OR NOT ZCBUF_OPENCV_CONFIG_INCLUDE)
  return()
endif()

foreach(module core imgproc video objdetect videoio)
  string(TOUPPER "ZCBUF_OPENCV_${module}" library)
  find_library(${library} opencv_${module})
  if(${library} AND ZCBUF_OPENCV_CORE)
    add_library(opencv::${module} UNKNOWN IMPORTED)
    set_target_properties(opencv::${module} PROPERTIES
      IMPORTED_LOCATION "${${library}}"
      INTERFACE_INCLUDE_DIRECTORIES "${ZCBUF_OPENCV_INCLUDE};${ZCBUF_OPENCV_CONFIG_INCLUDE}")
    if(NOT module STREQUAL "core")
      target_link_libraries(opencv::${module} INTERFACE opencv::core)
    endif()
  endif()
endforeach()
