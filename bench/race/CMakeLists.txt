find_path(ZCBUF_JANSSON_INCLUDE jansson.h)
find_library(ZCBUF_JANSSON_LIBRARY jansson)
if(NOT TARGET opencv::imgproc OR NOT ZCBUF_JANSSON_INCLUDE OR NOT ZCBUF_JANSSON_LIBRARY)
  return()
endif()

# All but OpenCV, so that a test can link a rival that disagrees. It reports as `zcbuf bench` does.
set(cli ${PROJECT_SOURCE_DIR}/tools/cli)
add_library(zcbuf_race_program OBJECT cpu_way.c main.c sizes.c turns.c verdict.c
            ${cli}/bench_json.c ${cli}/bench_table.c ${cli}/command.c ${cli}/devices.c)
target_link_libraries(zcbuf_race_program PUBLIC zcbuf_bench zcbuf_support zcbuf_cli_output m)

add_executable(zcbuf-race opencv.cpp)
target_link_libraries(zcbuf-race PRIVATE zcbuf_race_program opencv::imgproc)
