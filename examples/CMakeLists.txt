if(NOT ZCBUF_EXAMPLES)
  return()
endif()

# The video program comes first, since others use its parts.
file(GLOB folders RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
list(PREPEND folders video)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

# The small examples link their API as a user's program would, so each needs its library.
find_library(ZCBUF_OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
if(ZCBUF_OPENCL_INCLUDE AND ZCBUF_OPENCL_LOADER)
  add_executable(example-opencl opencl.c)
  target_include_directories(example-opencl SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
  target_link_libraries(example-opencl PRIVATE zcbuf ${ZCBUF_OPENCL_LOADER})
endif()

find_library(ZCBUF_VULKAN_LOADER vulkan)
if(ZCBUF_VULKAN_INCLUDE AND ZCBUF_VULKAN_LOADER)
  add_executable(example-vulkan vulkan.c)
  target_include_directories(example-vulkan SYSTEM PRIVATE ${ZCBUF_VULKAN_INCLUDE})
  target_link_libraries(example-vulkan PRIVATE zcbuf ${ZCBUF_VULKAN_LOADER})
endif()

if(ZCBUF_CUDA_INCLUDE AND ZCBUF_NVCC AND NOT CMAKE_CROSSCOMPILING)
  find_library(ZCBUF_CUDA_RUNTIME cudart_static HINTS ${ZCBUF_CUDA_INCLUDE}/..
               PATH_SUFFIXES lib64 lib)
  if(ZCBUF_CUDA_RUNTIME)
    # enable_language(CUDA) would hand nvcc the project's C-only warning options.
    set(headers ${PROJECT_SOURCE_DIR}/include)
    add_custom_command(
      OUTPUT cuda.o
      COMMAND ${ZCBUF_NVCC} -c -O2 -Xcompiler -fPIC ${ZCBUF_NVCC_ARCH} -Wno-deprecated-gpu-targets
              -I${headers} ${CMAKE_CURRENT_SOURCE_DIR}/cuda.cu -o cuda.o
      DEPENDS cuda.cu ${headers}/zcbuf/zcbuf.h ${headers}/zcbuf/cuda.h
      VERBATIM)
    add_executable(example-cuda cuda.o)
    set_target_properties(example-cuda PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(example-cuda PRIVATE zcbuf ${ZCBUF_CUDA_RUNTIME} stdc++ rt
                          Threads::Threads ${CMAKE_DL_LIBS})
  endif()
endif()
