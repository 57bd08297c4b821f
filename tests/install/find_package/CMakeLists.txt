# A user's project, with zcbuf installed. The test adds frame.c.
cmake_minimum_required(VERSION 3.16)
project(user C)

find_package(zcbuf 1.0 QUIET)
if(zcbuf_FOUND)
  message(FATAL_ERROR "Version ${zcbuf_VERSION} was taken for 1.0")
endif()
find_package(zcbuf 0.1 REQUIRED)

add_executable(frame frame.c)
target_link_libraries(frame PRIVATE zcbuf::zcbuf -l:libOpenCL.so.1)

add_executable(frame-static frame.c)
target_link_libraries(frame-static PRIVATE zcbuf::static -l:libOpenCL.so.1)
