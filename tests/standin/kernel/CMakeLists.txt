add_library(standin_kernel SHARED dma_bufs.c nodes.c)
target_include_directories(standin_kernel PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(standin_kernel PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# It defines functions that fortified headers would, and a sanitizer calls them while it starts.
target_compile_options(standin_kernel PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(standin_kernel PRIVATE -fno-sanitize=all)
