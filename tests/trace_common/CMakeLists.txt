# The target exists only where `zcbuf trace` does and a test can start it.
if(NOT TARGET cli_invoke OR NOT TARGET zcbuf_trace_collect OR NOT TARGET zcbuf_trace_report
   OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(trace_invoke STATIC trace_invoke.c)
target_link_libraries(trace_invoke PUBLIC cli_invoke)
