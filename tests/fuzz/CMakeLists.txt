option(ZCBUF_LIBFUZZER "Link the fuzz targets with libFuzzer too; tests/fuzz/fuzz.sh sets this" OFF)
mark_as_advanced(ZCBUF_LIBFUZZER)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(fuzz_driver OBJECT driver.c)
add_library(fuzz_guided OBJECT guided.c)

# add_fuzz_test(<name> <rounds> SOURCES <file>... LIBRARIES <target>...)
function(add_fuzz_test name rounds)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
  add_library(fuzz_${name} OBJECT ${arg_SOURCES})
  target_include_directories(fuzz_${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PUBLIC ${arg_LIBRARIES})
  add_executable(fuzz-${name})
  target_link_libraries(fuzz-${name} PRIVATE fuzz_${name} fuzz_driver)
  add_test(NAME fuzz-${name} COMMAND fuzz-${name} --rounds ${rounds})
  if(ZCBUF_LIBFUZZER)
    add_executable(guided-${name})
    target_link_libraries(guided-${name} PRIVATE fuzz_${name} fuzz_guided -fsanitize=fuzzer)
  endif()
endfunction()

add_fuzz_test(profile 30000 SOURCES profile.c LIBRARIES zcbuf_static)
# From an archive, a target's own zcb_backends or symbols_open is linked in place of the real one.
add_fuzz_test(settings 100000 SOURCES settings.c LIBRARIES zcbuf_static)

if(TARGET zcbuf_video_y4m)
  set(video ${PROJECT_SOURCE_DIR}/examples/video)
  add_fuzz_test(video 20000 SOURCES video.c ${video}/source.c ${video}/scene.c
                LIBRARIES zcbuf_video_y4m m)
endif()
if(TARGET zcbuf_trace_collect AND TARGET zcbuf_trace_report)
  add_fuzz_test(trace 500 SOURCES trace.c trace_seeds.c trace_symbols.c
                LIBRARIES zcbuf_trace_collect zcbuf_trace_report)
endif()
