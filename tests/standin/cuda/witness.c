#include "witness.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_locked(void *page)
{
    return msync(page, page_size(), MS_INVALIDATE) != 0 && errno == EBUSY;
}

/* By number, because the sanitizers turn mlock and munlock into nothing. */
static void *lock(CUdeviceptr address)
{
    static bool warned;
    void *page = page_of(address);
    if (syscall(SYS_mlock, page, page_size()) == 0 && is_locked(page))
        return page;
    if (!warned)
        fputs("CUDA stand-in: mlock failed, so a stale registration may go unnoticed\n", stderr);
    warned = true;
    return NULL;
}

void witness_place(region *registration)
{
    registration->witnesses[0] = lock(registration->host);
    registration->witnesses[1] = lock(registration->host + registration->size - 1);
}

bool witness_saw_replacement(const region *registration)
{
    for (size_t i = 0; i < 2; i++)
        if (registration->witnesses[i] && !is_locked(registration->witnesses[i]))
            return true;
    return false;
}

static bool is_in_use(const void *page)
{
    const region *each;
    for (size_t cursor = 0; (each = object_next(STANDIN_CUDA_REGISTRATION, &cursor));)
        if (each->witnesses[0] == page || each->witnesses[1] == page)
            return true;
    return false;
}

void witness_remove(const region *registration)
{
    for (size_t i = 0; i < 2; i++)
        if (registration->witnesses[i] && !is_in_use(registration->witnesses[i]))
            syscall(SYS_munlock, registration->witnesses[i], page_size());
}
