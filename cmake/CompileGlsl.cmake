# Run by zcbuf_add_kernels: writes OUTPUT, C text for `spirv`, a table of the kernels in SOURCE.
# A GLSL module has one entry point, so each kernel gets a module and a main of its own.

file(READ ${DIALECT} dialect)
file(READ ${SOURCE} source)
string(REGEX MATCHALL "\nKERNEL [a-z_0-9]+\\([^)]*" heads "${source}")

set(arrays "")
set(rows "")
foreach(head IN LISTS heads)
  string(REGEX MATCH "[a-z][a-z_0-9]*" name "${head}")
  string(REGEX MATCHALL "uint " parameters "${head}")
  set(arguments "")
  foreach(parameter IN LISTS parameters)
    list(LENGTH arguments index)
    list(APPEND arguments "numbers[${index}]")
  endforeach()
  list(JOIN arguments ", " arguments)

  # The entry point takes the kernel's name, which the function must therefore give up.
  file(WRITE ${OUTPUT}.comp "${dialect}#define ${name} entered\n#line 1\n${source}"
                            "void main() { ${name}(${arguments}); }\n")
  execute_process(
    COMMAND ${GLSLANG} --target-env vulkan1.1 --source-entrypoint main -e ${name} -x
            -o ${OUTPUT}.words ${OUTPUT}.comp
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(FATAL_ERROR "${SOURCE}, kernel ${name}:\n${log}")
  endif()
  file(READ ${OUTPUT}.words words)
  string(APPEND arrays "static const uint32_t ${name}_code[] = {\n${words}};\n")
  string(APPEND rows "{\"${name}\", ${name}_code, sizeof ${name}_code},\n")
endforeach()

file(REMOVE ${OUTPUT}.comp ${OUTPUT}.words)
file(WRITE ${OUTPUT} "${arrays}static const spirv_kernel spirv[] = {\n${rows}{0}};\n")
