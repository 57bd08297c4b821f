#include <stdio.h>
#include <string.h>
#include <zcbuf/zcbuf.h>

#include "tools/cli/command.h"

static const struct subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"bench", "time zcbuf beside hand-written driver code", bench_command},
    {"devices", "list the devices that zcbuf can open", devices_command},
    {"doctor", "show what each device shares and at what cost, and explain failures",
     doctor_command},
#ifdef HAS_RUN
    {"run", "run a program with Arm's import extension supplied", run_command},
#endif
#ifdef HAS_TRACE
    {"trace", "run a program and find where it copies", trace_command},
#endif
    {"tune", "measure each method and store the profile", tune_command},
    {0},
};

static int print_help(void)
{
    puts("usage: zcbuf COMMAND [OPTION]...\n"
         "       zcbuf --help | --version\n"
         "\n"
         "Commands:");
    for (const struct subcommand *each = subcommands; each->name; each++)
        printf("  %-10s%s\n", each->name, each->summary);
    puts("\n'zcbuf COMMAND --help' lists a command's options.");
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return usage_error(NULL, "a command is needed");
    for (const struct subcommand *each = subcommands; each->name; each++)
        if (strcmp(argv[1], each->name) == 0)
            return each->run(argc - 1, argv + 1);

    bool help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    if (!help && strcmp(argv[1], "--version") != 0)
        return usage_error(NULL, "unknown %s '%s'", argv[1][0] == '-' ? "option" : "command",
                           argv[1]);
    if (argc > 2)
        return usage_error(NULL, "unexpected argument '%s'", argv[2]);
    if (help)
        return print_help();
    printf("zcbuf %s\n", zcb_version());
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain("cannot write to standard output");
    return status;
}
