#include "tools/trace/collect/places.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/trace/collect/lists.h"
#include "tools/trace/collect/symbols.h"
#include "tools/trace/record/names.h"

typedef struct opened_module {
    char *path;
    record_module build;
    symbols *symbols; /* NULL if it has none */
} opened_module;

typedef struct choice {
    record_frame frame;
    source_frame source;
} choice;

typedef enum owner {
    OWNER_USER,
    OWNER_UNKNOWN, /* there is no symbol */
    OWNER_FRAMEWORK,
    OWNER_CUDA_RUNTIME,
} owner;

static const char *const system_folders[] = {
    "/usr/include/",   "/usr/lib/",   "/usr/local/include/",
    "/usr/local/cuda", "/opt/intel/", "/opt/rocm",
    "/opt/nvidia/",    "/rustc/",     NULL};

/* Wherever they are installed. */
static const char *const framework_files[] = {
    "/CL/cl.hpp",      "/CL/cl2.hpp",     "/CL/opencl.hpp",    "/CL/sycl",
    "/include/sycl/",  "/hipSYCL/",       "/include/c++/",     "/include/boost/",
    "/opencv2/",       "/include/zcbuf/", "/include/thrust/",  "/include/cub/",
    "/include/cccl/",  "/include/crt/",   "/cuda_runtime.h",   ".cudafe1.",
    "/site-packages/", "/dist-packages/", "/.cargo/registry/", NULL};

/* As they are mangled: std, cl, sycl and so on. */
static const char *const framework_namespaces[] = {
    "St",   "9__gnu_cxx", "2cl",    "4sycl", "7hipsycl", "4acpp", "2cv",
    "3cub", "6thrust",    "5boost", "2at",   "3c10",     NULL};

static const char *const cuda_runtime_symbols[] = {
    "libcudart_static_",     "__cudart", "_ZN6cudart",
    "_ZNK6cudart",           "__cuda",   "_Z16cudaLaunchKernel",
    "_ZL16cudaLaunchKernel", NULL};

static bool is_kernel_stub(const char *symbol)
{
    return symbol && strstr(symbol, "__device_stub_");
}

/* A launch goes through a function with the kernel's name, and then a stub named after it. */
static bool is_stub_of(const char *stub, const char *symbol)
{
    if (!symbol || !is_kernel_stub(stub))
        return false;
    if (strncmp(symbol, "_Z", 2) == 0)
        return strstr(stub, symbol) != NULL;
    char mangled[256];
    snprintf(mangled, sizeof mangled, "_Z%zu%s", strlen(symbol), symbol);
    return strstr(stub, mangled) != NULL;
}

static bool is_in_framework_namespace(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    const char *name = symbol + 2 + strspn(symbol + 2, "ZNKRO");
    /* Without an N it is a plain function's name, such as at(). */
    if (name == symbol + 2)
        return strncmp(name, "St", 2) == 0;
    return starts_with_any(name, framework_namespaces);
}

/* `callee` is the symbol of the frame before. */
static owner owner_of(const source_frame *source, const char *callee)
{
    const char *symbol = source->symbol;
    if (is_kernel_stub(symbol) || is_stub_of(callee, symbol))
        return OWNER_CUDA_RUNTIME;
    if (source->file) {
        bool is_installed = starts_with_any(source->file, system_folders) ||
                            contains_any(source->file, framework_files);
        return is_installed ? OWNER_FRAMEWORK : OWNER_USER;
    }
    if (!symbol)
        return OWNER_UNKNOWN;
    if (starts_with_any(symbol, cuda_runtime_symbols) ||
        (strncmp(symbol, "cuda", 4) == 0 && isupper((unsigned char)symbol[4])))
        return OWNER_CUDA_RUNTIME;
    return is_in_framework_namespace(symbol) || strcmp(symbol, "_start") == 0 ? OWNER_FRAMEWORK
                                                                              : OWNER_USER;
}

static const char *module_path(const record_file *file, uint32_t module)
{
    return module ? file->texts + file->modules[module].path : NULL;
}

