# Writes OUTPUT, a C file that compiles the kernels of SOURCE and describes them as kernel.h says.

# The preprocessor drops comments and expands the file's own macros, but leaves the dialect's.
execute_process(COMMAND ${COMPILER} -E -P -x c ${SOURCE} OUTPUT_VARIABLE text RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Could not preprocess ${SOURCE}")
endif()

# One list element for each function.
string(REGEX REPLACE "[][; \t\n]+" " " text " ${text}")
string(REGEX REPLACE " (KERNEL|FUNCTION) " ";\\1 " functions "${text}")

set(code "#include \"dialect.h\"\n#include \"${SOURCE}\"\n")
set(kernels "")
set(helper_has_barriers false)
foreach(function IN LISTS functions)
  set(has_barriers ${helper_has_barriers})
  if(function MATCHES "GROUP_BARRIER")
    set(has_barriers true)
  endif()
  if(NOT function MATCHES "^KERNEL +([A-Za-z0-9_]+) *\\(([^)]*)\\)")
    set(helper_has_barriers ${has_barriers})
    continue()
  endif()
  set(name ${CMAKE_MATCH_1})
  string(REPLACE "," ";" declarations "${CMAKE_MATCH_2}")

  set(type "struct ${name}_arguments")
  set(parameters "")
  set(arguments "")
  foreach(declaration IN LISTS declarations)
    string(REGEX REPLACE ".*[ *]([A-Za-z0-9_]+) *$" "\\1" member "${declaration}")
    set(value "((${type} *)0)->${member}")
    if(declaration MATCHES "const .*\\*")
      set(pointer "__alignof__(*${value}), false")
    elseif(declaration MATCHES "\\*")
      set(pointer "__alignof__(*${value}), true")
    else()
      set(pointer "0, false")
    endif()
    string(APPEND parameters "    {offsetof(${type}, ${member}), sizeof(${value}), ${pointer}},\n")
    list(APPEND arguments "given->${member}")
  endforeach()
  list(LENGTH arguments count)
  list(JOIN arguments ", " arguments)

  string(APPEND code "
${type} {${declarations};};
static const parameter ${name}_parameters[] = {\n${parameters}};
static void run_${name}(const void *arguments)
{
    const ${type} *given = arguments;
    ${name}(${arguments});
}
")
  string(APPEND kernels
    "    {\"${name}\", run_${name}, sizeof(${type}), ${name}_parameters, ${count}, ${has_barriers}},\n")
endforeach()

file(WRITE ${OUTPUT} "${code}
static const kernel described[] = {\n${kernels}};

__attribute__((constructor)) static void add_file(void)
{
    static kernel_file file;
    file = (kernel_file){described, sizeof described / sizeof described[0], kernel_files};
    kernel_files = &file;
}
")
