# One library is the preloaded object, the OpenCL layer and CUDA's injection. Each folder adds its
# sources, if it finds the headers that they need.
add_library(zcbuf_tracer MODULE)
set_target_properties(zcbuf_tracer PROPERTIES OUTPUT_NAME zcbuf-trace)
zcbuf_inject(zcbuf_tracer)

foreach(part record opencl cuda level_zero collect report)
  add_subdirectory(${part})
endforeach()
