add_test(NAME scripts.packages
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages_test.sh" $<TARGET_FILE:zcbuf>)
add_test(NAME scripts.make COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make_test.sh")
set_tests_properties(scripts.packages scripts.make PROPERTIES SKIP_RETURN_CODE 77)
