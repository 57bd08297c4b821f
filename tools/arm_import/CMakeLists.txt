if(NOT TARGET zcbuf_intercept)
  return()
endif()

# Not a module: a program can link it where no driver exports clImportMemoryARM.
add_library(zcbuf_arm_import SHARED bans.c copier.c dma_buf.c enclose.c events.c extensions.c
  import.c kernels.c mirror.c native.c process.c request.c sharing.c supply.c table.c upkeep.c
  views.c)
set_target_properties(zcbuf_arm_import PROPERTIES
  OUTPUT_NAME zcbuf-arm-import LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
zcbuf_inject(zcbuf_arm_import)

# It has its own copy of the library, since the program may import from inside a call to libzcbuf.
set(library zcbuf_objects)
if(CMAKE_C_FLAGS MATCHES "sanitize=[a-z,]*address")
  set(library zcbuf_injected_objects)
  add_library(${library} OBJECT $<TARGET_PROPERTY:zcbuf_objects,SOURCES>)
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${library} PROPERTY ${property} $<TARGET_PROPERTY:zcbuf_objects,${property}>)
  endforeach()
  zcbuf_inject(${library})
endif()
target_include_directories(zcbuf_arm_import PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(zcbuf_arm_import PRIVATE zcbuf_intercept ${library})
target_link_options(zcbuf_arm_import PRIVATE
  LINKER:--wrap=dlsym LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
