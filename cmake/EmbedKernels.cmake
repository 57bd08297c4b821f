# Run by zcbuf_add_kernels: writes OUTPUT, a C file that holds DIALECT + SOURCE, and PTX and
# SPIRV if given.

# Arrays rather than strings, which would need escaping and have a length limit in C11.
function(append_array name)
  set(bytes "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} hex HEX)
    string(APPEND bytes "${hex}")
  endforeach()
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  set(text "${text}static const unsigned char ${name}[] = {\n${bytes}0};\n" PARENT_SCOPE)
endfunction()

# Makes a driver's build log name the kernel file's own lines.
get_filename_component(name ${SOURCE} NAME)
file(WRITE ${OUTPUT}.line "#line 1 \"${name}\"\n")

set(text "#include \"support/runner.h\"\n")
append_array(opencl ${DIALECT} ${OUTPUT}.line ${SOURCE})
file(REMOVE ${OUTPUT}.line)

set(ptx_value NULL)
if(PTX)
  append_array(ptx ${PTX})
  set(ptx_value "(const char *)ptx")
endif()

set(spirv_value NULL)
if(SPIRV)
  file(READ ${SPIRV} modules)
  string(APPEND text "${modules}")
  set(spirv_value spirv)
endif()
file(WRITE ${OUTPUT} "${text}const kernel_source ${SYMBOL} = "
                     "{(const char *)opencl, ${ptx_value}, ${spirv_value}};\n")
