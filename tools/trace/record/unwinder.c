/* libunwind remembers the shape of each frame, which makes it many times faster than backtrace. */
#include "tools/trace/record/unwinder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/trace/record/store.h"

typedef int list_function(void **addresses, int most);

static atomic_bool is_prepared;
static list_function *_Atomic fast_list;

/* libunwind keeps a pipe, and would read and write the program's files if they took its numbers.
 * A program that closes all descriptors closes this one too, which is known by its position. */
static int canary = -1;
enum {
    CANARY_POSITION = 0x7a636275
};

static list_function *load_libunwind(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "unw_backtrace") : NULL;
    if (!symbol)
        dlerror(); /* or the program would find our error */
    list_function *list;
    memcpy(&list, &symbol, sizeof list);
    return list;
}

/* Other threads use backtrace meanwhile: one that waited here might hold the loader's lock. */
void unwinder_prepare(void)
{
    if (is_prepared || atomic_exchange(&is_prepared, true))
        return;
    void *address;
    backtrace(&address, 1); /* loads libgcc */
    list_function *list = load_libunwind();
    if (!list)
        return;
    store_hold_forks();
    list(&address, 1); /* opens the pipe */
    store_allow_forks();
    canary = memfd_create("zcbuf-trace", MFD_CLOEXEC);
    if (lseek(canary, CANARY_POSITION, SEEK_SET) == CANARY_POSITION)
        fast_list = list;
}

size_t unwinder_list(void **addresses, size_t most, bool code_has_changed)
{
    list_function *list = fast_list;
    /* Nothing makes libunwind forget a frame, and other code may come to the same address. */
    if (list && (code_has_changed || lseek(canary, 0, SEEK_CUR) != CANARY_POSITION))
        fast_list = list = NULL;
    int count = (list ? list : backtrace)(addresses, (int)most);
    return count > 0 ? (size_t)count : 0;
}
