/* Scenes in which what counts is where a call came from, or what was loaded. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "agent.h"
#include "subject.h"

typedef void relay(int depth, int line);

static void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    return library;
}

static void look_up(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    REQUIRE(symbol);
    memcpy(function, &symbol, sizeof symbol);
}

__attribute__((always_inline)) static inline void own_helper(void)
{
    agent_copy(__LINE__);
}

__attribute__((always_inline)) static inline void header_helper(int line);

static void own_code(char **arguments)
{
    (void)arguments;
    own_helper();
    own_helper();
    header_helper(__LINE__);
    cudaMemcpy(__LINE__);
    launch_brighten(__LINE__);
    queue_copy(__LINE__);
}

static void mangled(char **arguments)
{
    (void)arguments;
    camera_upload();
}

static void framework(char **arguments)
{
    relay *call;
    look_up(open_library(arguments[0]), "framework_relay", &call);
    call(60, __LINE__);
    call(30, __LINE__);
}

static void framework_thread(char **arguments)
{
    void *(*work)(void *);
    look_up(open_library(arguments[0]), "relay_on_thread", &work);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);
    pthread_join(thread, NULL);
}

/* The arguments are pairs of a path and a function. */
static void plug_ins(char **arguments)
{
    for (; *arguments; arguments += 2) {
        void *library = open_library(arguments[0]);
        relay *call;
        look_up(library, arguments[1], &call);
        call(2, 0);
        REQUIRE(dlclose(library) == 0);
    }
}

static void relative_plug_in(char **arguments)
{
    relay *call;
    REQUIRE(chdir(arguments[0]) == 0);
    look_up(open_library(arguments[1]), "first_relay", &call);
    REQUIRE(chdir("/") == 0);
    call(0, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): every leaf has a stack of its own.
__attribute__((noinline)) static void branch(int depth)
{
    if (depth == 0) {
        agent_copy(__LINE__);
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
}

static void tree(char **arguments)
{
    (void)arguments;
    branch(TREE_DEPTH);
}

/* After the library come the things to do with it. */
static void load(char **arguments)
{
    open_library(*arguments++);
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "attach") == 0)
            trace_attach(TRACE_OPENCL);
        else if (strcmp(*arguments, "vanish") == 0)
            _exit(0);
        else
            REQUIRE(prctl(PR_SET_NAME, *arguments) == 0);
    }
}

static void beside_interpreter(char **arguments)
{
    REQUIRE(dlopen(arguments[0], RTLD_NOW | RTLD_GLOBAL));
    for (int i = 0; i < 3; i++)
        agent_copy(__LINE__);
}

const scene place_scenes[] = {
    {"own_code", own_code},
    {"mangled", mangled},
    {"framework", framework},
    {"framework_thread", framework_thread},
    {"plug_ins", plug_ins},
    {"relative_plug_in", relative_plug_in},
    {"tree", tree},
    {"load", load},
    {"beside_interpreter", beside_interpreter},
    {NULL, NULL},
};

#line 1 "/usr/include/CL/opencl.hpp"
static inline void header_helper(int line)
{
    agent_copy(line);
}
