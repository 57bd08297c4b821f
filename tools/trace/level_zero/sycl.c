/* Whether the program uses sycl::buffer. SYCL's older adapter fills one by memcpy on an integrated
 * GPU, and the calls that it makes look just like those for sycl::malloc_host. */
#include <link.h>
#include <string.h>

#include "agent.h"

/* A part of the mangled name of the class behind every buffer, now and in older runtimes. */
static const char *const buffer_classes[] = {"6detail12buffer_plain", "6detail11buffer_impl"};

static bool is_runtime(const char *path)
{
    const char *slash = strrchr(path, '/');
    return !strncmp(slash ? slash + 1 : path, "libsycl", strlen("libsycl"));
}

static bool names_a_buffer(ElfW(Addr) base, const ElfW(Dyn) * dynamic)
{
    ElfW(Addr) names = 0;
    size_t size = 0;
    for (; dynamic->d_tag != DT_NULL; dynamic++)
        if (dynamic->d_tag == DT_STRTAB)
            names = dynamic->d_un.d_ptr;
        else if (dynamic->d_tag == DT_STRSZ)
            size = dynamic->d_un.d_val;
    /* A dynamic section that is read-only has not been relocated. */
    if (names < base)
        names += base;
    for (size_t i = 0; names && i < sizeof buffer_classes / sizeof *buffer_classes; i++)
        if (memmem((const void *)names, size, buffer_classes[i], strlen(buffer_classes[i])))
            return true;
    return false;
}

static int look_at(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_DYNAMIC && !is_runtime(module->dlpi_name))
            return names_a_buffer(module->dlpi_addr,
                                  (const void *)(module->dlpi_addr + segment->p_vaddr));
    }
    return 0;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds;
    return 1;
}

bool agent_finds_sycl_buffers(void)
{
    static _Atomic unsigned long long loads_searched;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == loads_searched)
        return false;
    if (dl_iterate_phdr(look_at, NULL))
        return true;
    loads_searched = loads;
    return false;
}