static opened_module *open_module(place_finder *finder, const record_file *file, uint16_t number)
{
    record_module build = file->modules[number];
    const char *path = file->texts + build.path;
    build.path = 0;
    for (size_t i = 0; i < finder->count; i++)
        if (strcmp(finder->modules[i].path, path) == 0 &&
            memcmp(&finder->modules[i].build, &build, sizeof build) == 0)
            return &finder->modules[i];

    if (!list_grow(&finder->modules, finder->count, 1, sizeof *finder->modules))
        return NULL;
    opened_module *module = &finder->modules[finder->count];
    if (!copy_text(&module->path, path))
        return NULL;
    module->build = build;
    module->symbols = symbols_open(path, build.build_id, build.build_id_size);
    finder->count++;
    return module;
}

/* Gives how many there are, or 0 if memory ran out. */
static size_t sources_of(place_finder *finder, const record_file *file, record_frame frame,
                         const source_frame **sources)
{
    static const source_frame nameless;
    const opened_module *module = open_module(finder, file, frame.module);
    *sources = &nameless;
    if (!module || !module->symbols)
        return module ? 1 : 0;
    const source_frames *found = symbols_find(module->symbols, frame.offset);
    if (!found)
        return 0;
    *sources = found->frames;
    return found->count;
}

/* Leaves the choice without a module if no frame is the user's. */
static bool choose(place_finder *finder, const record_file *file, const record_origin *origin,
                   choice *chosen)
{
    const char *callee = NULL;
    for (uint32_t i = 0; i < origin->frame_count; i++) {
        const source_frame *sources;
        size_t count = sources_of(finder, file, origin->frames[i], &sources);
        if (count == 0)
            return false;
        for (size_t j = 0; j < count; j++) {
            owner whose = owner_of(&sources[j], callee);
            callee = sources[j].symbol;
            /* A frame without a name is taken, unless it turns out to be inside the runtime. */
            if (whose == OWNER_CUDA_RUNTIME)
                *chosen = (choice){0};
            else if (whose != OWNER_FRAMEWORK && !chosen->frame.module)
                *chosen = (choice){origin->frames[i], sources[j]};
            if (chosen->frame.module && whose != OWNER_UNKNOWN)
                return true;
        }
    }
    return true;
}

static bool copy_through(const record_file *file, uint32_t module, trace_place *place)
{
    return !module || copy_text(&place->through, file_name_of(module_path(file, module)));
}

static bool copy_source_file(const source_frame *source, trace_place *place)
{
    if (!source->file)
        return true;
    place->line = source->line;
    if (source->file[0] == '/' || !source->folder || source->folder[0] != '/')
        return copy_text(&place->file, source->file);
    char *path;
    if (asprintf(&path, "%s/%s", source->folder, source->file) < 0)
        return false;
    place->file = path;
    return true;
}

static bool describe_native(const record_file *file, const choice *chosen, trace_place *place)
{
    place->offset = chosen->frame.offset;
    if (chosen->source.symbol && !(place->function = symbols_demangle(chosen->source.symbol)))
        return false;
    return copy_text(&place->module, module_path(file, chosen->frame.module)) &&
           copy_source_file(&chosen->source, place) &&
           copy_through(file, chosen->frame.through, place);
}

static bool describe_script(const record_file *file, const record_origin *origin,
                            trace_place *place)
{
    const record_script *script = &origin->script;
    place->line = origin->script_line > 0 ? origin->script_line : 0;
    return copy_text(&place->function, script->function ? file->texts + script->function : NULL) &&
           copy_text(&place->file, file->texts + script->file) &&
           copy_text(&place->module, file->program) && copy_through(file, script->through, place);
}

bool places_find(place_finder *finder, const record_file *file, uint32_t origin, trace_place *place)
{
    if (origin == 0)
        return true;
    const record_origin *stack = &file->origins[origin];
    choice chosen = {0};
    if (!choose(finder, file, stack, &chosen))
        return false;
    if (chosen.frame.module)
        return describe_native(file, &chosen, place);
    if (stack->script.file)
        return describe_script(file, stack, place);

    chosen.frame = stack->last_resort;
    if (!chosen.frame.module && stack->frame_count > 0)
        chosen.frame = stack->frames[0];
    if (!chosen.frame.module)
        return true;
    const source_frame *sources;
    size_t count = sources_of(finder, file, chosen.frame, &sources);
    if (count == 0)
        return false;
    chosen.source = sources[count - 1];
    return describe_native(file, &chosen, place);
}

void places_close(place_finder *finder)
{
    for (size_t i = 0; i < finder->count; i++) {
        symbols_close(finder->modules[i].symbols);
        free(finder->modules[i].path);
    }
    free(finder->modules);
}
