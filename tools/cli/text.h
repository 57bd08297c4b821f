/* Makes text from drivers and users safe to show. It may hold any bytes. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdio.h>

/* Writes the text with \xNN for each byte that is not UTF-8, or that could steer a terminal. */
void text_print(FILE *stream, const char *text);

/* A copy, to be freed, with U+FFFD for each byte that is not UTF-8. NULL when out of memory. */
char *text_repair(const char *text);

#endif
