add_library(zcbuf_trace_collect STATIC collect.c places.c reader.c run.c sites.c warnings.c)
target_include_directories(zcbuf_trace_collect
  PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

find_path(ZCBUF_LIBDW_INCLUDE elfutils/libdwfl.h)
find_library(ZCBUF_LIBDW_LIBRARY dw)
if(ZCBUF_LIBDW_INCLUDE AND ZCBUF_LIBDW_LIBRARY)
  target_sources(zcbuf_trace_collect PRIVATE symbols.c)
  target_include_directories(zcbuf_trace_collect SYSTEM PRIVATE ${ZCBUF_LIBDW_INCLUDE})
  target_link_libraries(zcbuf_trace_collect PRIVATE ${ZCBUF_LIBDW_LIBRARY} ${CMAKE_DL_LIBS})
else()
  message(STATUS "zcbuf: without libdw (libdw-dev), a trace has no function names or source lines")
  target_sources(zcbuf_trace_collect PRIVATE absent_symbols.c)
endif()
