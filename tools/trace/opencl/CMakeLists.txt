if(NOT TARGET zcbuf_intercept)
  return()
endif()

target_sources(zcbuf_tracer PRIVATE
  addresses.c buffers.c command.c copies.c devices.c extensions.c images.c install.c kernels.c
  maps.c memory.c pointers.c queues.c timing.c transfers.c waits.c
  ${PROJECT_SOURCE_DIR}/src/util/array.c ${PROJECT_SOURCE_DIR}/src/util/intervals.c)
target_include_directories(zcbuf_tracer PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(zcbuf_tracer PRIVATE zcbuf_intercept Threads::Threads)
