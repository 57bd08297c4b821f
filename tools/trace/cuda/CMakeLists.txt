if(ZCBUF_CUDA_INCLUDE)
  find_path(ZCBUF_CUPTI_INCLUDE cupti.h
            HINTS ${ZCBUF_CUDA_INCLUDE} ${ZCBUF_CUDA_INCLUDE}/../extras/CUPTI/include)
endif()
set(recent "")
if(ZCBUF_CUDA_INCLUDE AND ZCBUF_CUPTI_INCLUDE)
  file(STRINGS ${ZCBUF_CUPTI_INCLUDE}/cupti_result.h recent REGEX MULTIPLE_SUBSCRIBERS)
endif()
if(NOT recent)
  message(STATUS "zcbuf: no recent cupti.h was found, so the tracer will not count CUDA's copies")
  target_sources(zcbuf_tracer PRIVATE absent.c)
  return()
endif()

add_library(zcbuf_cupti_headers INTERFACE)
target_include_directories(zcbuf_cupti_headers SYSTEM INTERFACE
  ${ZCBUF_CUDA_INCLUDE} ${ZCBUF_CUPTI_INCLUDE})

target_sources(zcbuf_tracer PRIVATE
  activity.c calls.c driver.c find_cupti.c forms.c injection.c managed.c pending.c)
target_link_libraries(zcbuf_tracer PRIVATE zcbuf_cupti_headers)
