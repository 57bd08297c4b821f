/* Starts the user's program, passes signals on to it, and waits for its end. */
#ifndef CLI_PROGRAM_WATCH_H
#define CLI_PROGRAM_WATCH_H

#include "tools/cli/launch.h"

/* Holds back the signals that would end the command. The release drops those that are left: they
 * were meant for the program. */
void watch_begin(launch *program);
void watch_release(const launch *program);

/* Fills in how it ended. Gives 0, or the errno that kept it from starting. */
int watch_program(launch *program, char *const *command, char *const *environment);

#endif
