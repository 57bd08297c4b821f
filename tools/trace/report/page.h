/* Lays text out within the screen's width. Any bytes may go in, and only harmless ones come out. */
#ifndef TRACE_REPORT_PAGE_H
#define TRACE_REPORT_PAGE_H

#include <stddef.h>

#include "tools/cli/terminal.h"

#define PAGE_WIDTH 100

typedef struct page {
    FILE *stream; /* NULL to count the lines only */
    size_t lines;
    size_t column;
    size_t indent;
    size_t lines_left; /* that the paragraph may still begin */
    bool is_cut;
} page;

/* A paragraph wraps to its indent, and is cut short after so many lines. */
void page_begin(page *out, size_t indent, size_t most_lines);
void page_end(page *out);

/* Pads the line up to the column. */
void page_tab(page *out, size_t column);

__attribute__((format(printf, 3, 4))) void page_put(page *out, style look, const char *format, ...);

#endif
