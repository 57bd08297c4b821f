/* The environment's overrides. */
#ifndef ZCB_CORE_SETTINGS_H
#define ZCB_CORE_SETTINGS_H

#include <zcbuf/zcbuf.h>

enum {
    ZCB_WORD_SIZE = 64
};

typedef struct zcb_settings {
    zcb_policy policy;
    char method[ZCB_WORD_SIZE];
    bool sets_wait;
    zcb_wait_mode wait;
    zcb_profile_use profile;
} zcb_settings;

zcb_status zcb_read_settings(zcb_settings *settings);

const char *zcb_skip_byte_order_mark(const char *text);

/* Text as a person typed it, in lower case and without the space around it. NULL gives "". `what`
 * names the text in the error for one that is too long, or is not printable ASCII. */
zcb_status zcb_tidy_word(const char *text, const char *what, char word[ZCB_WORD_SIZE]);

#endif
