#include "core/settings.h"

#include <string.h>

#include "core/error.h"
#include "os/library.h"

typedef struct choice {
    const char *word;
    int value;
} choice;

const char *zcb_skip_byte_order_mark(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

zcb_status zcb_tidy_word(const char *text, const char *what, char word[ZCB_WORD_SIZE])
{
    static const char space[] = " \t\r\n";
    const char *start = text ? zcb_skip_byte_order_mark(text) : "";
    start += strspn(start, space);
    size_t length = strlen(start);
    while (length && strchr(space, start[length - 1]))
        length--;
    /* Quoted, a no-break space or a typographic hyphen would look just like the right value. */
    for (size_t i = 0; i < length && i < ZCB_WORD_SIZE; i++) {
        if (start[i] < ' ' || start[i] > '~')
            return ZCB_FAIL(ZCB_ERR_INVALID,
                            "%s has the byte 0x%02X after \"%.*s\", but must be printable ASCII",
                            what, (unsigned char)start[i], (int)i, start);
    }
    if (length >= ZCB_WORD_SIZE)
        return ZCB_FAIL(ZCB_ERR_INVALID, "%s is longer than %d bytes: \"%.40s...\"", what,
                        ZCB_WORD_SIZE - 1, start);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(start[i] >= 'A' && start[i] <= 'Z' ? start[i] - 'A' + 'a' : start[i]);
    word[length] = '\0';
    return ZCB_OK;
}

/* Leaves `value` alone if the variable is unset. */
static zcb_status read_choice(const char *variable, const choice *choices, int *value)
{
    char typed[ZCB_WORD_SIZE];
    ZCB_TRY(zcb_tidy_word(zcb_environment(variable), variable, typed));
    if (!typed[0])
        return ZCB_OK;
    char word[ZCB_WORD_SIZE];
    memcpy(word, typed, strlen(typed) + 1);
    for (char *at = word; (at = strpbrk(at, "_ "));)
        *at = '-';

    char allowed[128] = "";
    for (const choice *next = choices; next->word; next++) {
        if (strcmp(word, next->word) == 0) {
            *value = next->value;
            return ZCB_OK;
        }
        zcb_append(allowed, sizeof allowed, "%s%s", next == choices ? "" : ", ", next->word);
    }
    return ZCB_FAIL(ZCB_ERR_INVALID, "%s is \"%s\", but must be one of: %s", variable, typed,
                    allowed);
}

zcb_status zcb_read_settings(zcb_settings *settings)
{
    static const choice policies[] = {{"fastest", ZCB_FASTEST},
                                      {"must-share", ZCB_MUST_SHARE},
                                      {"must-copy", ZCB_MUST_COPY},
                                      {0}};
    static const choice waits[] = {{"fast", ZCB_WAIT_FAST}, {"sleep", ZCB_WAIT_SLEEP}, {0}};
    static const choice profiles[] = {{"all", ZCB_PROFILE_ALL},
                                      {"timings", ZCB_PROFILE_TIMINGS},
                                      {"none", ZCB_PROFILE_NONE},
                                      {0}};

    int policy = ZCB_POLICY_DEFAULT;
    int wait = -1;
    int profile = ZCB_PROFILE_ALL;
    ZCB_TRY(read_choice("ZCBUF_POLICY", policies, &policy));
    ZCB_TRY(read_choice("ZCBUF_WAIT", waits, &wait));
    ZCB_TRY(read_choice("ZCBUF_PROFILE", profiles, &profile));
    *settings = (zcb_settings){.policy = (zcb_policy)policy,
                               .profile = (zcb_profile_use)profile,
                               .sets_wait = wait >= 0,
                               .wait = wait >= 0 ? (zcb_wait_mode)wait : ZCB_WAIT_FAST};
    return zcb_tidy_word(zcb_environment("ZCBUF_METHOD"), "ZCBUF_METHOD", settings->method);
}
