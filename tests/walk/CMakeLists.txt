if(NOT TARGET zcbuf_test_common)
  return()
endif()

add_library(zcbuf_test_walk STATIC
  accesses.c cap.c lives.c out_of_order.c plot.c rules.c shapes.c walk.c)
target_link_libraries(zcbuf_test_walk PUBLIC zcbuf_test_common)
