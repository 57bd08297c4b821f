# All but the kernel, so that a test can link a faulty one.
add_library(zcbuf_camera_program OBJECT capture.c check.c main.c options.c stream.c)
target_link_libraries(zcbuf_camera_program PUBLIC zcbuf_video_y4m zcbuf_support)

add_executable(zcbuf-camera)
target_link_libraries(zcbuf-camera PRIVATE zcbuf_camera_program)
zcbuf_add_kernels(zcbuf-camera camera_kernels kernels.cl)
