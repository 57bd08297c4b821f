if(NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()
set(folder ${PROJECT_BINARY_DIR}/standin/opencl)

set(sources buffer cache callback command context device dispatch dma_buf entry event import kernel
    launch mapping models object pages platform pocl program query queue report scheduler settings
    storage svm transfer unsupported)
list(TRANSFORM sources REPLACE "(.+)" "driver/\\1.c")
add_library(standin_opencl_objects OBJECT ${sources})
set_target_properties(standin_opencl_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(standin_opencl_objects PRIVATE ${ZCBUF_OPENCL_INCLUDE})
# LeakSanitizer can crash on the small thread-local block of a library that was opened at run time.
target_compile_options(standin_opencl_objects PRIVATE -ftls-model=initial-exec)

# -Bsymbolic keeps the dispatch table from pointing at a loader's functions of the same names, and
# nodelete keeps the code there for the driver's threads.
function(add_opencl_standin target name directory exports)
  add_library(${target} SHARED $<TARGET_OBJECTS:standin_opencl_objects>)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/driver/${exports})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE
    LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${directory} LINK_DEPENDS ${script})
endfunction()
add_opencl_standin(standin_opencl standin-opencl ${folder} icd.map)
add_opencl_standin(standin_libmali mali ${folder}/no-loader libmali.map)

add_library(standin_opencl_stub_loader SHARED stub_loader.c)
target_include_directories(standin_opencl_stub_loader PRIVATE ${ZCBUF_OPENCL_INCLUDE})
set_target_properties(standin_opencl_stub_loader PROPERTIES
  OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder}/no-loader)
add_dependencies(standin_opencl standin_libmali standin_opencl_stub_loader)

# Link this to include standin_opencl.h.
add_library(standin_opencl_control INTERFACE)
target_include_directories(standin_opencl_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_subdirectory(rules)
