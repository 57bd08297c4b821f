# What `cmake --install` installs. docs/install.md lists it.
include(CMakePackageConfigHelpers)

install(TARGETS zcbuf zcbuf_static EXPORT zcbuf INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/zcbuf TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN *.hpp)
install(FILES man/zcbuf.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)

# CMAKE_INSTALL_DOCDIR may carry the name of a parent project.
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/zcbuf)
if(is_top_level)
  set(manual_folder ${CMAKE_INSTALL_DOCDIR})
endif()
install(DIRECTORY docs/ DESTINATION ${manual_folder})
install(FILES LICENSE DESTINATION ${manual_folder} RENAME copyright)

if(TARGET zcbuf_command)
  set_property(TARGET zcbuf_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${zcbuf_bin_to_lib}")
  install(TARGETS zcbuf_command)
  install(FILES man/zcbuf.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  foreach(layer zcbuf_tracer zcbuf_arm_import)
    if(TARGET ${layer})
      install(TARGETS ${layer} LIBRARY DESTINATION ${zcbuf_layers_folder})
    endif()
  endforeach()
endif()

# find_package(zcbuf). The targets depend on no others, so their export is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zcbuf)
install(EXPORT zcbuf NAMESPACE zcbuf:: FILE zcbufConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(package/zcbufConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/zcbufConfigVersion.cmake DESTINATION ${package_folder})

# pkg-config
function(zcbuf_path_between variable from to)
  file(RELATIVE_PATH path "${from}" "${to}")
  string(REGEX REPLACE "/$" "" path "${path}")
  string(REPLACE " " "\\ " path "${path}")
  set(${variable} "${path}" PARENT_SCOPE)
endfunction()
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
zcbuf_path_between(pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${prefix}")
zcbuf_path_between(prefix_to_lib "${prefix}" "${CMAKE_INSTALL_FULL_LIBDIR}")
zcbuf_path_between(prefix_to_include "${prefix}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl_flags)
configure_file(cmake/zcbuf.pc.in package/zcbuf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/zcbuf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
