# The checks that other tests rely on must pass what is right and catch what is wrong.
if(NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()

add_executable(runtime_misbehave misbehave.c)
target_include_directories(runtime_misbehave SYSTEM PRIVATE "${ZCBUF_OPENCL_INCLUDE}")
target_link_libraries(runtime_misbehave PRIVATE ${CMAKE_DL_LIBS})

function(expect_report mistake kernel text)
  foreach(runtime IN LISTS ARGN)
    add_test(NAME catches.${mistake}.${runtime}
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect.sh" "${text}"
              "${CMAKE_CURRENT_SOURCE_DIR}/with-runtime.sh" ${runtime}
              $<TARGET_FILE:runtime_misbehave> ${mistake} ${kernel})
    set_tests_properties(catches.${mistake}.${runtime} PROPERTIES
      LABELS ${runtime} SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endfunction()

set(runtimes pocl pocl-basic pocl-remote rusticl clover oclgrind)
zcbuf_add_runtime_test(NAME runtime RUNTIMES ${runtimes} pocl-usm nvidia-opencl
                       COMMAND runtime_misbehave none other)

zcbuf_add_runtime_test(NAME excuses-the-proof RUNTIMES oclgrind
                       COMMAND runtime_misbehave stay-mapped zcb_probe)
expect_report(stay-mapped other "Invalid write to mapped buffer" oclgrind)
expect_report(overrun zcb_probe "Invalid write of size 4" oclgrind)

if(CMAKE_C_FLAGS MATCHES "-fsanitize=[a-z,]*address")
  expect_report(leak-malloc other "detected memory leaks" ${runtimes})
  expect_report(leak-mem other "detected memory leaks" ${runtimes})
  # rusticl keeps a pointer to a lost event.
  list(REMOVE_ITEM runtimes rusticl)
  expect_report(leak-event other "detected memory leaks" ${runtimes})
endif()
