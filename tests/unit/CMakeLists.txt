add_executable(test-unit test_book_keeping.c)
target_link_libraries(test-unit PRIVATE zcbuf_objects cmocka::cmocka)
add_test(NAME unit COMMAND test-unit)
