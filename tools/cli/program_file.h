/* What a program's file says about preloading. */
#ifndef CLI_PROGRAM_FILE_H
#define CLI_PROGRAM_FILE_H

/* Why the system will ignore LD_PRELOAD for the program of this name, as "is statically linked".
 * NULL if nothing speaks against it. */
const char *preload_obstacle(const char *name);

#endif
