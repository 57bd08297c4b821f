# These build zcbuf again, or link it into programs of their own, with the machine's plain compiler.
if(NOT ZCBUF_INSTALL OR NOT ZCBUF_FRAMEWORKS OR CMAKE_CROSSCOMPILING
   OR CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

if(NOT TARGET zcbuf_command OR NOT TARGET zcbuf_arm_import)
  zcbuf_add_missing_test(install "the command or its OpenCL layers were left out of this build")
  return()
endif()

# pip's test enters the runtime itself, since its wheels are in the cache that a runtime hides.
foreach(name man pip)
  add_test(NAME install.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${name} PROPERTIES LABELS install SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

foreach(way prefix deb subproject)
  zcbuf_add_runtime_test(NAME install.${way} RUNTIMES pocl
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${way}_test.sh ${PROJECT_BINARY_DIR})
  set_property(TEST install.${way}.pocl APPEND PROPERTY LABELS install)
endforeach()
