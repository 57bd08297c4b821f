/* The loader's functions that we stand in front of, to learn that it has started. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "agent.h"

#define LOADER "libze_loader.so.1"

/* Under a name of our own, since only newer headers declare it, and its types. */
ZE_DLLEXPORT ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
                                      void *desc) __asm__("zeInitDrivers");
ZE_DLLEXPORT ze_result_t zelGetTracerApiProcAddrTable(ze_api_version_t version, void *table);

/* As in tools/intercept/intercept.h, which needs OpenCL's headers. */
void *intercept_level_zero(const char *name, void *found);

static void *open_holder(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *take_symbol(void *library, const char *name)
{
    if (!library)
        return NULL;
    void *found = dlsym(library, name);
    dlclose(library);
    return found;
}

static bool is_ours(const void *address)
{
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr(&agent_queries, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* What the caller would have reached without us. A plug-in's loader is in that plug-in's scope
 * alone, and a tail call hides the plug-in. */
static void *find_next(const char *name, const void *caller)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = take_symbol(open_holder(caller), name);
    if (!found || is_ours(found))
        found = take_symbol(dlopen(LOADER, RTLD_LAZY | RTLD_NOLOAD), name);
    dlerror();
    return found;
}

/* The loader is never closed: if it were opened again, it would have lost our tracer. */
static ze_result_t attach_after(const void *next, ze_result_t result)
{
    if (result == ZE_RESULT_SUCCESS && trace_is_wanted()) {
        agent_attach(open_holder(next));
        dlerror();
    }
    return result;
}

#define NEXT(name) find_next(name, __builtin_return_address(0))

/* However the program reached it, the loader calls this export of its own as the last step of
 * setting up. So this catches dlopen with dlsym too, which is how SYCL's adapters do it. */
ze_result_t zelGetTracerApiProcAddrTable(ze_api_version_t version, void *table)
{
    __typeof__(zelGetTracerApiProcAddrTable) *next = NEXT("zelGetTracerApiProcAddrTable");
    return next ? attach_after(next, next(version, table)) : ZE_RESULT_ERROR_UNINITIALIZED;
}

/* The rest is for a loader that was linked with -Bsymbolic, whose own calls pass us by. */

ZE_DLLEXPORT ze_result_t zeInit(ze_init_flags_t flags)
{
    __typeof__(zeInit) *next = NEXT("zeInit");
    return next ? attach_after(next, next(flags)) : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc)
{
    __typeof__(init_drivers) *next = NEXT("zeInitDrivers");
    return next ? attach_after(next, next(count, drivers, desc)) : ZE_RESULT_ERROR_UNINITIALIZED;
}

static _Atomic(void *) found_init, found_init_drivers;

static ze_result_t looked_up_init(ze_init_flags_t flags)
{
    __typeof__(zeInit) *next = found_init;
    return attach_after(next, next(flags));
}

static ze_result_t looked_up_init_drivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc)
{
    __typeof__(init_drivers) *next = found_init_drivers;
    return attach_after(next, next(count, drivers, desc));
}

/* An entry serves the first loader that it was asked of, which therefore stays open. */
static void *stand_in(void *entry, _Atomic(void *) *next, void *found)
{
    if (!trace_is_wanted() || !take_symbol(open_holder(found), "zelTracerCreate"))
        return found;
    void *present = NULL;
    if (atomic_compare_exchange_strong(next, &present, found))
        open_holder(found);
    return *next == found ? entry : found;
}

void *intercept_level_zero(const char *name, void *found)
{
    if (strcmp(name, "zeInit") == 0)
        return stand_in(looked_up_init, &found_init, found);
    if (strcmp(name, "zeInitDrivers") == 0)
        return stand_in(looked_up_init_drivers, &found_init_drivers, found);
    return found;
}
