/* The subcommands, and how they report errors. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <getopt.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Each gets its own name in argv[0], and gives the exit status. */
int bench_command(int argc, char **argv);
int devices_command(int argc, char **argv);
int doctor_command(int argc, char **argv);
int run_command(int argc, char **argv);
int trace_command(int argc, char **argv);
int tune_command(int argc, char **argv);

/* One terminal-safe line on stderr. Gives EXIT_FAILURE. */
__attribute__((format(printf, 1, 2))) int complain(const char *format, ...);

/* The same, with a pointer to the help of a subcommand, or NULL. Gives EXIT_USAGE. */
__attribute__((format(printf, 2, 3))) int usage_error(const char *subcommand, const char *format,
                                                      ...);

enum {
    OPTIONS_END = -1,
    OPTION_BAD = '?',
    OPTION_HELP = 'h'
};

/* getopt_long, for a subcommand that takes only options. It has reported an OPTION_BAD. */
int next_option(int argc, char **argv, const struct option *options);

/* The same for one that runs a program. At OPTIONS_END the program's name is argv[optind]. */
int next_option_before_program(int argc, char **argv, const struct option *options);

#endif
