/* Looks things up in the doctor's JSON, and fails the test if they are not there. */
#ifndef TESTS_DOCTOR_REPORT_H
#define TESTS_DOCTOR_REPORT_H

#include "tests/cli/invoke.h"

/* The first item of object[array] that has this text under `key`. */
json_t *item_with(const json_t *object, const char *array, const char *key, const char *text);

json_t *method_of(const json_t *device, const char *name);
json_t *finding_of(const json_t *object, const char *rule);

/* The one device of the document. */
json_t *only_device(const outcome *run);

/* The runtime that with-runtime.sh chose. */
const char *runtime_name(void);

#endif
