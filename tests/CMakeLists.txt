find_path(ZCBUF_CMOCKA_INCLUDE cmocka.h)
find_library(ZCBUF_CMOCKA_LIBRARY cmocka)
if(NOT ZCBUF_CMOCKA_INCLUDE OR NOT ZCBUF_CMOCKA_LIBRARY)
  message(STATUS "zcbuf: cmocka was not found, so the tests are left out")
  return()
endif()
add_library(cmocka::cmocka UNKNOWN IMPORTED)
set_target_properties(cmocka::cmocka PROPERTIES
  IMPORTED_LOCATION "${ZCBUF_CMOCKA_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${ZCBUF_CMOCKA_INCLUDE}")

# zcbuf_add_runtime_test(NAME <name> RUNTIMES <runtime>... [TIMEOUT <seconds>] COMMAND <command>...)
#
# Adds the test <name>.<runtime> for each runtime, labelled with that runtime. The command may start
# with the name of an executable target. Exit status 77 is a skip.
function(zcbuf_add_runtime_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TIMEOUT" "RUNTIMES;COMMAND")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_NAME OR NOT arg_RUNTIMES OR NOT arg_COMMAND)
    message(FATAL_ERROR "zcbuf_add_runtime_test takes NAME, RUNTIMES, COMMAND and maybe TIMEOUT")
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:${program}>")
  endif()
  foreach(runtime IN LISTS arg_RUNTIMES)
    set(scripts "${PROJECT_SOURCE_DIR}/tests/runtimes")
    set(retry "")
    if(runtime STREQUAL "pocl-remote")
      set(retry "${scripts}/retry.sh")
    endif()
    add_test(NAME ${arg_NAME}.${runtime}
      COMMAND ${retry} "${scripts}/with-runtime.sh" --build "${PROJECT_BINARY_DIR}"
              ${runtime} ${program} ${arg_COMMAND})
    set_tests_properties(${arg_NAME}.${runtime} PROPERTIES
      LABELS ${runtime} SKIP_RETURN_CODE 77 TIMEOUT ${arg_TIMEOUT})
  endforeach()
endfunction()

# zcbuf_add_missing_test(<name> <why>)
#
# Stands for tests that could not be built, such as those of a framework that was not found. It is
# a skip, or a failure when ZCBUF_REQUIRE_RUNTIMES=1.
function(zcbuf_add_missing_test name why)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/runtimes/missing.sh" ${name} "${why}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# zcbuf_add_copy_test(<name> <target> <filter>)
#
# Adds <name>.copies.pocl, which traces a case of a program on tests/common/harness.h. It must copy
# nothing under must-share, and be caught copying under must-copy.
function(zcbuf_add_copy_test name target filter)
  if(TARGET zcbuf_command)
    zcbuf_add_runtime_test(NAME ${name}.copies RUNTIMES pocl
      COMMAND "${PROJECT_SOURCE_DIR}/tests/common/check_copies.sh" $<TARGET_FILE:zcbuf_command>
              $<TARGET_FILE:${target}> ${filter})
  endif()
endfunction()

# Folders whose targets the others use come first.
set(folders standin/kernel common standin/cuda standin/cupti standin/opencl cli trace_common)
file(GLOB entries RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
     "*/CMakeLists.txt" "standin/*/CMakeLists.txt")
list(TRANSFORM entries REPLACE "/CMakeLists.txt$" "")
list(APPEND folders ${entries})
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  if(folder IN_LIST entries)
    add_subdirectory(${folder})
  endif()
endforeach()
