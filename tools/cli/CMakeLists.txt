find_path(ZCBUF_JANSSON_INCLUDE jansson.h)
find_library(ZCBUF_JANSSON_LIBRARY jansson)
if(NOT ZCBUF_JANSSON_INCLUDE OR NOT ZCBUF_JANSSON_LIBRARY OR NOT TARGET zcbuf_bench)
  message(STATUS "zcbuf: the command needs Jansson (libjansson-dev) and bench/, so it is left out")
  return()
endif()

add_library(zcbuf_cli_output STATIC json.c terminal.c text.c)
target_include_directories(zcbuf_cli_output PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(zcbuf_cli_output SYSTEM PUBLIC ${ZCBUF_JANSSON_INCLUDE})
target_link_libraries(zcbuf_cli_output PUBLIC ${ZCBUF_JANSSON_LIBRARY})

add_executable(zcbuf_command
  main.c command.c devices.c devices_command.c progress.c
  bench_arguments.c bench_command.c bench_json.c bench_table.c
  child.c doctor_child.c doctor_command.c doctor_heaps.c doctor_screen.c icd_quarantine.c
  tune_command.c)
set_target_properties(zcbuf_command PROPERTIES OUTPUT_NAME zcbuf)
target_link_libraries(zcbuf_command PRIVATE zcbuf zcbuf_bench zcbuf_cli_output m)
set_source_files_properties(launch.c PROPERTIES
  COMPILE_DEFINITIONS INSTALLED_LAYERS="${zcbuf_bin_to_layers}")

if(TARGET zcbuf_trace_collect AND TARGET zcbuf_trace_report)
  target_sources(zcbuf_command PRIVATE launch.c program_file.c program_watch.c
    output_file.c prover.c prover_child.c prover_environment.c trace_arguments.c trace_command.c)
  target_compile_definitions(zcbuf_command PRIVATE HAS_TRACE)
  target_link_libraries(zcbuf_command PRIVATE zcbuf_trace_collect zcbuf_trace_report)
  add_dependencies(zcbuf_command zcbuf_tracer)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/trace_overhead trace_overhead)
endif()

if(TARGET zcbuf_arm_import)
  target_sources(zcbuf_command PRIVATE launch.c program_file.c program_watch.c run_command.c)
  target_compile_definitions(zcbuf_command PRIVATE HAS_RUN)
  add_dependencies(zcbuf_command zcbuf_arm_import)
endif()
