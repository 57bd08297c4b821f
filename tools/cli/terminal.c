#include "tools/cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool terminal_is_capable(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && kind && strcmp(kind, "dumb") != 0;
}

void terminal_style(FILE *stream, style look)
{
    const char *no_color = getenv("NO_COLOR");
    if ((!no_color || !*no_color) && terminal_is_capable(stream))
        fprintf(stream, "\033[%dm", (int)look);
}

/* From the variables, as setlocale would change how the drivers in this process parse text. */
bool terminal_has_unicode(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8");
    }
    return false;
}
