if(NOT TARGET zcbuf_trace_report)
  return()
endif()

add_library(trace_report_scene STATIC scene.c)
target_link_libraries(trace_report_scene PUBLIC cmocka::cmocka zcbuf_trace_report)

foreach(name totals rules loops screen timeline)
  add_executable(test_trace_report_${name} test_${name}.c)
  target_link_libraries(test_trace_report_${name} PRIVATE trace_report_scene)
  add_test(NAME trace-report-${name} COMMAND test_trace_report_${name})
endforeach()
