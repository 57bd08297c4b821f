find_library(ZCBUF_OPENCL_LOADER libOpenCL.so.1)
if(NOT TARGET trace_invoke OR NOT TARGET zcbuf_intercept OR NOT ZCBUF_OPENCL_LOADER)
  return()
endif()

add_executable(traced-opencl programs/rig.c programs/counting.c programs/hand_overs.c
  programs/pointers.c programs/stories.c programs/unchanged.c)
add_executable(traced-with-zcbuf programs/with_zcbuf.c)
add_executable(traced-without-loader programs/without_loader.c)
add_library(traced-plug-in MODULE programs/plug_in.c)
set(programs traced-opencl traced-with-zcbuf traced-without-loader traced-plug-in)
foreach(program IN LISTS programs)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${program} SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
  target_compile_options(${program} PRIVATE -g)
  target_link_libraries(${program} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_link_libraries(traced-opencl PRIVATE ${ZCBUF_OPENCL_LOADER})
target_link_libraries(traced-plug-in PRIVATE ${ZCBUF_OPENCL_LOADER})
target_link_libraries(traced-with-zcbuf PRIVATE zcbuf ${ZCBUF_OPENCL_LOADER})

add_executable(test_trace_opencl test_opencl.c counting.c findings.c)
target_link_libraries(test_trace_opencl PRIVATE trace_invoke)
add_dependencies(test_trace_opencl zcbuf_tracer ${programs})

function(trace_cases runtime)
  zcbuf_add_runtime_test(NAME trace-opencl RUNTIMES ${runtime} TIMEOUT 300
                         COMMAND test_trace_opencl ${ARGN})
endfunction()

set(on_any_driver buffers images threads coarse_svm host_pointer reused_handles
    waiting_is_not_copying nothing_observable_changes library_shares library_copies)
trace_cases(pocl ${on_any_driver} layer_alone preloading_alone clones_and_migrations maps_share
            trust_in_shared_memory memory_stays_bounded command_buffers_are_a_gap_when_used)
trace_cases(nvidia-opencl ${on_any_driver} nv_host maps_copy host_pointers_copy trust_in_a_shadow)
trace_cases(pocl-usm usm)
trace_cases(pocl-remote maps_copy)
trace_cases(standin-opencl-shadow trust_in_a_shadow plug_in)
trace_cases(standin-opencl-discrete maps_copy nv_host library_shares library_copies)
trace_cases(standin-opencl-intel misaligned buffer_per_frame nothing_observable_changes
            out_of_order a_copy_that_is_waited_for_counts_once)
trace_cases(standin-opencl-mali-r14 video)
trace_cases(standin-opencl-mali-unlisted imported_vector_on_an_old_driver)
trace_cases(standin-opencl-mali-g610 fresh_import imported_vector_on_a_new_driver
            host_pointers_copy)
trace_cases(standin-opencl-mali-protected protected_memory_rules_profiling_out
            nothing_observable_changes out_of_order)
trace_cases(standin-opencl-mali-no-loader no_loader)
