/* What a program's or a library's file says about an address. */
#ifndef TRACE_SYMBOLS_H
#define TRACE_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

typedef struct symbols symbols;

/* The texts last until the symbols are closed. Any of them may be NULL. */
typedef struct source_frame {
    const char *symbol; /* mangled, if the language does that */
    const char *folder; /* that a relative file is in */
    const char *file;
    int line;
} source_frame;

enum {
    MOST_SOURCE_FRAMES = 64
};

/* The functions that were inlined at an address, the innermost first, and then the real one. */
typedef struct source_frames {
    size_t count; /* at least 1 */
    source_frame frames[];
} source_frames;

/* NULL if the file cannot be read, or is no longer the build that the process had loaded. */
symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size);
void symbols_close(symbols *module);

/* NULL if memory ran out. */
const source_frames *symbols_find(symbols *module, uint32_t offset);

/* The name as its author wrote it, for the caller to free. NULL if memory ran out. */
char *symbols_demangle(const char *symbol);

/* A remark on what this build cannot do, or NULL. */
extern const char *const symbols_limitation;

#endif
