#ifndef ZCB_CORE_ERROR_H
#define ZCB_CORE_ERROR_H

#include <zcbuf/zcbuf.h>

enum {
    ZCB_MESSAGE_SIZE = 1024
};

/* The arguments may include zcb_error(), to put the last message in a wider setting. */
__attribute__((format(printf, 2, 3))) void zcb_set_error(int driver_code, const char *format, ...);

/* Sets the thread's message, and gives the status to return. */
#define ZCB_FAIL(status, ...) (zcb_set_error(0, __VA_ARGS__), (status))
#define ZCB_FAIL_DRIVER(status, code, ...) (zcb_set_error((code), __VA_ARGS__), (status))
#define ZCB_OUT_OF_MEMORY()                                                                        \
    ZCB_FAIL((zcb_status)ZCB_ERR_NO_MEMORY, "no memory is left for book-keeping")

#define ZCB_TRY(call)                                                                              \
    do {                                                                                           \
        zcb_status tried = (call);                                                                 \
        if (tried != ZCB_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#define ZCB_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return ZCB_FAIL(ZCB_ERR_INVALID, "%s: %s is NULL", __func__, #pointer);                \
    } while (0)

/* Keeps a failure's message through a clean-up that may set its own. */
typedef struct zcb_failure {
    zcb_status status;
    int driver_code;
    char message[ZCB_MESSAGE_SIZE];
} zcb_failure;

void zcb_keep_failure(zcb_failure *failure, zcb_status status);
zcb_status zcb_restore_failure(const zcb_failure *failure);

/* Appends to a string, cutting what does not fit. */
__attribute__((format(printf, 3, 4))) void zcb_append(char *text, size_t capacity,
                                                      const char *format, ...);

zcb_status zcb_check_not_forked(void);

#endif
