cmake_minimum_required(VERSION 3.16)
project(zcbuf VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

option(ZCBUF_COMMAND "Build the zcbuf command" ON)
option(ZCBUF_EXAMPLES "Build the examples" ON)
option(ZCBUF_TESTS "Build the tests" ON)
option(ZCBUF_WERROR "Treat warnings as errors" OFF)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla $<$<BOOL:${ZCBUF_WERROR}>:-Werror>)

find_package(Threads REQUIRED)
find_path(ZCBUF_OPENCL_INCLUDE CL/cl.h)
find_path(ZCBUF_CUDA_INCLUDE cuda.h PATHS /usr/local/cuda/include)

enable_testing()
add_subdirectory(src)
foreach(part support examples bench tools tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt AND NOT part IN_LIST ZCBUF_SKIP)
    add_subdirectory(${part})
  endif()
endforeach()
