if(NOT ZCBUF_COMMAND)
  return()
endif()

# zcbuf_inject(<target>): for code that is loaded into other people's programs. It exports only what
# it marks, and does without AddressSanitizer, whose runtime cannot join a program late.
function(zcbuf_inject target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -fno-sanitize=address)
  target_link_options(${target} PRIVATE -fno-sanitize=address -Wl,-z,defs -Wl,-z,nodelete)
endfunction()

add_subdirectory(intercept)
add_subdirectory(trace)
add_subdirectory(arm_import)
add_subdirectory(cli)
