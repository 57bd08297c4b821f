# Defines ffmpeg::avutil, ffmpeg::avcodec and ffmpeg::avformat, for those found of FFmpeg 5 or later.
find_path(ZCBUF_FFMPEG_INCLUDE libavcodec/avcodec.h PATH_SUFFIXES ffmpeg)
if(NOT ZCBUF_FFMPEG_INCLUDE OR CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB version_headers "${ZCBUF_FFMPEG_INCLUDE}/libavcodec/version*.h")
foreach(header IN LISTS version_headers)
  file(STRINGS "${header}" too_old REGEX "define LIBAVCODEC_VERSION_MAJOR +5[0-8]$")
  if(too_old)
    return()
  endif()
endforeach()

# Each needs the one before it.
set(needed Threads::Threads)
foreach(library avutil avcodec avformat)
  string(TOUPPER "ZCBUF_FFMPEG_${library}" location)
  find_library(${location} ${library})
  if(NOT ${location})
    return()
  endif()
  add_library(ffmpeg::${library} UNKNOWN IMPORTED)
  set_target_properties(ffmpeg::${library} PROPERTIES
    IMPORTED_LOCATION "${${location}}"
    INTERFACE_INCLUDE_DIRECTORIES "${ZCBUF_FFMPEG_INCLUDE}"
    INTERFACE_LINK_LIBRARIES ${needed})
  set(needed ffmpeg::${library})
endforeach()
