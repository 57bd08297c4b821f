/* What a later library, whose structs have grown, does with those of the first release. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "core/abi.h"
#include "headers.h"

enum {
    GROWTH = 8,
    ROOM = 8192,
    OURS = 0x11,
    THEIRS = 0x22,
};

#define FUNCTION(...)
#define TYPE(...)
#define VALUE(...)
#define TEXT(...)
#define FIXED_SIZE(...)
#define LIBRARY_MADE(...)
#define FIELD(...)
#define GROWS(type, size) {#type, size},

static const struct growable {
    const char *type;
    size_t size;
} growables[] = {
#include "0.1/abi.inc"
    {0},
};

static unsigned char ours[ROOM], theirs[ROOM];

static void set_up(size_t their_size)
{
    memset(ours, OURS, ROOM);
    memset(theirs, THEIRS, ROOM);
    memcpy(theirs, &their_size, sizeof their_size);
}

static void the_first_size_works(void **state)
{
    (void)state;
    for (const struct growable *each = growables; each->type; each++) {
        size_t size = each->size;
        set_up(size);
        if (zcb_read_struct(ours, size + GROWTH, theirs, each->type) != ZCB_OK)
            fail_msg("%s", zcb_error());
        assert_int_equal(ours[size - 1], THEIRS);
        assert_int_equal(ours[size], 0);
        set_up(size);
        assert_int_equal(zcb_write_struct(theirs, ours, size + GROWTH, each->type), ZCB_OK);
        assert_int_equal(theirs[size - 1], OURS);
        assert_int_equal(theirs[size], THEIRS);
    }
}

static void a_smaller_one_is_refused(void **state)
{
    (void)state;
    for (const struct growable *each = growables; each->type; each++) {
        size_t our_size = each->size + GROWTH;
        set_up(each->size - 1);
        if (zcb_read_struct(ours, our_size, theirs, each->type) != ZCB_ERR_INVALID ||
            zcb_write_struct(theirs, ours, our_size, each->type) != ZCB_ERR_INVALID)
            fail_msg("a short %s was accepted", each->type);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_size_works),
        cmocka_unit_test(a_smaller_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
