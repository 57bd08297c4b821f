if(NOT ZCBUF_LEVEL_ZERO_INCLUDE)
  return()
endif()

add_library(standin_level_zero MODULE
  device.c empty_tables.c event.c image.c kernel.c list.c memory.c queue.c)
target_include_directories(standin_level_zero SYSTEM PRIVATE ${ZCBUF_LEVEL_ZERO_INCLUDE})
# The API fixes the parameters, and a driver this small needs few of them.
target_compile_options(standin_level_zero PRIVATE -Wno-unused-parameter)
target_link_libraries(standin_level_zero PRIVATE Threads::Threads)
set_target_properties(standin_level_zero PROPERTIES
  OUTPUT_NAME standin-level-zero C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standin/level_zero)
