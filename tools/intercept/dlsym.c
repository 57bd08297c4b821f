/* Gives our entries to programs that open an OpenCL library and look its functions up. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

#include "tools/intercept/chain.h"
#include "tools/intercept/drivers.h"
#include "tools/intercept/objects.h"
#include "tools/intercept/routes.h"

/* Comes back in two registers. */
typedef struct reply {
    void *answer;
    symbol_finder ask_instead;
} reply;

reply intercept_dlsym(void *handle, const char *name, const void *caller);

/* RTLD_NEXT and RTLD_DEFAULT depend on dlsym's return address, so the next dlsym has to be reached
 * by a jump, which C cannot promise. */
#if defined(__x86_64__)
#define DLSYM_BODY                                                                                 \
    "endbr64\n"                                                                                    \
    "mov (%rsp), %rdx\n"                                                                           \
    "sub $24, %rsp\n"                                                                              \
    ".cfi_adjust_cfa_offset 24\n"                                                                  \
    "mov %rdi, (%rsp)\n"                                                                           \
    "mov %rsi, 8(%rsp)\n"                                                                          \
    "call intercept_dlsym\n"                                                                       \
    "mov (%rsp), %rdi\n"                                                                           \
    "mov 8(%rsp), %rsi\n"                                                                          \
    "add $24, %rsp\n"                                                                              \
    ".cfi_adjust_cfa_offset -24\n"                                                                 \
    "test %rdx, %rdx\n"                                                                            \
    "jz 1f\n"                                                                                      \
    "jmp *%rdx\n"                                                                                  \
    "1: ret\n"
#elif defined(__aarch64__)
#define DLSYM_BODY                                                                                 \
    "hint 34\n" /* bti c */                                                                        \
    "stp x29, x30, [sp, -32]!\n"                                                                   \
    ".cfi_adjust_cfa_offset 32\n"                                                                  \
    ".cfi_offset x29, -32\n"                                                                       \
    ".cfi_offset x30, -24\n"                                                                       \
    "mov x29, sp\n"                                                                                \
    "stp x0, x1, [sp, 16]\n"                                                                       \
    "mov x2, x30\n"                                                                                \
    "bl intercept_dlsym\n"                                                                         \
    "mov x16, x1\n"                                                                                \
    "cbz x16, 1f\n"                                                                                \
    "ldp x0, x1, [sp, 16]\n"                                                                       \
    "1: ldp x29, x30, [sp], 32\n"                                                                  \
    ".cfi_adjust_cfa_offset -32\n"                                                                 \
    ".cfi_restore x29\n"                                                                           \
    ".cfi_restore x30\n"                                                                           \
    "cbz x16, 2f\n"                                                                                \
    "br x16\n"                                                                                     \
    "2: ret\n"
#else
#error "dlsym is wrapped for x86-64 and aarch64 only"
#endif

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n" DLSYM_BODY ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection\n");

static reply stand_aside(void)
{
    return (reply){.ask_instead = objects_next_dlsym()};
}

/* Leaves dlerror as dlsym would. */
static reply give(void *function, const char *name)
{
    if (function)
        dlerror();
    else
        objects_symbol(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
    return (reply){.answer = function};
}

static bool comes_before_us(const void *caller)
{
    const struct link_map *holder = objects_holder(caller);
    for (const struct link_map *map = objects_holder(&routes_hooks); map; map = map->l_prev)
        if (map == holder)
            return true;
    return false;
}

/* Our own symbols must not make OpenCL seem to exist. */
static reply look_globally(const char *name, void *found, const void *caller)
{
    if (!found || chain_owns(found))
        found = routes_linked_symbol(name, caller);
    if (routes_entry(&entries_looked_up, name))
        return found && routes_open_linked(caller) ? stand_aside() : give(found, name);
    if (routes_linked_symbol(LANDMARK, caller) && routes_open_linked(caller))
        found = chain_extension(name, found);
    return give(found, name);
}

static bool is_opencl_library(const void *address)
{
    void *landmark = objects_symbol_near(address, LANDMARK);
    return landmark && objects_holder(landmark) == objects_holder(address);
}

/* A loader asks a driver for these by name, and gets the rest from the driver's own table. */
static bool is_loaders_question(const char *name, const void *caller, bool of_whole_library)
{
    if (strcmp(name, "clGetExtensionFunctionAddress") != 0 &&
        strcmp(name, "clGetPlatformInfo") != 0 && strcmp(name, "clIcdGetPlatformIDsKHR") != 0)
        return false;
    return is_opencl_library(caller) || !of_whole_library;
}

static reply look_in_library(void *handle, const char *name, void *found, const void *caller)
{
    void *landmark = objects_symbol(handle, LANDMARK);
    if (is_loaders_question(name, caller, landmark != NULL)) {
        if (found && strcmp(name, "clGetExtensionFunctionAddress") == 0) {
            objects_rebind(found);
            if (!entries_in_call() && !drivers_are_calling(NULL))
                routes_note_stray_loader(caller);
            drivers_add(found);
        }
        return stand_aside();
    }
    if (!landmark || chain_owns(landmark) || routes_lead_to(caller) ||
        !routes_open_looked_up(landmark))
        return stand_aside();
    void *entry = routes_entry(&entries_looked_up, name);
    if (!entry)
        entry = chain_extension(name, found);
    else if (found != routes_entry(&routes_onward[LOOKED_UP], name))
        return stand_aside(); /* a wrapper, which will call the library in its turn */
    else if (!found)
        entry = NULL;
    return entry == found ? stand_aside() : give(entry, name);
}

/* A global look-up finds the library's exported symbols without help. */
static reply look_for_level_zero(void *handle, const char *name, const void *caller)
{
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT || chain_owns(caller))
        return stand_aside();
    void *found = objects_symbol(handle, name);
    void *entry = found && !chain_owns(found) ? intercept_level_zero(name, found) : found;
    return entry == found ? stand_aside() : give(entry, name);
}

__attribute__((used)) reply intercept_dlsym(void *handle, const char *name, const void *caller)
{
    if (intercept_level_zero && name && name[0] == 'z' && name[1] == 'e' && name[2] == 'I')
        return look_for_level_zero(handle, name, caller);
    if (!name || !routes_is_opencl_name(name) || !chain_leads())
        return stand_aside();
    bool is_for_layers = strstr(name, "Layer") != NULL;
    if (is_for_layers && handle != RTLD_DEFAULT)
        return stand_aside();
    if (handle == RTLD_NEXT)
        return comes_before_us(caller) && !chain_symbol_beyond(name) ? give(NULL, name)
                                                                     : stand_aside();
    void *found = objects_symbol(handle, name);
    if (handle == RTLD_DEFAULT)
        return look_globally(name, found, caller);
    if (chain_owns(found))
        return look_globally(name, found, NULL);
    return look_in_library(handle, name, found, caller);
}
