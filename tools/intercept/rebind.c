/* A preloaded symbol also captures the calls that a driver makes to itself. A return address cannot
 * tell those from the program's, since either may be a tail call, so the driver's references are
 * pointed back at its own functions. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/intercept/chain.h"
#include "tools/intercept/objects.h"
#include "tools/intercept/routes.h"

#if defined(__x86_64__)
#define JUMP_SLOT R_X86_64_JUMP_SLOT
#else
#define JUMP_SLOT R_AARCH64_JUMP_SLOT
#endif

typedef struct rebinding {
    void *handle;
    const struct link_map *map;
    uintptr_t sealed_start, sealed_end; /* made read-only once it was relocated */
} rebinding;

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

static void find_sealed_pages(rebinding *job)
{
    loaded_object object;
    for (size_t i = 0; objects_at(i, &object); i++) {
        for (size_t j = 0; object.base == job->map->l_addr && j < object.segment_count; j++) {
            const ElfW(Phdr) *segment = &object.segments[j];
            if (segment->p_type != PT_GNU_RELRO)
                continue;
            job->sealed_start = page_of(object.base + segment->p_vaddr);
            job->sealed_end = page_of(object.base + segment->p_vaddr + segment->p_memsz);
        }
    }
}

static uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The dynamic linker has added the base already, unless the section is read-only. */
static const void *dynamic_table(const struct link_map *map, ElfW(Sxword) tag)
{
    uintptr_t value = dynamic_value(map, tag);
    return (const void *)(value < map->l_addr ? value + map->l_addr : value);
}

static void store(const rebinding *job, void **slot, void *function)
{
    uintptr_t page = page_of((uintptr_t)slot);
    bool sealed = page >= job->sealed_start && page < job->sealed_end;
    if (sealed && mprotect((void *)page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = function;
    if (sealed)
        mprotect((void *)page, 1, PROT_READ);
}

static void rebind_table(const rebinding *job, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
    const ElfW(Rela) *relocations = dynamic_table(job->map, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(job->map, DT_SYMTAB);
    const char *names = dynamic_table(job->map, DT_STRTAB);
    size_t count = dynamic_value(job->map, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (!routes_is_opencl_name(name) || !chain_owns(objects_symbol(RTLD_DEFAULT, name)))
            continue;
        void **slot = (void **)(job->map->l_addr + relocations[i].r_offset);
        void *own = objects_symbol(job->handle, name);
        bool may_be_unbound = ELF64_R_TYPE(relocations[i].r_info) == JUMP_SLOT;
        if (own && (may_be_unbound || chain_owns(*slot)))
            store(job, slot, own);
    }
}

void objects_rebind(const void *address)
{
    rebinding job = {.handle = objects_open(address), .map = objects_holder(address)};
    if (!job.handle)
        return;
    find_sealed_pages(&job);
    rebind_table(&job, DT_JMPREL, DT_PLTRELSZ);
    rebind_table(&job, DT_RELA, DT_RELASZ);
    dlclose(job.handle);
}
