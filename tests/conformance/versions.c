/* Structs of other sizes than ours, and the names of constants. tests/compat/ has older programs.
 */
#include "suite.h"

enum {
    FILLER = 0xA5,
    EXTRA = 64,
};

static zcb_status get_list_entry(void *info)
{
    return zcb_list(0, info);
}

static zcb_status get_device_info(void *info)
{
    return zcb_device_get_info(rig.device, info);
}

static zcb_status get_counters(void *counters)
{
    return zcb_device_get_counters(rig.device, counters);
}

static zcb_status get_proof(void *info)
{
    return zcb_prove(rig.device, zcb_method_name(rig.device, 0), info);
}

static zcb_status get_buffer_info(void *info)
{
    return zcb_buffer_get_info(ALLOC(.size = SMALL), info);
}

static void check_filled_up_to(blocking_call *get, size_t size)
{
    uint8_t *bytes = pages(size + EXTRA);
    memset(bytes, FILLER, size + EXTRA);
    memcpy(bytes, &size, sizeof size);
    OK(get(bytes));
    CHECK(memcmp(bytes, &size, sizeof size) == 0);
    CHECK(memcmp(bytes + sizeof size, bytes + size, sizeof size) != 0);
    for (size_t i = size; i < size + EXTRA; i++)
        CHECK(bytes[i] == FILLER);
}

TEST_ONCE(results_stay_inside_their_struct)
{
    const struct {
        blocking_call *get;
        size_t size;
    } getters[] = {
        {get_list_entry, sizeof(zcb_device_info)},  {get_device_info, sizeof(zcb_device_info)},
        {get_counters, sizeof(zcb_counters)},       {get_proof, sizeof(zcb_method_info)},
        {get_buffer_info, sizeof(zcb_buffer_info)},
    };
    for (size_t i = 0; i < COUNT(getters); i++) {
        note("struct %zu", i);
        check_filled_up_to(getters[i].get, getters[i].size);
        check_filled_up_to(getters[i].get, getters[i].size + 16);
        size_t *too_small = memset(pages(getters[i].size), 0, getters[i].size);
        for (; *too_small <= 16; *too_small += 8)
            REFUSED(ZCB_ERR_INVALID, "struct_size", getters[i].get(too_small));
    }
}

/* The struct's first `size` bytes, placed so that reading past them faults. */
static void *cut_short(const void *whole, size_t size)
{
    uint8_t *copy = pages(page_size()) + page_size() - size;
    memcpy(copy, whole, size);
    return memcpy(copy, &size, sizeof size);
}

TEST_ONCE(a_description_shorter_than_any_release_is_refused)
{
    zcb_buffer *buffer = NULL;
    const zcb_desc *whole = ZCB_DESC(.size = SMALL, .policy = ZCB_MUST_COPY);
    REFUSED(ZCB_ERR_INVALID, "struct_size", zcb_alloc(rig.device, cut_short(whole, 16), &buffer));
    REFUSED(ZCB_ERR_INVALID, "struct_size",
            zcb_alloc(rig.device, cut_short(whole, offsetof(zcb_desc, context)), &buffer));
    REFUSED(ZCB_ERR_INVALID, "struct_size",
            zcb_alloc(rig.device, &(zcb_desc){.size = SMALL}, &buffer));
}

TEST_ONCE(options_shorter_than_any_release_are_refused)
{
    zcb_device *device = NULL;
    const zcb_options *cut =
        cut_short(ZCB_OPTIONS(.policy = ZCB_MUST_COPY), offsetof(zcb_options, profile));
    REFUSED(ZCB_ERR_INVALID, "struct_size", zcb_open(NULL, cut, &device));
    REFUSED(ZCB_ERR_INVALID, "struct_size", zcb_open(NULL, &(zcb_options){0}, &device));
}

TEST_ONCE(a_longer_description_works_unless_it_sets_unknown_fields)
{
    struct {
        zcb_desc desc;
        uint64_t future;
    } newer = {{.struct_size = sizeof newer, .size = SMALL}, 0};
    ON_GPU(filled(alloc_on(rig.device, &newer.desc)), ZCB_READ);

    newer.future = 1;
    zcb_buffer *buffer = NULL;
    REFUSED(ZCB_ERR_INVALID, "newer|version|unknown", zcb_alloc(rig.device, &newer.desc, &buffer));
}

TEST_NO_DRIVER(constants_and_the_version_have_names)
{
#define NAMED(status) assert_string_equal(zcb_status_name(status), #status)
    NAMED(ZCB_OK);
    NAMED(ZCB_TIMEOUT);
    NAMED(ZCB_END);
    NAMED(ZCB_ERR_INVALID);
    NAMED(ZCB_ERR_NO_DEVICE);
    NAMED(ZCB_ERR_NO_MEMORY);
    NAMED(ZCB_ERR_BAD_MEMORY);
    NAMED(ZCB_ERR_NO_METHOD);
    NAMED(ZCB_ERR_CONFLICT);
    NAMED(ZCB_ERR_WRONG_DEVICE);
    NAMED(ZCB_ERR_DRIVER);
    NAMED(ZCB_ERR_FORKED);
    NAMED(ZCB_ERR_STORAGE);
    const char *const verdicts[] = {"unknown", "shared", "migrated", "copied", "unavailable"};
    for (zcb_verdict verdict = ZCB_UNKNOWN; verdict <= ZCB_UNAVAILABLE; verdict++)
        assert_string_equal(zcb_verdict_name(verdict), verdicts[verdict]);
    CHECK(zcb_status_name((zcb_status)-1) && zcb_verdict_name((zcb_verdict)99));
    assert_string_equal(zcb_version(), PROJECT_VERSION);
}
