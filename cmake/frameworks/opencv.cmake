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
file(STRINGS "${ZCBUF_OPENCV_INCLUDE}/opencv2/core/version.hpp" opencv_version
     REGEX "^#define CV_VERSION_M(AJ|IN)OR")
string(REGEX REPLACE "[^0-9]*([0-9]+)[^0-9]+([0-9]+).*" "\\1.\\2" opencv_version "${opencv_version}")
if(opencv_version VERSION_LESS 4.5 OR opencv_version VERSION_GREATER_EQUAL 5)
  message(STATUS "zcbuf: OpenCV ${opencv_version} is left out; 4.5 or a later 4.x is needed")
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
