/* What all of the command's JSON documents have in common. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* An object that holds the schema's number. */
json_t *json_document(void);

/* A string of any bytes, or null for NULL. json_string refuses what is not UTF-8. */
json_t *json_text(const char *text);

bool json_print(FILE *stream, const json_t *document);

#endif
