set(sources libraries.c modules.c origin.c presence.c python.c ranges.c recorder.c store.c tables.c
            unwinder.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

# Whatever links this compiles the recorder with its own options.
add_library(zcbuf_trace_recorder INTERFACE)
target_sources(zcbuf_trace_recorder INTERFACE ${sources})
target_include_directories(zcbuf_trace_recorder INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(zcbuf_trace_recorder INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

target_link_libraries(zcbuf_tracer PRIVATE zcbuf_trace_recorder)
