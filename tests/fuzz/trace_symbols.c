/* Stands in for libdw, so that a made-up path opens no file. A module's path is taken for
 * "SYMBOL,FILE,FOLDER", of which the last parts may be missing, and an offset for the line. */
#include <string.h>

#include "target.h"
#include "tools/trace/collect/symbols.h"

struct symbols {
    char *text;
    source_frames *found;
};

const char *const symbols_limitation = NULL;

symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size)
{
    if (memchr(build_id, 0xFF, build_id_size))
        return NULL;
    symbols *module = malloc(sizeof *module);
    PROMISE(module);
    *module = (symbols){strdup(path), calloc(1, sizeof(source_frames) + sizeof(source_frame))};
    PROMISE(module->text && module->found);
    source_frame *frame = module->found->frames;
    char *rest = *path ? module->text : NULL;
    frame->symbol = strsep(&rest, ",");
    frame->file = strsep(&rest, ",");
    frame->folder = rest;
    module->found->count = 1;
    return module;
}

void symbols_close(symbols *module)
{
    if (!module)
        return;
    free(module->text);
    free(module->found);
    free(module);
}

const source_frames *symbols_find(symbols *module, uint32_t offset)
{
    module->found->frames[0].line = (int)offset;
    return module->found;
}

char *symbols_demangle(const char *symbol)
{
    return strdup(symbol);
}
