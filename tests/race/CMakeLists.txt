if(NOT ZCBUF_FRAMEWORKS OR NOT ZCBUF_COMMAND OR NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()
if(NOT TARGET zcbuf-race)
  zcbuf_add_missing_test(race "it needs OpenCV's imgproc (libopencv-imgproc-dev) and Jansson")
  return()
endif()

add_executable(test-race-disagreeing disagreeing_rival.c)
target_link_libraries(test-race-disagreeing PRIVATE zcbuf_race_program)

add_executable(test-race-verdict verdict_test.c ${PROJECT_SOURCE_DIR}/bench/race/verdict.c)
target_link_libraries(test-race-verdict PRIVATE zcbuf_bench zcbuf_cli_output cmocka::cmocka)
add_test(NAME race.verdict COMMAND test-race-verdict)

set(runtimes rusticl)
if(ZCBUF_CUDA_INCLUDE AND ZCBUF_NVCC)
  list(APPEND runtimes nvidia-cuda)
endif()
zcbuf_add_runtime_test(NAME race.results RUNTIMES ${runtimes}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/results.sh $<TARGET_FILE:zcbuf-race>
          $<TARGET_FILE:test-race-disagreeing>)
