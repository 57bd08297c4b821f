/* Declares tests and checks. A failed check ends the test, on whichever thread it is. */
#ifndef COMMON_HARNESS_H
#define COMMON_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <zcbuf/zcbuf.h>

typedef enum test_scope {
    SCOPE_NO_DRIVER, /* once, in a process that has loaded no driver */
    SCOPE_ONCE,      /* once, with the default policy */
    SCOPE_EACH,      /* under each policy, and with each method */
} test_scope;

void test_register(const char *file, const char *name, test_scope scope, const char *api,
                   void (*body)(void));

#define TEST_IN(scope, api, name)                                                                  \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(__FILE__, #name, scope, api, name);                                          \
    }                                                                                              \
    static void name(void)

#define TEST_NO_DRIVER(name) TEST_IN(SCOPE_NO_DRIVER, NULL, name)
#define TEST_ONCE(name) TEST_IN(SCOPE_ONCE, NULL, name)
#define TEST_EACH(name) TEST_IN(SCOPE_EACH, NULL, name)

/* Tests of one API's own features, which do not exist for another API's device. */
#define TEST_ONCE_ON(api, name) TEST_IN(SCOPE_ONCE, api, name)
#define TEST_EACH_ON(api, name) TEST_IN(SCOPE_EACH, api, name)

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Remembers a place, to be shown if the test then fails, hangs or crashes. */
void reached(const char *file, int line);

/* Says which round of a loop runs, to be shown likewise. */
void note(const char *format, ...) PRINTF_LIKE(1);

/* Starts the time limit afresh, in a loop whose length is a setting. */
void keep_alive(void);

__attribute__((noreturn)) void skip_because(const char *format, ...) PRINTF_LIKE(1);
__attribute__((noreturn)) void fail_at(const char *file, int line, const char *format, ...)
    PRINTF_LIKE(3);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("not true: %s", #condition))

void check_status(zcb_status got, zcb_status wanted, const char *cause, const char *call,
                  const char *file, int line);

/* The call fails so, and zcb_error() has one of the words in `cause`, such as "size|large". */
#define REFUSED(status, cause, call)                                                               \
    (reached(__FILE__, __LINE__), check_status(call, status, cause, #call, __FILE__, __LINE__))
#define EXPECT(status, call) REFUSED(status, NULL, call)
#define OK(call) EXPECT(ZCB_OK, call)

/* Whether the text has one of the words, in either case. */
bool mentions(const char *text, const char *words);

#endif
