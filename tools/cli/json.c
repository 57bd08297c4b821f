#include "tools/cli/json.h"

#include <stdlib.h>

#include "tools/cli/text.h"

#define SCHEMA 1

json_t *json_document(void)
{
    return json_pack("{s:i}", "schema", SCHEMA);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *repaired = text_repair(text);
    json_t *string = repaired ? json_string(repaired) : NULL;
    free(repaired);
    return string;
}

bool json_print(FILE *stream, const json_t *document)
{
    /* ASCII only, so that the document is as safe on a terminal as in a file. */
    size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7);
    return json_dumpf(document, stream, flags) == 0 && fputc('\n', stream) != EOF;
}
