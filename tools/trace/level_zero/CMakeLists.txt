find_path(ZCBUF_LEVEL_ZERO_INCLUDE level_zero/layers/zel_tracing_register_cb.h)
if(ZCBUF_LEVEL_ZERO_INCLUDE)
  file(STRINGS ${ZCBUF_LEVEL_ZERO_INCLUDE}/level_zero/layers/zel_tracing_register_cb.h
       recent_enough REGEX "zelTracerMemFreeExtRegisterCallback")
endif()
if(NOT recent_enough)
  message(STATUS "zcbuf: recent Level Zero headers were not found, so it cannot be traced")
  return()
endif()

add_library(zcbuf_trace_level_zero OBJECT
  attach.c calls.c copies.c entries.c extensions.c handles.c images.c kernels.c lists.c memory.c
  queues.c sycl.c)
zcbuf_inject(zcbuf_trace_level_zero)
target_include_directories(zcbuf_trace_level_zero PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(zcbuf_trace_level_zero SYSTEM PRIVATE ${ZCBUF_LEVEL_ZERO_INCLUDE})
target_sources(zcbuf_tracer PRIVATE $<TARGET_OBJECTS:zcbuf_trace_level_zero>)
target_link_libraries(zcbuf_tracer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
