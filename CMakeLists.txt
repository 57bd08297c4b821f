cmake_minimum_required(VERSION 3.16)
project(zcbuf VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "One buffer for the CPU and the GPU, by the fastest way the device has")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Inside another project, only the library is built, and the build's settings are that project's.
set(is_top_level OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(is_top_level ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
  endif()
endif()

option(ZCBUF_COMMAND "Build the zcbuf command" ${is_top_level})
option(ZCBUF_EXAMPLES "Build the examples" ${is_top_level})
option(ZCBUF_TESTS "Build the tests" ${is_top_level})
option(ZCBUF_INSTALL "Install the libraries, the headers and the command" ${is_top_level})
option(ZCBUF_FRAMEWORKS "Build the examples and tests of the large frameworks that are found" ON)
option(ZCBUF_WERROR "Treat warnings as errors" OFF)

set(has_programs OFF)
if(ZCBUF_COMMAND OR ZCBUF_EXAMPLES OR ZCBUF_TESTS)
  set(has_programs ON)
endif()

# Until they are installed, the programs look for their libraries beside themselves.
if(is_top_level OR has_programs)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

# The adapters are headers, so only their examples and tests need a C++ compiler.
if(ZCBUF_EXAMPLES OR ZCBUF_TESTS)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 17)
    set(CMAKE_CXX_STANDARD_REQUIRED ON)
    set(CMAKE_CXX_EXTENSIONS OFF)
  endif()
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    $<$<BOOL:${ZCBUF_WERROR}>:-Werror>)

find_package(Threads REQUIRED)
find_path(ZCBUF_OPENCL_INCLUDE CL/cl.h)
find_path(ZCBUF_CUDA_INCLUDE cuda.h PATHS /usr/local/cuda/include)
find_path(ZCBUF_VULKAN_INCLUDE vulkan/vulkan_core.h)
find_path(ZCBUF_LEVEL_ZERO_INCLUDE level_zero/ze_api.h)

if(ZCBUF_INSTALL OR ZCBUF_COMMAND)
  include(cmake/Layout.cmake)
endif()

if(is_top_level OR has_programs)
  file(GLOB frameworks CONFIGURE_DEPENDS cmake/frameworks/*.cmake)
  foreach(framework IN LISTS frameworks)
    include(${framework})
  endforeach()
endif()

add_subdirectory(src)
if(has_programs)
  add_subdirectory(support)
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tools)
endif()
if(ZCBUF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(ZCBUF_INSTALL)
  include(cmake/Install.cmake)
  if(is_top_level)
    include(cmake/Deb.cmake)
  endif()
endif()
