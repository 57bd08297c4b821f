/* Runs this program again in a child process that may crash or hang. The child sends all that it
 * knows before each step, so the last message outlives it. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include "tools/cli/json.h"

typedef enum child_end {
    CHILD_FINISHED,
    CHILD_SIGNALLED,   /* `detail` is the signal */
    CHILD_EXITED,      /* with the status in `detail`, or before it had finished */
    CHILD_TIMED_OUT,   /* and was killed */
    CHILD_STUCK,       /* timed out in the kernel, where even SIGKILL does not reach */
    CHILD_NOT_STARTED, /* `detail` is errno */
    CHILD_INTERRUPTED, /* see child_take_interrupts */
} child_end;

typedef struct child_result {
    child_end end;
    int detail;
    json_t *known;  /* the caller's; NULL if nothing was sent */
    char step[128]; /* the last that was begun */
} child_result;

/* `arguments` ends in NULL. The limit is for each step. What the child prints goes to stderr. */
child_result child_run(char *const *arguments, double limit_seconds);

/* The same with another environment, and in another folder if that can be entered. */
child_result child_run_in(char *const *environment, const char *folder, char *const *arguments,
                          double limit_seconds);

/* While this is on, SIGINT, SIGTERM or SIGHUP ends the child and all later ones instead of us. */
void child_take_interrupts(bool on);

/* Why a child did not finish, as "the examination crashed with signal 11 (...) while STEP". */
void child_describe_fate(const child_result *child, double limit_seconds, char *text, size_t size);

/* In the child. False if no child_run started this process. */
bool child_attach(void);

/* In the child. A NULL step says that the last has ended. */
void child_begin_step(const char *step, json_t *known);

#endif
