# The objects are a target of their own, so that unit tests can reach what the library hides.
file(GLOB sources CONFIGURE_DEPENDS core/*.c os/*.c util/*.c backends/*.c)
add_library(zcbuf_objects OBJECT ${sources})
set_target_properties(zcbuf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
# Ahead of the folders of a parent project, which may have a core/device.h of its own.
target_include_directories(zcbuf_objects BEFORE PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(zcbuf_objects PRIVATE ZCB_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(zcbuf_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(zcbuf SHARED $<TARGET_OBJECTS:zcbuf_objects>)
set_target_properties(zcbuf PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C
                                       LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/zcbuf.map)
target_include_directories(zcbuf PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(zcbuf PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(zcbuf PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/zcbuf.map)
add_library(zcbuf::zcbuf ALIAS zcbuf)

add_library(zcbuf_static STATIC $<TARGET_OBJECTS:zcbuf_objects>)
set_target_properties(zcbuf_static PROPERTIES OUTPUT_NAME zcbuf EXPORT_NAME static LINKER_LANGUAGE C
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(zcbuf_static PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Not Threads::Threads, which a user's project of CUDA alone could not find.
target_link_libraries(zcbuf_static PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
add_library(zcbuf::static ALIAS zcbuf_static)

# A frame's brackets run with cold caches, where a jump through the PLT is one more miss.
target_compile_options(zcbuf_objects PRIVATE -fno-plt)

foreach(api cuda opencl level_zero vulkan)
  string(TOUPPER ${api} API)
  if(ZCBUF_${API}_INCLUDE)
    file(GLOB sources CONFIGURE_DEPENDS backends/${api}/*.c)
    target_sources(zcbuf_objects PRIVATE ${sources})
    target_include_directories(zcbuf_objects SYSTEM PRIVATE ${ZCBUF_${API}_INCLUDE})
    target_compile_definitions(zcbuf_objects PRIVATE ZCB_HAVE_${API})
    if(has_programs)
      target_compile_definitions(zcbuf INTERFACE $<BUILD_INTERFACE:ZCB_HAVE_${API}>)
    endif()
  else()
    message(STATUS "zcbuf: the ${api} back end is left out: its headers were not found")
  endif()
endforeach()
