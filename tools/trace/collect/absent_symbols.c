/* For a build without libdw. */
#include "tools/trace/collect/symbols.h"

#include <string.h>

const char *const symbols_limitation =
    "This zcbuf was built without libdw, so places in compiled code have no function or line.";

symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size)
{
    (void)path;
    (void)build_id;
    (void)build_id_size;
    return NULL;
}

void symbols_close(symbols *module)
{
    (void)module;
}

const source_frames *symbols_find(symbols *module, uint32_t offset)
{
    (void)module;
    (void)offset;
    return NULL;
}

char *symbols_demangle(const char *symbol)
{
    return strdup(symbol);
}
