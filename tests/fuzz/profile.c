/* The input is a profile's text, and also the name that a driver gives its device. */
#include <string.h>

#include "core/profile_format.h"
#include "target.h"

static char written[ZCB_PROFILE_MAX_BYTES];

static void make_key(zcb_profile_key *key)
{
    static const char *const parts[] = {"opencl", "GPU #1 \xC2\xAE", "3.0; r32p1", "", "5.10"};
    for (int part = 0; part < ZCB_KEY_PARTS; part++)
        zcb_set_key(key, (zcb_key_part)part, parts[part]);
}

size_t fuzz_seed(size_t index, uint8_t seed[FUZZ_MAX_BYTES])
{
    static const size_t method_counts[] = {0, 3, ZCB_PROFILE_MAX_METHODS};
    if (index == sizeof method_counts / sizeof *method_counts)
        return 0;
    zcb_profile_key key;
    make_key(&key);
    zcb_profile_entries entries = {.count = method_counts[index]};
    for (size_t i = 0; i < entries.count; i++) {
        zcb_profile_entry *entry = &entries.items[i];
        *entry = (zcb_profile_entry){.has_verdict = true,
                                     .verdict = (zcb_verdict)(i % (ZCB_UNAVAILABLE + 1)),
                                     .has_costs = i < 2,
                                     .costs = {0, 999999999999, .125, .25, .5, 1, 2, 4, .04}};
        snprintf(entry->method, sizeof entry->method, "opencl.m%zu", i);
    }
    zcb_format_profile(&key, &entries, written);
    return strlen(memcpy(seed, written, strlen(written) + 1));
}

static bool is_same_entry(const zcb_profile_entry *a, const zcb_profile_entry *b)
{
    const zcb_costs *x = &a->costs, *y = &b->costs;
    return strcmp(a->method, b->method) == 0 && a->has_verdict == b->has_verdict &&
           a->has_costs == b->has_costs && a->verdict == b->verdict && x->fixed_ns == y->fixed_ns &&
           x->cpu_write_ns_per_byte == y->cpu_write_ns_per_byte &&
           x->cpu_read_ns_per_byte == y->cpu_read_ns_per_byte &&
           x->gpu_read_ns_per_byte == y->gpu_read_ns_per_byte &&
           x->gpu_write_ns_per_byte == y->gpu_write_ns_per_byte &&
           x->gpu_pass_ns_per_byte == y->gpu_pass_ns_per_byte &&
           x->cold_ns_per_byte == y->cold_ns_per_byte && x->spread == y->spread;
}

static void check_round_trip(const zcb_profile_key *key, const zcb_profile_entries *entries)
{
    zcb_profile_entries again;
    char why[ZCB_PROFILE_WHY_SIZE];
    zcb_format_profile(key, entries, written);
    PROMISE(zcb_parse_profile(written, strlen(written), key, &again, why));
    PROMISE(again.count == entries->count);
    for (size_t i = 0; i < again.count; i++) {
        PROMISE(is_same_entry(&again.items[i], &entries->items[i]));
        /* The profile's state may name it. */
        PROMISE(is_printable_ascii(again.items[i].method));
    }
}

bool fuzz_parse(const uint8_t *input, size_t size)
{
    char *text = calloc(size + 1, 1);
    PROMISE(text);
    memcpy(text, input, size);
    zcb_profile_key key;
    make_key(&key);
    zcb_profile_entries entries;
    char why[ZCB_PROFILE_WHY_SIZE];
    bool accepted = zcb_parse_profile(text, size, &key, &entries, why);
    PROMISE(accepted ? !why[0] : why[0] && entries.count == 0);
    PROMISE(is_printable_ascii(why) && strlen(why) < sizeof why - 1);

    zcb_set_key(&key, ZCB_KEY_DEVICE, text);
    PROMISE(is_printable_ascii(key.parts[ZCB_KEY_DEVICE]));
    check_round_trip(&key, &entries);
    free(text);
    return accepted;
}
