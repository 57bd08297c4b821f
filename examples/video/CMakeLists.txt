# The parsers need neither a device nor a file, so tests and other programs link them alone.
add_library(zcbuf_video_y4m STATIC failure.c format.c option_values.c y4m.c)
target_include_directories(zcbuf_video_y4m PUBLIC ${PROJECT_SOURCE_DIR})

# All but the kernels, so that a test can link faulty ones.
add_library(zcbuf_video_program OBJECT filter.c main.c options.c pipeline.c reference.c report.c
            scene.c sink.c source.c)
target_link_libraries(zcbuf_video_program PUBLIC zcbuf_video_y4m zcbuf_support Threads::Threads m)
target_compile_definitions(zcbuf_video_program PRIVATE _FILE_OFFSET_BITS=64)

add_executable(zcbuf-video)
target_link_libraries(zcbuf-video PRIVATE zcbuf_video_program)
zcbuf_add_kernels(zcbuf-video video_kernels kernels.cl)
