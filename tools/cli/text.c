#include "tools/cli/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

/* The length of the character at the start, or 0 if it is not UTF-8. Unlike mbrtowc, this does not
 * depend on the locale. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;

    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least_of_length[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

/* Control characters, and those that break lines or change the direction of writing. */
static bool steers(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void text_print(FILE *stream, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = decode(text, &code);
        bool safe = length && !steers(code);
        for (const char *end = text + (length ? length : 1); text < end; text++) {
            if (safe)
                fputc(*text, stream);
            else
                fprintf(stream, "\\x%02x", (unsigned char)*text);
        }
    }
}

char *text_repair(const char *text)
{
    char *copy = calloc(strlen(text) + 1, strlen(REPLACEMENT));
    for (char *end = copy; copy && *text;) {
        uint32_t code;
        size_t length = decode(text, &code);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT);
        text += length ? length : 1;
    }
    return copy;
}
