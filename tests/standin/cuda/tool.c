#include "tool.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static const standin_cuda_tool *_Atomic attached;
static _Thread_local uint32_t call_id;

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        initialize();
}

void tool_inject(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inject);
}

void standin_cuda_attach(const standin_cuda_tool *tool)
{
    attached = tool;
}

uint64_t standin_cuda_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool tool_begin(const char *function, const void *arguments)
{
    static atomic_uint calls;
    if (!attached || call_id)
        return false;
    call_id = ++calls;
    attached->called(function, arguments, call_id, NULL);
    return true;
}

CUresult tool_end(const char *function, const void *arguments, CUresult result)
{
    attached->called(function, arguments, call_id, &result);
    call_id = 0;
    return result;
}

uint32_t tool_call_id(void)
{
    return call_id;
}

void tool_report(const standin_cuda_move *move)
{
    if (attached)
        attached->moved(move);
}
