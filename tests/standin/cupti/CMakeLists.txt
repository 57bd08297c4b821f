if(NOT TARGET standin_cuda OR NOT TARGET zcbuf_cupti_headers)
  return()
endif()

# It lies beside the stand-in driver, so that it is found before a real one. With the soname of
# CUDA 12 too, it serves every model that is recent enough.
add_library(standin_cupti MODULE cupti.c)
set_target_properties(standin_cupti PROPERTIES
  OUTPUT_NAME cupti SUFFIX .so.13 SKIP_BUILD_RPATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standin/cuda)
target_include_directories(standin_cupti PRIVATE ../cuda)
target_link_libraries(standin_cupti PRIVATE standin_cuda zcbuf_cupti_headers Threads::Threads)
add_custom_command(TARGET standin_cupti POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcupti.so.13 libcupti.so.12
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/standin/cuda)
