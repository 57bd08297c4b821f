# Leaves a package that can be imported in python/zcbuf of the build folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/zcbuf)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} zcbuf/*.py zcbuf/*.pyi
     zcbuf/py.typed)
add_custom_command(OUTPUT copied DEPENDS ${files} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy ${files} ${package}
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/copied)

add_library(zcbuf_python MODULE native/bracket.c native/device.c native/dlpack.c native/memory.c
            native/module.c copied)
target_link_libraries(zcbuf_python PRIVATE zcbuf_static Python::Module)
target_link_options(zcbuf_python PRIVATE LINKER:--exclude-libs,ALL)

# From 3.11 the limited API has the buffer protocol, and one binary serves every later version.
# Free-threaded builds, whose tag ends in "t", have no limited API.
if(Python_VERSION VERSION_GREATER_EQUAL 3.11 AND NOT Python_SOABI MATCHES "^cpython-[0-9]+t")
  target_compile_definitions(zcbuf_python PRIVATE Py_LIMITED_API=0x030B0000)
  set(suffix .abi3.so)
else()
  set(suffix .${Python_SOABI}.so)
endif()
set_target_properties(zcbuf_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX ${suffix}
                      LIBRARY_OUTPUT_DIRECTORY ${package} C_VISIBILITY_PRESET hidden)

if(SKBUILD)
  install(TARGETS zcbuf_python LIBRARY DESTINATION zcbuf COMPONENT python)
endif()
