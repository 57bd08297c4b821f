/* What a stream can show. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

typedef enum style {
    STYLE_PLAIN = 0,
    STYLE_BOLD = 1,
    STYLE_DIM = 2,
    STYLE_RED = 31,
    STYLE_GREEN = 32,
    STYLE_YELLOW = 33,
    STYLE_CYAN = 36,
} style;

/* Whether it is a terminal that obeys escape sequences. */
bool terminal_is_capable(FILE *stream);

/* Does nothing on other streams, or when NO_COLOR is set. */
void terminal_style(FILE *stream, style look);

bool terminal_has_unicode(void);

#endif
