# Shows that the stand-ins bite. These test the tests, so the sanitizers would add nothing.
if(NOT TARGET test-conformance
   OR NOT (ZCBUF_CUDA_INCLUDE OR ZCBUF_OPENCL_INCLUDE OR ZCBUF_VULKAN_INCLUDE)
   OR CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-fsanitize=")
  return()
endif()

add_library(zcbuf_mutant SHARED mutation.c)
set_target_properties(zcbuf_mutant PROPERTIES
  OUTPUT_NAME zcbuf SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(zcbuf_mutant PRIVATE zcbuf_objects)
target_link_options(zcbuf_mutant PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/zcbuf.map
  LINKER:--wrap=zcb_library_bind LINKER:--wrap=zcb_experiment
  LINKER:--wrap=zcb_sync_start LINKER:--wrap=zcb_sync_end
  LINKER:--wrap=zcb_opencl_extension_function)
foreach(api cuda opencl vulkan level_zero)
  string(TOUPPER ${api} API)
  if(ZCBUF_${API}_INCLUDE)
    target_sources(zcbuf_mutant PRIVATE ${api}.c)
    target_include_directories(zcbuf_mutant SYSTEM PRIVATE ${ZCBUF_${API}_INCLUDE})
    target_compile_definitions(zcbuf_mutant PRIVATE ZCB_HAVE_${API})
  endif()
endforeach()
if(ZCBUF_VULKAN_INCLUDE)
  foreach(name bind_device queue_step queue_wait wait)
    target_link_options(zcbuf_mutant PRIVATE LINKER:--wrap=zcb_vulkan_${name})
  endforeach()
endif()

function(mutant api model mutation method test symptom)
  string(TOUPPER ${api} API)
  string(REPLACE _ - runtime standin-${api}-${model})
  if(ZCBUF_${API}_INCLUDE)
    zcbuf_add_runtime_test(NAME mutant.${mutation}.${method} RUNTIMES ${runtime}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/judge.sh ${CMAKE_CURRENT_BINARY_DIR}
              $<TARGET_FILE:test-conformance> ${mutation} "${test},${api}.${method}" "${symptom}")
  endif()
endfunction()

set(frames data/frames_reach_the_gpu)
set(turns data/both_sides_take_turns)
set(queues waits/another_queue_waits)
set(held waits/a_wait_that_times_out)
set(polling waits/polling_alone)
set(rectangle ranges/a_rectangle_moves_only)
set(ring ring/filling_goes_on)
set(wrong_bytes "bytes are wrong")
set(too_early "gave ZCB_OK, not ZCB_TIMEOUT")

mutant(cuda   discrete  upload         mirror         ${frames}    ${wrong_bytes})
mutant(cuda   discrete  download       mirror         ${frames}    ${wrong_bytes})
mutant(cuda   discrete  rectangle      mirror         ${rectangle} ${wrong_bytes})
mutant(cuda   orin      wait           mapped         ${frames}    ${wrong_bytes})
mutant(cuda   thor      order          mapped         ${queues}    ${too_early})
mutant(cuda   tx2       attach-to-gpu  managed        ${frames}    "attached to the host")
mutant(cuda   tx2       attach-to-host managed        ${ring}      CRASHED)
mutant(opencl discrete  upload         mirror         ${frames}    ${wrong_bytes})
mutant(opencl discrete  download       mirror         ${frames}    ${wrong_bytes})
mutant(opencl shadow    map            use_host_ptr   ${turns}     ${wrong_bytes})
mutant(opencl shadow    unmap          use_host_ptr   ${frames}    ${wrong_bytes})
mutant(opencl mali-g610 write-back     alloc_host_ptr ${frames}    ${wrong_bytes})
mutant(opencl mali-g610 flush          arm_import     ${polling}   HUNG)
mutant(opencl intel     wait           use_host_ptr   ${held}      ${too_early})
mutant(opencl vivante   order          use_host_ptr   ${queues}    ${too_early})

set(no_order level_zero/a_bracket_orders_commands)
mutant(level_zero discrete   copy    mirror   ${frames}   ${wrong_bytes})
mutant(level_zero discrete   barrier mirror   ${no_order} ${wrong_bytes})
mutant(level_zero integrated wait    usm_host ${frames}   ${wrong_bytes})
mutant(level_zero integrated order   usm_host ${queues}   ${too_early})
mutant(level_zero integrated reset   usm_host ${frames}   "without a reset")

# The methods that import dma-bufs are no configurations: one test goes through all that there are.
function(dma_buf_mutant api model mutation)
  string(TOUPPER ${api} API)
  if(ZCBUF_${API}_INCLUDE)
    zcbuf_add_runtime_test(NAME mutant.${mutation}.dma_buf RUNTIMES standin-${api}-${model}
      COMMAND env ZCBUF_STANDIN_HEAPS=system ${CMAKE_CURRENT_SOURCE_DIR}/judge.sh
              ${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:test-conformance> ${mutation}
              descriptors/all_three_parties,imported_dma_buf ${wrong_bytes})
  endif()
endfunction()

dma_buf_mutant(opencl intel     acquire)
dma_buf_mutant(opencl intel     release)
dma_buf_mutant(opencl mali-g610 sync-start)
dma_buf_mutant(opencl mali-g610 sync-end)
dma_buf_mutant(cuda   thor      sync-end)

if(ZCBUF_GLSLANG)
  mutant(vulkan noncoherent flush      non_coherent ${frames} ${wrong_bytes})
  mutant(vulkan noncoherent invalidate non_coherent ${frames} ${wrong_bytes})
  mutant(vulkan discrete    upload     mirror       ${frames} ${wrong_bytes})
  mutant(vulkan discrete    download   mirror       ${frames} ${wrong_bytes})
  mutant(vulkan discrete    wait       cached       ${frames} ${wrong_bytes})
  mutant(vulkan plain       order      uncached     ${queues} ${too_early})
endif()
