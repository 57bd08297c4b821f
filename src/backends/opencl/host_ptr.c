/* Letting go of a CL_MEM_USE_HOST_PTR buffer. NVIDIA's driver may delete one a little after its
 * release, on a thread of its own. Until then it takes that address for the old pages, even if they
 * have been unmapped and others mapped there, and copies the wrong bytes without an error. */
#include "backends/opencl/backend.h"
#include "os/clock.h"

enum {
    /* Only a caller that has retained the cl_mem makes it take this long. */
    PATIENCE_NS = 1000000000,
    MOST_WAITERS = 256
};

/* Static, since a callback may come after its waiter has given up. */
static atomic_uintptr_t last_ticket;
static atomic_uintptr_t deleted[MOST_WAITERS];

static void CL_CALLBACK note_deletion(cl_mem handle, void *ticket)
{
    (void)handle;
    atomic_store(&deleted[(uintptr_t)ticket % MOST_WAITERS], (uintptr_t)ticket);
}

static bool watch(cl_mem handle, uintptr_t ticket)
{
    return zcb_cl.clSetMemObjectDestructorCallback(handle, note_deletion, (void *)ticket) ==
           CL_SUCCESS;
}

void zcb_opencl_release_host_ptr(zcb_device *device, cl_mem handle)
{
    uintptr_t ticket = atomic_fetch_add(&last_ticket, 1) + 1;
    /* Other drivers may keep a cl_mem for as long as it is some kernel's argument. */
    bool is_watched = zcb_opencl_is_nvidia(zcb_opencl_of(device)) && watch(handle, ticket);
    zcb_cl.clReleaseMemObject(handle);
    uint64_t start = zcb_now();
    uint64_t deadline = start + PATIENCE_NS;
    while (is_watched && atomic_load(&deleted[ticket % MOST_WAITERS]) != ticket &&
           zcb_now() < deadline)
        zcb_nap(start, deadline);
}
