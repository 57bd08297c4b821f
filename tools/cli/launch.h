/* Runs the user's program with one of our libraries inside it. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include <signal.h>
#include <stdbool.h>

typedef struct launch {
    char folder[4096];  /* private and empty, for what the library leaves behind */
    char library[4096]; /* a path that the loaders' lists can hold */
    int exit_status;    /* as a shell would give it */
    int signal;         /* that ended the program, or 0 */
    bool outlived;      /* by a process that it started */
    /* Why no library can be preloaded into it, as "is statically linked"; or NULL. */
    const char *out_of_reach;

    char root[4096];      /* holds the folder, and any link to the library */
    sigset_t signal_mask; /* the command's own */
} launch;

/* Finds the library by its file name, and makes the folder. It has complained if it fails, and
 * leaves nothing to clean up. Otherwise no interrupt ends the command before launch_clean_up. */
bool launch_prepare(launch *program, const char *library_name);

/* Preloads the library, makes it the OpenCL layer nearest to the program, and waits for the
 * program's end; an interrupt goes to the program. `command` and `settings` ("NAME=value") end in
 * NULL. If the program cannot be started it complains, sets exit_status and gives false. */
bool launch_run(launch *program, char *const *command, char *const *settings);

/* Removes the folder. */
void launch_clean_up(launch *program);

#endif
