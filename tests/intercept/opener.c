/* Links no OpenCL. Takes pairs of arguments: how to use a library, and its name. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tests/intercept/work.h"

static void *open_library(const char *file, int scope)
{
    void *library = dlopen(file, RTLD_LAZY | scope);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return library;
}

static void *find(void *handle, const char *name)
{
    dlerror();
    void *function = dlsym(handle, name);
    if ((dlerror() == NULL) != (function != NULL))
        printf("wrong-dlerror:%s ", name);
    return function;
}

static void work_with(void *handle)
{
#define FIND(name) cl.name = (__typeof__(cl.name))find(handle, #name);
    WORK_CALLS(FIND)
    work();
}

static void work_by_version(void *handle)
{
#define FIND_VERSION(name) cl.name = (__typeof__(cl.name))dlvsym(handle, #name, "OPENCL_1.0");
    WORK_CALLS(FIND_VERSION)
    work();
}

static void call_platforms_extension(void *handle)
{
    FIND(clGetPlatformIDs)
    FIND(clGetExtensionFunctionAddressForPlatform)
    cl_platform_id platform;
    if (cl.clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS)
        ((void (*)(void))cl.clGetExtensionFunctionAddressForPlatform(platform, "clDelegate"))();
}

static void say_what_exists(const char *name)
{
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, open_library(NULL, 0),
                       open_library("libc.so.6", 0)};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        printf("%s ", find(handles[i], name) ? "yes" : "no");
}

static void act(const char *how, const char *what)
{
    if (strcmp(how, "dlsym") == 0) {
        work_with(open_library(what, RTLD_LOCAL));
    } else if (strcmp(how, "dlvsym") == 0) {
        work_by_version(open_library(what, RTLD_LOCAL));
    } else if (strcmp(how, "global") == 0) {
        open_library(what, RTLD_GLOBAL);
        work_with(RTLD_DEFAULT);
    } else if (strcmp(how, "plug-in") == 0) {
        ((int (*)(void))find(open_library(what, RTLD_LOCAL), "main"))();
    } else if (strcmp(how, "load") == 0) {
        open_library(what, RTLD_GLOBAL);
    } else if (strcmp(how, "extension") == 0) {
        ((void (*)(void))find(open_library(what, RTLD_LOCAL), "clMadeUp"))();
    } else if (strcmp(how, "delegate") == 0) {
        call_platforms_extension(open_library(what, RTLD_LOCAL));
    } else if (strcmp(how, "exists") == 0) {
        say_what_exists(what);
    } else {
        /* The first listener comes straight after the program, so it has to be the one found. */
        bool same = find(RTLD_NEXT, what) == find(RTLD_DEFAULT, what);
        printf("%s ", same ? "same" : "different");
    }
}

int main(int count, char **arguments)
{
    for (int i = 1; i + 1 < count; i += 2)
        act(arguments[i], arguments[i + 1]);
    return 0;
}
