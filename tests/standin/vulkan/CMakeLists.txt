# The stand-in takes every Vulkan handle for a pointer, which only 64-bit systems allow.
if(NOT ZCBUF_VULKAN_INCLUDE OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()
set(folder ${PROJECT_BINARY_DIR}/standin/vulkan)

set(sources buffer device entry hardware import memory models object queue report scheduler signal)
list(TRANSFORM sources REPLACE "(.+)" "driver/\\1.c")
add_library(standin_vulkan MODULE ${sources})
target_include_directories(standin_vulkan SYSTEM PRIVATE ${ZCBUF_VULKAN_INCLUDE})
target_link_libraries(standin_vulkan PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The loader unloads a driver with its last instance, but counts and violations are the process's.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/driver/icd.map)
target_link_options(standin_vulkan PRIVATE LINKER:-z,nodelete LINKER:--version-script=${script})
set_target_properties(standin_vulkan PROPERTIES
  OUTPUT_NAME standin-vulkan LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${script})
configure_file(driver/icd.json ${folder}/icd.json COPYONLY)

if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_executable(test_standin_vulkan
  rules/import.c rules/main.c rules/memory.c rules/order.c rules/rig.c)
target_include_directories(test_standin_vulkan SYSTEM PRIVATE ${ZCBUF_VULKAN_INCLUDE})
target_link_libraries(test_standin_vulkan PRIVATE standin_kernel cmocka::cmocka ${CMAKE_DL_LIBS})
add_dependencies(test_standin_vulkan standin_vulkan)

# These break rules on purpose, so the validation layer stays out.
set(unvalidated env -u VK_INSTANCE_LAYERS $<TARGET_FILE:test_standin_vulkan>)
zcbuf_add_runtime_test(NAME standin-rules TIMEOUT 120 COMMAND ${unvalidated}
  RUNTIMES standin-vulkan-noncoherent standin-vulkan-discrete standin-vulkan-plain)
zcbuf_add_runtime_test(NAME standin-leak TIMEOUT 120 RUNTIMES standin-vulkan-plain
  COMMAND ${PROJECT_SOURCE_DIR}/tests/runtimes/expect.sh "1 memory object(s) leaked"
          ${unvalidated} leak)
