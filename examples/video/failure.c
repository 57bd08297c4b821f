#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail(failure *why, const char *format, ...)
{
    if (!why->text[0]) {
        va_list args;
        va_start(args, format);
        vsnprintf(why->text, sizeof why->text, format, args);
        va_end(args);
    }
    return false;
}

static quotation quote_up_to(unsigned char highest, const char *bytes, size_t length)
{
    quotation out = {"'"};
    size_t used = 1;
    size_t i = 0;
    for (; i < length && used + sizeof "\\xNN...'" <= sizeof out.text; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < ' ' || byte == 0x7f || byte > highest)
            used += (size_t)snprintf(out.text + used, sizeof "\\xNN", "\\x%02x", byte);
        else
            out.text[used++] = bytes[i];
    }
    snprintf(out.text + used, sizeof out.text - used, "%s'", i < length ? "..." : "");
    return out;
}

quotation quote(const char *text)
{
    return quote_up_to(0xff, text, strlen(text));
}

quotation quote_bytes(const char *bytes, size_t length)
{
    return quote_up_to('~', bytes, length);
}
