/* What the files of `zcbuf doctor` share. Its facts travel, and are printed, as JSON. */
#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include <zcbuf/diagnose.h>

#include "tools/cli/json.h"

/* doctor_child.c: the only code that loads a driver. Each sends an object with "devices", and with
 * "error" if it could not go on, and gives the exit status. */
int list_in_child(const char *api);
int examine_in_child(const char *name, uint32_t flags);

/* doctor_heaps.c: sends an object with "heaps", and with "plain_memory" if it timed them. */
int survey_heaps_in_child(bool timed);

/* doctor_screen.c */
void print_heaps(const json_t *survey);
void print_examined_device(const json_t *device);
void print_findings(const json_t *findings);

#define DOCTOR_PURPOSES (ZCB_FOR_REUSE + 1)

/* The keys of a device's "advice", by zcb_purpose. */
extern const char *const purpose_keys[DOCTOR_PURPOSES];

/* A member's text, or "". */
static inline const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
