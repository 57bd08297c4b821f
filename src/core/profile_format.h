/* The profile's text, which docs/tune.md describes. Pure, and the same in every locale. */
#ifndef ZCB_CORE_PROFILE_FORMAT_H
#define ZCB_CORE_PROFILE_FORMAT_H

#include <zcbuf/tune.h>

#include "core/settings.h"

enum {
    ZCB_PROFILE_VERSION = 1,
    ZCB_PROFILE_MAX_BYTES = 64 * 1024,
    ZCB_PROFILE_MAX_METHODS = 32,
    ZCB_KEY_SIZE = 512,
    ZCB_PROFILE_WHY_SIZE = 192,
};

/* What must be the same for a profile to apply. */
typedef enum zcb_key_part {
    ZCB_KEY_API,
    ZCB_KEY_DEVICE,
    ZCB_KEY_DRIVER,
    ZCB_KEY_LAYERS,
    ZCB_KEY_KERNEL,
    ZCB_KEY_PARTS
} zcb_key_part;

typedef struct zcb_profile_key {
    char parts[ZCB_KEY_PARTS][ZCB_KEY_SIZE]; /* set by zcb_set_key */
} zcb_profile_key;

typedef struct zcb_profile_entry {
    char method[ZCB_WORD_SIZE];
    bool has_verdict;
    bool has_costs;
    zcb_verdict verdict; /* on memory that zcbuf allocates */
    zcb_costs costs;
} zcb_profile_entry;

typedef struct zcb_profile_entries {
    zcb_profile_entry items[ZCB_PROFILE_MAX_METHODS];
    size_t count;
} zcb_profile_entries;

/* Takes any text of any length, and makes one line of printable ASCII of it. */
void zcb_set_key(zcb_profile_key *key, zcb_key_part part, const char *text);

uint64_t zcb_hash_text(uint64_t seed, const char *text);

/* Takes all of a profile or none: false, with no entries, if it is damaged or is another key's.
 * text[size] must be a zero byte. */
bool zcb_parse_profile(const char *text, size_t size, const zcb_profile_key *key,
                       zcb_profile_entries *entries, char why[ZCB_PROFILE_WHY_SIZE]);

/* `text` holds ZCB_PROFILE_MAX_BYTES, which is always enough. */
void zcb_format_profile(const zcb_profile_key *key, const zcb_profile_entries *entries, char *text);

#endif
