if(NOT TARGET zcbuf_test_common)
  return()
endif()

add_executable(test-threads eight.c)
target_link_libraries(test-threads PRIVATE zcbuf_test_walk)
