add_executable(test-unit test_book_keeping.c)
target_link_libraries(test-unit PRIVATE zcbuf_objects cmocka::cmocka)
add_test(NAME unit COMMAND test-unit)

find_program(ZCBUF_SPIRV_VAL spirv-val)
if(ZCBUF_SPIRV_VAL AND NOT CMAKE_CROSSCOMPILING)
  add_executable(print-probe-spirv print_probe_spirv.c)
  target_include_directories(print-probe-spirv PRIVATE ${PROJECT_SOURCE_DIR}/src)
  add_test(NAME unit.probe-spirv
           COMMAND sh -c [["$0" | "$1" --target-env vulkan1.1 -]] $<TARGET_FILE:print-probe-spirv>
                   ${ZCBUF_SPIRV_VAL})
endif()
