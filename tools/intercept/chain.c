#include "tools/intercept/chain.h"

#include <dlfcn.h>

#include "tools/intercept/objects.h"
#include "tools/intercept/routes.h"

/* The number in the exported name changes with this struct. */
typedef struct member {
    const struct member *(*next)(void);
    void *(*symbol_beyond)(const char *name);
    const cl_icd_dispatch *(*install)(const cl_icd_dispatch *driver);
    void *(*extension)(const char *name, void *found);
    void (*uncovered)(const char *path);
} member;

EXPORTED const member *zcbuf_intercept_1(void);

cl_icd_dispatch intercept_next;

static cl_icd_dispatch installed; /* as the library left it */
static cl_icd_dispatch offered;   /* the same, with the look-ups of extensions taken over */

static const member *find_member(void *handle)
{
    const member *(*get)(void) =
        (const member *(*)(void))objects_symbol(handle, "zcbuf_intercept_1");
    return get ? get() : NULL;
}

static const member *next_member(void)
{
    static _Atomic(const member *) next;
    static atomic_bool known;
    if (!known) {
        next = find_member(RTLD_NEXT);
        known = true;
    }
    return next;
}

static const member self = {next_member, chain_symbol_beyond, chain_install, chain_extension,
                            chain_uncovered};

const member *zcbuf_intercept_1(void)
{
    return &self;
}

void chain_prepare(void)
{
    for (const member *other = &self; other;)
        other = other->next();
}

bool chain_leads(void)
{
    const member *first = find_member(RTLD_DEFAULT);
    for (const member *other = first; other; other = other->next())
        if (other == &self)
            return other == first;
    return true;
}

bool chain_owns(const void *address)
{
    const struct link_map *holder = objects_holder(address);
    for (const member *other = find_member(RTLD_DEFAULT); holder && other; other = other->next())
        if (objects_holder(other) == holder)
            return true;
    return false;
}

void *chain_symbol_beyond(const char *name)
{
    void *found = objects_symbol(RTLD_NEXT, name);
    const member *next = next_member();
    return next && chain_owns(found) ? next->symbol_beyond(name) : found;
}

void *intercept_next_named(const char *name)
{
    return routes_entry(&intercept_next, name);
}

/* Some drivers give out core functions in this way too. */
static void *offer(cl_platform_id platform, const char *name, void *found)
{
    if (!name)
        return found;
    void *hook = routes_entry(&offered, name);
    if (!hook)
        return intercept_extension(platform, name, found);
    return found && hook != intercept_next_named(name) ? hook : found;
}

static void *look_up(const char *name)
{
    return offer(NULL, name, installed.clGetExtensionFunctionAddress(name));
}

static void *look_up_for_platform(cl_platform_id platform, const char *name)
{
    return offer(platform, name,
                 installed.clGetExtensionFunctionAddressForPlatform(platform, name));
}

const cl_icd_dispatch *chain_install(const cl_icd_dispatch *driver)
{
    const member *next = next_member();
    intercept_next = *(next ? next->install(driver) : driver);
    installed = intercept_next;
    intercept_install(&installed);
    offered = installed;
    if (offered.clGetExtensionFunctionAddress)
        offered.clGetExtensionFunctionAddress = look_up;
    if (offered.clGetExtensionFunctionAddressForPlatform)
        offered.clGetExtensionFunctionAddressForPlatform = look_up_for_platform;
    return &offered;
}

void *chain_extension(const char *name, void *found)
{
    const member *next = next_member();
    return intercept_extension(NULL, name, next ? next->extension(name, found) : found);
}

void chain_uncovered(const char *path)
{
    const member *next = next_member();
    if (next)
        next->uncovered(path);
    intercept_uncovered(path);
}
