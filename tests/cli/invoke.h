/* Runs the zcbuf command, for tests. */
#ifndef TESTS_CLI_INVOKE_H
#define TESTS_CLI_INVOKE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

typedef struct outcome {
    char *out;
    char *err;
    json_t *json; /* of `out`, or NULL if that is not JSON */
} outcome;

/* The path of a file in the build folder, wherever that has been copied to. The text stays. */
const char *built(const char *name);

/* Fails the test unless the command exits with `status`. The outcome lasts until the next call. */
const outcome *invoke(int status, const char *const *arguments);
#define ZCBUF(status, ...) invoke(status, (const char *const[]){__VA_ARGS__, NULL})

void assert_contains(const char *text, const char *part);

/* These fail the test if the member is missing, or of another type. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
json_t *array_at(const json_t *object, const char *key);

/* The item of that array with this workload, and this text under `key`, or NULL. */
json_t *find_item(const json_t *document, const char *array, const char *workload, const char *key,
                  const char *text);

#endif
