add_executable(test-pages test_pages.c)
target_link_libraries(test-pages PRIVATE zcbuf_objects cmocka::cmocka)
add_test(NAME pages COMMAND test-pages)

# AddressSanitizer stands in for the same calls, and must come first.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=")
  return()
endif()

add_library(large_pages MODULE large_pages.c)
target_include_directories(large_pages PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(large_pages PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(large_pages PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Sets `launcher` to the words that start a program with pages of this many KiB.
function(with_pages kib)
  math(EXPR bytes "${kib} * 1024")
  set(preload LD_PRELOAD=$<TARGET_FILE:large_pages>)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    set(preload ${CMAKE_CROSSCOMPILING_EMULATOR} -E ${preload})
  endif()
  set(launcher env ZCBUF_TEST_PAGE_SIZE=${bytes} ${ARGN} ${preload} PARENT_SCOPE)
endfunction()

foreach(kib 4 16 64)
  with_pages(${kib} ZCBUF_TEST_OLD_KERNEL=1)
  add_test(NAME pages.${kib}k.old-kernel COMMAND ${launcher} $<TARGET_FILE:test-pages>)
endforeach()
foreach(kib 16 64)
  with_pages(${kib})
  add_test(NAME pages.${kib}k COMMAND ${launcher} $<TARGET_FILE:test-pages>)
endforeach()

if(NOT TARGET test-conformance)
  return()
endif()

function(conformance_with_pages kib runtime)
  with_pages(${kib})
  zcbuf_add_runtime_test(NAME pages.${kib}k.conformance RUNTIMES ${runtime}
                         COMMAND ${launcher} $<TARGET_FILE:test-conformance> --limit 120 ${ARGN})
endfunction()

set(topics data/ wrapping/ files/ pool/ bad_input/ choice/ runtimes/ cuda/ opencl/)
if(ZCBUF_CUDA_INCLUDE)
  conformance_with_pages(16 standin-cuda-thor ${topics})
  conformance_with_pages(64 standin-cuda-orin)
  # The plain run fails under qemu-user, where the stand-in's MAP_POPULATE does nothing.
  if(CMAKE_CROSSCOMPILING)
    conformance_with_pages(4 standin-cuda-tx2)
  endif()
endif()
# Only OpenCL widens a range to the device's alignment, and only Arm import claims whole pages.
if(ZCBUF_OPENCL_INCLUDE AND NOT CMAKE_CROSSCOMPILING)
  conformance_with_pages(16 standin-opencl-mali-g610 wrapping/ files/ runtimes/)
  conformance_with_pages(64 standin-opencl-intel wrapping/ files/ runtimes/)
endif()
