#include "tools/trace/report/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/text.h"
#include "tools/trace/report/words.h"

#define ELLIPSIS "..."

/* The text is UTF-8 by now. Whatever may be a wide character is taken for one. */
static size_t length_of(char lead)
{
    unsigned char byte = (unsigned char)lead;
    return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

static size_t columns_of(char lead)
{
    return length_of(lead) > 2 ? 2 : 1;
}

static size_t word_columns(const char *text)
{
    size_t columns = 0;
    for (; *text && *text != ' '; text += length_of(*text))
        columns += columns_of(*text);
    return columns;
}

static void emit(page *out, const char *bytes, size_t length, size_t columns)
{
    if (out->stream)
        fprintf(out->stream, "%.*s", (int)length, bytes);
    out->column += columns;
}

void page_tab(page *out, size_t column)
{
    if (column <= out->column)
        return;
    if (out->stream)
        fprintf(out->stream, "%*s", (int)(column - out->column), "");
    out->column = column;
}

void page_begin(page *out, size_t indent, size_t most_lines)
{
    out->indent = indent;
    out->lines_left = most_lines - 1;
    out->is_cut = false;
}

void page_end(page *out)
{
    emit(out, "\n", 1, 0);
    out->column = 0;
    out->lines++;
}

static size_t room(const page *out)
{
    size_t width = out->lines_left ? PAGE_WIDTH : PAGE_WIDTH - strlen(ELLIPSIS);
    return width > out->column ? width - out->column : 0;
}

static void wrap(page *out)
{
    if (!out->lines_left) {
        emit(out, ELLIPSIS, strlen(ELLIPSIS), strlen(ELLIPSIS));
        out->is_cut = true;
        return;
    }
    out->lines_left--;
    page_end(out);
    page_tab(out, out->indent);
}

/* A word that is longer than a line is broken where it stands. */
static bool breaks_at(const page *out, const char *space)
{
    size_t next = word_columns(space + 1);
    return !room(out) || (next >= room(out) && next <= PAGE_WIDTH - out->indent && out->lines_left);
}

static void flow(page *out, const char *text)
{
    for (; *text && !out->is_cut; text += length_of(*text)) {
        if (*text == ' ' && breaks_at(out, text)) {
            wrap(out);
            continue;
        }
        if (columns_of(*text) > room(out))
            wrap(out);
        if (!out->is_cut)
            emit(out, text, length_of(*text), columns_of(*text));
    }
}

static char *made_harmless(const char *text)
{
    char *harmless = NULL;
    size_t size;
    FILE *stream = open_memstream(&harmless, &size);
    if (!stream)
        return NULL;
    text_print(stream, text);
    return finish_text(stream, &harmless);
}

void page_put(page *out, style look, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    char *harmless = made_harmless(text);
    bool styled = out->stream && look != STYLE_PLAIN;
    if (styled)
        terminal_style(out->stream, look);
    flow(out, harmless ? harmless : ELLIPSIS);
    if (styled)
        terminal_style(out->stream, STYLE_PLAIN);
    free(harmless);
    free(text);
}
