/* Puts a shim in front of each driver function that the library looks up. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver_calls.h"

/* Every argument of these APIs is a word, and the caller clears the stack, so one signature with
 * more than any of them has passes them all on. */
typedef uintptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k,        \
        word l, word m, word n
typedef word any_function(PARAMETERS);

typedef struct shim {
    char name[64];
    any_function *real;
    driver_call call;
} shim;

enum {
    MOST_SHIMS = 256
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shim shims[MOST_SHIMS];
static size_t shim_count;

static word shim_for(const char *name, word real);

static word call_real(const shim *self, const word *w)
{
    return self->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                      w[12], w[13]);
}

static word call_through(const shim *self, const void *caller, const word *arguments)
{
    const driver_call *call = &self->call;
    if (call->name_at)
        return shim_for((const char *)arguments[call->name_at - 1], call_real(self, arguments));
    call_site site = {self->name,       call->kind, self->name, caller, __builtin_frame_address(0),
                      call->never_lasts};
    if (!plan_fails(&site))
        return call_real(self, arguments);

    /* A wait that keeps failing stands for work that has failed, and such work runs no longer. */
    if (call->waits && plan_mode() != FAULT_ONCE)
        call_real(self, arguments);
    int error = call->errors[plan_mode()];
    if (call->code_at && arguments[call->code_at - 1])
        *(int *)arguments[call->code_at - 1] = error;
    return call->gives_object ? 0 : (word)error;
}

#define EIGHT(X, p)                                                                                \
    X(p##0)                                                                                        \
    X(p##1)                                                                                        \
    X(p##2)                                                                                        \
    X(p##3)                                                                                        \
    X(p##4)                                                                                        \
    X(p##5)                                                                                        \
    X(p##6)                                                                                        \
    X(p##7)
#define SIXTY_FOUR(X, p)                                                                           \
    EIGHT(X, p##0)                                                                                 \
    EIGHT(X, p##1)                                                                                 \
    EIGHT(X, p##2) EIGHT(X, p##3) EIGHT(X, p##4) EIGHT(X, p##5) EIGHT(X, p##6) EIGHT(X, p##7)
#define EACH_OCTAL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)

#define DEFINE_ENTRY(number)                                                                       \
    __attribute__((no_sanitize("address", "undefined"))) static word entry_##number(PARAMETERS)    \
    {                                                                                              \
        return call_through(&shims[number], __builtin_return_address(0),                           \
                            (const word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n});             \
    }
#define NAME_ENTRY(number) entry_##number,

EACH_OCTAL(DEFINE_ENTRY)
static any_function *const entries[MOST_SHIMS] = {EACH_OCTAL(NAME_ENTRY)};

static word shim_for(const char *name, word real)
{
    driver_call call;
    if (!real || !describe_driver_call(name, &call))
        return real;
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < shim_count && ((word)shims[at].real != real || strcmp(shims[at].name, name) != 0))
        at++;
    if (at == MOST_SHIMS)
        abort();
    if (at == shim_count) {
        shims[shim_count++] = (shim){.real = (any_function *)real, .call = call};
        snprintf(shims[at].name, sizeof shims[at].name, "%s", name);
    }
    pthread_mutex_unlock(&lock);
    return (word)entries[at];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(dlopen) __real_dlopen, __wrap_dlopen;
__typeof__(dlsym) __real_dlsym, __wrap_dlsym;

void *__wrap_dlopen(const char *file, int flags)
{
    bool fails = plan_fails(SITE("dlopen", CALL_SYSTEM, "cannot open|was found"));
    return __real_dlopen(fails ? "/dev/null/missing.so" : file, flags);
}

void *__wrap_dlsym(void *library, const char *name)
{
    if (plan_fails(SITE("dlsym", CALL_LOOK_UP, "lacks")))
        return NULL;
    return (void *)shim_for(name, (word)__real_dlsym(library, name));
}
/* NOLINTEND(bugprone-reserved-identifier) */
