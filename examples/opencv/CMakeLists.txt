if(TARGET opencv::imgproc AND TARGET opencv::videoio)
  add_executable(example-opencv main.cpp)
  target_link_libraries(example-opencv PRIVATE zcbuf opencv::imgproc opencv::videoio)
endif()
