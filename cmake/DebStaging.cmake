# CPack runs this on the installed files before it packs them, to do what Debian's policy asks.
function(run_on pattern)
  file(GLOB_RECURSE files "${CPACK_TEMPORARY_DIRECTORY}/${pattern}")
  foreach(file IN LISTS files)
    if(NOT IS_SYMLINK "${file}")
      execute_process(COMMAND ${ARGN} "${file}" COMMAND_ERROR_IS_FATAL ANY)
    endif()
  endforeach()
endfunction()

run_on(zcbuf.[13] gzip --best --no-name)

set(strip "${CPACK_ZCBUF_STRIP}" --remove-section=.comment)
run_on(*.a ${strip} --strip-debug --enable-deterministic-archives)
run_on(*.so* ${strip})
run_on(zcbuf ${strip})
