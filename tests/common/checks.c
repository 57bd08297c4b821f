#include "harness.h"
#include "ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The ledger has room for the main thread's alone. */
static _Thread_local char threads_note[TEXT_SIZE];

void reached(const char *file, int line)
{
    /* A place in a test says more than one in these helpers. */
    if (strstr(file, "tests/common/"))
        return;
    ledger->file = file;
    ledger->line = line;
}

void note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(gettid() == getpid() ? ledger->note : threads_note, TEXT_SIZE, format, args);
    va_end(args);
}

void keep_alive(void)
{
    ledger->heartbeat++;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    printf("\n");
    if (threads_note[0])
        printf("on a thread with %s\n", threads_note);
    reached(file, line);
    _fail(file, line);
    abort();
}

bool mentions(const char *text, const char *words)
{
    while (*words) {
        char word[TEXT_SIZE];
        size_t length = strcspn(words, "|");
        snprintf(word, sizeof word, "%.*s", (int)length, words);
        if (strcasestr(text, word))
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

void check_status(zcb_status got, zcb_status wanted, const char *cause, const char *call,
                  const char *file, int line)
{
    if (got == ZCB_OK && wanted == ZCB_OK)
        return;
    char message[2048];
    snprintf(message, sizeof message, "%s", got == ZCB_OK ? "" : zcb_error());
    if (got != wanted)
        fail_at(file, line, "%s gave %s, not %s. %s", call, zcb_status_name(got),
                zcb_status_name(wanted), message);
    if (got >= ZCB_ERR_INVALID && !message[0])
        fail_at(file, line, "%s failed without a message", call);
    if (cause && !mentions(message, cause))
        fail_at(file, line, "%s does not name the cause (%s): %s", call, cause, message);
}
