# zcbuf_cli_output is defined later, by tools/cli, which leaves it out on the same condition.
find_path(ZCBUF_JANSSON_INCLUDE jansson.h)
find_library(ZCBUF_JANSSON_LIBRARY jansson)
if(NOT ZCBUF_JANSSON_INCLUDE OR NOT ZCBUF_JANSSON_LIBRARY OR NOT TARGET zcbuf_bench)
  return()
endif()

add_library(zcbuf_trace_report STATIC
  advice.c context.c document.c findings.c loops.c page.c report.c rules.c savings.c screen.c
  screen_findings.c timeline.c words.c)
target_link_libraries(zcbuf_trace_report PUBLIC zcbuf zcbuf_cli_output)
