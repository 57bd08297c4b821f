/* Runs the user's program with one of our libraries inside it. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include <stdbool.h>

typedef struct launch {
    char folder[4096];  /* private and empty, for what the library leaves behind */
    char library[4096]; /* a path that the loaders' lists can hold */
    int exit_status;    /* as a shell would give it */
    int signal;         /* that ended the program, or 0 */
} launch;

/* Finds the library by its file name, and makes the folder. It has complained if it fails. */
bool launch_prepare(launch *program, const char *library_name);

/* Preloads the library, makes it the OpenCL layer nearest to the program, and waits for the
 * program's end; an interrupt goes to the program. `command` and `settings` ("NAME=value") end in
 * NULL. If the program cannot be started it complains, sets exit_status and gives false. */
bool launch_run(launch *program, char *const *command, char *const *settings);

/* Removes the folder. */
void launch_clean_up(launch *program);

#endif
