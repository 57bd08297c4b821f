# Embeds kernel files, written in the dialect of support/kernel_dialect.h, in programs. Each
# has a twin for Vulkan beside it, whose name ends in .glsl.

find_program(ZCBUF_NVCC nvcc PATHS /usr/local/cuda/bin)
find_program(ZCBUF_GLSLANG glslangValidator)

# Drivers compile PTX for any later GPU, so the lowest architecture serves the most machines.
# An nvcc too old to list its architectures uses its default.
set(lowest "")
if(ZCBUF_NVCC)
  execute_process(COMMAND ${ZCBUF_NVCC} --list-gpu-arch OUTPUT_VARIABLE listed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" architectures "${listed}")
  foreach(architecture IN LISTS architectures)
    if(NOT lowest OR architecture LESS lowest)
      set(lowest ${architecture})
    endif()
  endforeach()
endif()
if(lowest)
  set(lowest -arch=compute_${lowest})
endif()
set(ZCBUF_NVCC_ARCH "${lowest}" CACHE INTERNAL "nvcc's option for its lowest architecture")

# Defines `const kernel_source <symbol>` in a target of the calling folder.
function(zcbuf_add_kernels target symbol file)
  get_filename_component(source ${file} ABSOLUTE)
  set(dialect ${zcbuf_SOURCE_DIR}/support/kernel_dialect.h)
  set(embed ${zcbuf_SOURCE_DIR}/cmake/EmbedKernels.cmake)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target}-${symbol})

  set(ptx "")
  if(ZCBUF_NVCC AND ZCBUF_CUDA_INCLUDE)
    set(ptx ${stem}.ptx)
    add_custom_command(
      OUTPUT ${ptx}
      COMMAND ${ZCBUF_NVCC} -ptx -x cu ${ZCBUF_NVCC_ARCH} -Wno-deprecated-gpu-targets
              -include ${dialect} ${source} -o ${ptx}
      DEPENDS ${source} ${dialect}
      VERBATIM)
  endif()

  set(spirv "")
  if(ZCBUF_GLSLANG AND ZCBUF_VULKAN_INCLUDE)
    set(spirv ${stem}.spirv.h)
    string(REGEX REPLACE "\\.cl$" ".glsl" twin ${source})
    set(twin_dialect ${zcbuf_SOURCE_DIR}/support/kernel_dialect.glsl)
    set(compile ${zcbuf_SOURCE_DIR}/cmake/CompileGlsl.cmake)
    add_custom_command(
      OUTPUT ${spirv}
      COMMAND ${CMAKE_COMMAND} -DGLSLANG=${ZCBUF_GLSLANG} -DDIALECT=${twin_dialect}
              -DSOURCE=${twin} -DOUTPUT=${spirv} -P ${compile}
      DEPENDS ${twin} ${twin_dialect} ${compile}
      VERBATIM)
  endif()

  add_custom_command(
    OUTPUT ${stem}.c
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DDIALECT=${dialect} -DSOURCE=${source}
            -DPTX=${ptx} -DSPIRV=${spirv} -DOUTPUT=${stem}.c -P ${embed}
    DEPENDS ${source} ${dialect} ${embed} ${ptx} ${spirv}
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.c)
  target_link_libraries(${target} PRIVATE zcbuf_support)
endfunction()
