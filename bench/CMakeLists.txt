if(NOT ZCBUF_COMMAND)
  return()
endif()

add_library(zcbuf_bench STATIC
  copies.c crowd.c failure.c figures.c frames.c getting.c hand_ring.c hand_way.c host_pages.c job.c
  memory.c meters.c paced.c race.c rig.c ring_way.c statistics.c sustained.c trial.c tune.c
  workloads.c zcbuf_way.c
  jobs/chain.c jobs/gray.c jobs/matmul.c jobs/passes.c jobs/windows.c)
target_include_directories(zcbuf_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(zcbuf_bench PUBLIC zcbuf PRIVATE zcbuf_support m)
zcbuf_add_kernels(zcbuf_bench bench_kernels kernels.cl)

if(ZCBUF_OPENCL_INCLUDE)
  target_sources(zcbuf_bench PRIVATE driver_opencl.c)
endif()
if(ZCBUF_CUDA_INCLUDE)
  target_sources(zcbuf_bench PRIVATE driver_cuda.c)
endif()
if(ZCBUF_VULKAN_INCLUDE)
  target_sources(zcbuf_bench PRIVATE driver_vulkan.c vulkan_replay.c)
endif()

add_subdirectory(race)
