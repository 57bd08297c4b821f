/* cmocka, and what all of these tests check. */
#ifndef TESTS_TUNE_CHECKS_H
#define TESTS_TUNE_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <zcbuf/tune.h>

#define MIB ((size_t)1 << 20)

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

static inline void assert_ok(zcb_status status)
{
    if (status != ZCB_OK)
        fail_msg("%s: %s", zcb_status_name(status), zcb_error());
}

/* Replaces the first `old`, in a text with room to spare. */
static inline void replace(char *text, const char *old, const char *with)
{
    assert_has(text, old);
    char *at = strstr(text, old);
    size_t length = strlen(with);
    memmove(at + length, at + strlen(old), strlen(at + strlen(old)) + 1);
    for (size_t i = 0; i < length; i++)
        at[i] = with[i];
}

#endif
