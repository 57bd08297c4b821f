# The checks that other tests rely on must pass what is right and catch what is wrong.

# expect_report(TEXT <text> RUNTIMES <runtime>... COMMAND <target> <mistake> [<argument>...])
function(expect_report)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TEXT "RUNTIMES;COMMAND")
  list(POP_FRONT arg_COMMAND program mistake)
  foreach(runtime IN LISTS arg_RUNTIMES)
    add_test(NAME catches.${mistake}.${runtime}
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect.sh" "${arg_TEXT}"
              "${CMAKE_CURRENT_SOURCE_DIR}/with-runtime.sh" ${runtime}
              $<TARGET_FILE:${program}> ${mistake} ${arg_COMMAND})
    set_tests_properties(catches.${mistake}.${runtime} PROPERTIES
      LABELS ${runtime} SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endfunction()

string(REGEX MATCH "-fsanitize=[a-z,]*address" checks_leaks "${CMAKE_C_FLAGS}")
set(leaks "detected memory leaks")

if(ZCBUF_OPENCL_INCLUDE)
  add_executable(runtime_misbehave misbehave.c)
  target_include_directories(runtime_misbehave SYSTEM PRIVATE "${ZCBUF_OPENCL_INCLUDE}")
  target_link_libraries(runtime_misbehave PRIVATE ${CMAKE_DL_LIBS})

  set(runtimes pocl pocl-basic pocl-remote rusticl clover oclgrind)
  zcbuf_add_runtime_test(NAME runtime RUNTIMES ${runtimes} pocl-usm nvidia-opencl
                         COMMAND runtime_misbehave none other)

  zcbuf_add_runtime_test(NAME excuses-the-proof RUNTIMES oclgrind
                         COMMAND runtime_misbehave stay-mapped zcb_probe)
  expect_report(TEXT "Invalid write to mapped buffer" RUNTIMES oclgrind
                COMMAND runtime_misbehave stay-mapped other)
  expect_report(TEXT "Invalid write of size 4" RUNTIMES oclgrind
                COMMAND runtime_misbehave overrun zcb_probe)

  if(checks_leaks)
    expect_report(TEXT ${leaks} RUNTIMES ${runtimes} COMMAND runtime_misbehave leak-malloc other)
    expect_report(TEXT ${leaks} RUNTIMES ${runtimes} COMMAND runtime_misbehave leak-mem other)
    # rusticl keeps a pointer to a lost event.
    list(REMOVE_ITEM runtimes rusticl)
    expect_report(TEXT ${leaks} RUNTIMES ${runtimes} COMMAND runtime_misbehave leak-event other)
  endif()
endif()

if(ZCBUF_VULKAN_INCLUDE)
  set(program runtime_misbehave_vulkan)
  add_executable(${program} misbehave_vulkan.c)
  target_include_directories(${program} SYSTEM PRIVATE "${ZCBUF_VULKAN_INCLUDE}")
  target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})

  zcbuf_add_runtime_test(NAME runtime RUNTIMES lavapipe nvidia-vulkan COMMAND ${program} none)
  expect_report(TEXT "VUID-vkCmdFillBuffer-size" RUNTIMES lavapipe COMMAND ${program} overrun)
  expect_report(TEXT "SYNC-HAZARD-WRITE" RUNTIMES lavapipe COMMAND ${program} no-barrier)
  expect_report(TEXT "VUID-vkDestroyDevice" RUNTIMES lavapipe COMMAND ${program} leak-memory)
  if(checks_leaks)
    expect_report(TEXT ${leaks} RUNTIMES lavapipe COMMAND ${program} leak-malloc)
  endif()
endif()
