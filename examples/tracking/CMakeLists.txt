if(NOT TARGET opencv::imgproc OR NOT TARGET opencv::video OR NOT TARGET opencv::objdetect
   OR NOT TARGET clblast::clblast)
  return()
endif()

add_executable(zcbuf-tracking agreement.c arguments.c main.c report.c
               run.cpp stages.cpp tracks.cpp ways.cpp
               ../video/scene.c ../video/sink.c ../video/source.c)
target_link_libraries(zcbuf-tracking PRIVATE zcbuf zcbuf_video_y4m
                      opencv::imgproc opencv::objdetect opencv::video clblast::clblast m)
target_compile_definitions(zcbuf-tracking PRIVATE _FILE_OFFSET_BITS=64)
