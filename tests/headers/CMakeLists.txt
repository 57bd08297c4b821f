# The project is C, so a C++ compiler is looked for here and not asked of every user.
find_program(ZCBUF_CXX NAMES c++ g++ clang++)
set(compiler_c ${CMAKE_C_COMPILER} -x c -std=c11)
set(compiler_cxx ${ZCBUF_CXX} -x c++ -std=c++11)

set(vendor_header_cuda cuda.h)
set(vendor_header_level_zero level_zero/ze_api.h)
set(vendor_header_opencl CL/cl.h)
set(vendor_header_vulkan vulkan/vulkan.h)

set(include_dir "${PROJECT_SOURCE_DIR}/include")
file(GLOB headers CONFIGURE_DEPENDS "${include_dir}/zcbuf/*.h")
# An adapter needs its framework, so the glob leaves it out.
list(FILTER headers EXCLUDE REGEX "/ffmpeg\\.h$")
foreach(header IN LISTS headers)
  get_filename_component(name "${header}" NAME_WE)
  string(TOUPPER "ZCBUF_${name}_INCLUDE" vendor_folder)
  set(vendor -)
  set(flags "-I${include_dir}")
  if(${vendor_folder})
    set(vendor ${vendor_header_${name}})
    list(APPEND flags -idirafter "${${vendor_folder}}" -DCL_TARGET_OPENCL_VERSION=120)
  endif()
  foreach(language c cxx)
    add_test(NAME headers.${name}.${language}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile_alone.sh" zcbuf/${name}.h ${vendor}
                     ${compiler_${language}} ${flags})
    set_tests_properties(headers.${name}.${language} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

# The C++ headers that need no framework. Those that do are compiled by their own tests.
function(add_header_test name header vendor)
  add_test(NAME headers.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile_alone.sh" ${header}
                                        ${vendor} ${ARGN} "-I${include_dir}")
  set_tests_properties(headers.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
set(compiler_cxx17 ${ZCBUF_CXX} -x c++ -std=c++17)
add_header_test(zcbuf_hpp zcbuf/zcbuf.hpp - ${compiler_cxx17})
if(ZCBUF_VULKAN_INCLUDE)
  add_header_test(vulkan_hpp zcbuf/vulkan.hpp - ${compiler_cxx17}
                  -idirafter "${ZCBUF_VULKAN_INCLUDE}")
endif()
if(TARGET ffmpeg::avcodec)
  foreach(language c cxx)
    add_header_test(ffmpeg.${language} zcbuf/ffmpeg.h - ${compiler_${language}}
                    -idirafter "${ZCBUF_FFMPEG_INCLUDE}")
  endforeach()
endif()

function(add_macro_test name compiler)
  add_test(NAME headers.macros.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expand_macros.sh"
                                               "${include_dir}" ${compiler} ${ARGN})
  set_tests_properties(headers.macros.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
add_macro_test(c ${CMAKE_C_COMPILER} c c11)
add_macro_test(gxx g++ c++ c++11 c++14 c++17 c++2a)
add_macro_test(clangxx clang++ c++ c++11 c++14 c++17 c++2a)

set(all_headers "-I${include_dir}" -include "${PROJECT_SOURCE_DIR}/tests/compat/headers.h")
if(ZCBUF_VULKAN_INCLUDE)
  list(APPEND all_headers -DZCB_HAVE_VULKAN -idirafter "${ZCBUF_VULKAN_INCLUDE}")
endif()
add_test(NAME headers.padding COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_padding.sh"
                                      ${CMAKE_C_COMPILER} ${all_headers})
add_test(NAME headers.comments COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_comments.sh" ${headers})

set(src "${PROJECT_SOURCE_DIR}/src")
# clang-tidy 14 loses track of va_start in a file that it meets a second time.
add_library(absent_helpers OBJECT ${src}/core/error.c ${src}/os/library.c)
set_target_properties(absent_helpers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(absent_helpers PRIVATE "${include_dir}" "${src}")
add_executable(test-absent test_absent.c ${src}/backends/absent.c $<TARGET_OBJECTS:absent_helpers>)
target_include_directories(test-absent PRIVATE "${include_dir}" "${src}")
target_link_libraries(test-absent PRIVATE cmocka::cmocka Threads::Threads ${CMAKE_DL_LIBS})
if(ZCBUF_VULKAN_INCLUDE)
  # So that the compiler checks absent.c's signatures, which it has to write without this header.
  target_include_directories(test-absent SYSTEM PRIVATE "${ZCBUF_VULKAN_INCLUDE}")
  target_compile_options(test-absent PRIVATE "SHELL:-include zcbuf/vulkan.h")
endif()
add_test(NAME headers.absent COMMAND test-absent)

add_test(NAME headers.exports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_exports.sh"
         ${CMAKE_NM} $<TARGET_FILE:zcbuf> ${headers})
add_test(NAME headers.needed COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_needed.sh"
         ${CMAKE_READELF} $<TARGET_FILE:zcbuf>)
set_tests_properties(headers.needed PROPERTIES SKIP_RETURN_CODE 77)
