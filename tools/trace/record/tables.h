/* Finds an entry of the locked file, or adds it. Each call gives 0 if there is no room. */
#ifndef TRACE_TABLES_H
#define TRACE_TABLES_H

#include <stdbool.h>

#include "tools/trace/record/layout.h"

/* Paths and symbols leave room for the names of the API's functions. */
record_text tables_place_text(record_file *file, const char *text);
record_text tables_function_text(record_file *file, const char *text);

uint16_t tables_module(record_file *file, const record_module *module);

uint32_t tables_find_origin(const record_file *file, const record_origin *origin);
uint32_t tables_add_origin(record_file *file, const record_origin *origin);

/* There is always room: as the table fills, keys lose first their place and then their details. */
uint32_t tables_slot(record_file *file, record_key key);

uint64_t tables_hash(uint64_t seed, const void *data, size_t size);

#endif
