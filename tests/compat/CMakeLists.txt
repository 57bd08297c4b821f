# Each numbered folder holds what one release promised, and is never edited after it.
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  zcbuf_add_missing_test(compat "the records are of 64-bit systems")
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(compiler ${CMAKE_C_COMPILER})
if(ZCBUF_VULKAN_INCLUDE)
  list(APPEND compiler -DZCB_HAVE_VULKAN -idirafter ${ZCBUF_VULKAN_INCLUDE})
endif()

add_test(NAME compat.abi-catches COMMAND ${here}/abi_catches.sh ${compiler})

add_executable(test-compat-sizes test_sizes.c)
if(ZCBUF_VULKAN_INCLUDE)
  target_compile_definitions(test-compat-sizes PRIVATE ZCB_HAVE_VULKAN)
  target_include_directories(test-compat-sizes SYSTEM PRIVATE ${ZCBUF_VULKAN_INCLUDE})
endif()
target_link_libraries(test-compat-sizes PRIVATE zcbuf_objects cmocka::cmocka)
add_test(NAME compat.sizes COMMAND test-compat-sizes)

find_program(ZCBUF_JQ jq)
foreach(release 0.1)
  set(name compat.${release})
  set(folder ${here}/${release})
  add_test(NAME ${name}.abi COMMAND ${here}/check_abi.sh ${folder} ${PROJECT_SOURCE_DIR}/include
                                    ${compiler})
  add_test(NAME ${name}.symbols COMMAND ${here}/symbols.sh check ${folder} ${CMAKE_READELF}
                                        $<TARGET_FILE:zcbuf>)
  if(TARGET zcbuf_command AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${name}.commands COMMAND ${folder}/commands.sh $<TARGET_FILE:zcbuf_command>)
  endif()
  if(NOT ZCBUF_OPENCL_INCLUDE OR CMAKE_CROSSCOMPILING)
    continue()
  endif()

  foreach(kind binary source)
    set(program compat-${release}-${kind})
    add_executable(${program} ${release}/program.c)
    target_include_directories(${program} SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
    target_link_libraries(${program} PRIVATE zcbuf)
    target_link_options(${program} PRIVATE LINKER:-z,now)
    zcbuf_add_runtime_test(NAME ${name}.${kind} RUNTIMES pocl COMMAND ${program})
  endforeach()
  target_compile_definitions(compat-${release}-source PRIVATE TODAYS_HEADERS)

  set(old_binary $<TARGET_FILE:compat-${release}-binary>)
  zcbuf_add_runtime_test(NAME ${name}.settings RUNTIMES pocl
                         COMMAND ${folder}/settings.sh ${old_binary})
  zcbuf_add_runtime_test(NAME ${name}.profile RUNTIMES standin-opencl-discrete
                         COMMAND ${folder}/profile.sh ${old_binary})
  if(NOT ZCBUF_JQ)
    zcbuf_add_missing_test(${name}.json "jq was not found")
  elseif(TARGET zcbuf_command)
    zcbuf_add_runtime_test(NAME ${name}.json RUNTIMES standin-opencl-discrete
                           COMMAND ${here}/json.sh check ${folder} ${PROJECT_BINARY_DIR})
  endif()
endforeach()
