# Finds DPC++. It is not the project's C++ compiler, so it is run by custom commands.
# Sets ZCBUF_HAS_SYCL, and defines zcbuf_add_sycl_program.
if(NOT ZCBUF_FRAMEWORKS OR CMAKE_CROSSCOMPILING OR NOT (ZCBUF_EXAMPLES OR ZCBUF_TESTS))
  return()
endif()

# What tests/sycl/install.sh has installed comes before what is on PATH.
execute_process(
  COMMAND bash -c [[source "$0" && [ -e "$dpcpp_stamp" ] && printf %s "$dpcpp_prefix/bin"]]
          "${PROJECT_SOURCE_DIR}/tests/runtimes/folders.sh"
  OUTPUT_VARIABLE sycl_installed ERROR_QUIET)
find_program(ZCBUF_SYCL_COMPILER icpx HINTS "${sycl_installed}")
find_library(ZCBUF_OPENCL_LOADER OpenCL)
if(NOT EXISTS "${ZCBUF_SYCL_COMPILER}" OR NOT ZCBUF_OPENCL_INCLUDE OR NOT ZCBUF_OPENCL_LOADER)
  return()
endif()
set(ZCBUF_HAS_SYCL TRUE)

get_filename_component(ZCBUF_SYCL_ROOT "${ZCBUF_SYCL_COMPILER}/../.." ABSOLUTE)
set(ZCBUF_SYCL_FLAGS -std=c++17 -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla
                     "-I${PROJECT_SOURCE_DIR}/include")
if(ZCBUF_WERROR)
  list(APPEND ZCBUF_SYCL_FLAGS -Werror)
endif()
# The package's settings name a GCC and a system root that are not installed with it.
if(ZCBUF_SYCL_COMPILER STREQUAL "${sycl_installed}/icpx")
  list(APPEND ZCBUF_SYCL_FLAGS --no-default-config)
endif()

# zcbuf_add_sycl_program(<name> <source> <compiler argument>...)
#
# Builds <name> at the top of the build folder, from one source file.
function(zcbuf_add_sycl_program name source)
  set(program "${PROJECT_BINARY_DIR}/${name}")
  file(GLOB headers "${PROJECT_SOURCE_DIR}/include/zcbuf/*")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${ZCBUF_SYCL_COMPILER}" -fsycl ${ZCBUF_SYCL_FLAGS}
            "${CMAKE_CURRENT_SOURCE_DIR}/${source}" ${ARGN} -o "${program}"
            $<TARGET_LINKER_FILE:zcbuf> "${ZCBUF_OPENCL_LOADER}" -ldl
            "-Wl,-rpath,$<TARGET_FILE_DIR:zcbuf>:${ZCBUF_SYCL_ROOT}/lib"
    DEPENDS ${source} ${headers}
    VERBATIM)
  add_custom_target(build-${name} ALL DEPENDS "${program}")
  # By name alone, so that a change inside the library compiles nothing again.
  add_dependencies(build-${name} zcbuf)
endfunction()
