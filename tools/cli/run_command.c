/* zcbuf run: runs a program with Arm's import extension supplied. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/arm_import/tally.h"
#include "tools/cli/command.h"
#include "tools/cli/launch.h"

static int print_help(void)
{
    puts("usage: zcbuf run [--allow-copy] -- PROGRAM [ARGUMENT]...\n"
         "\n"
         "Runs a program with cl_arm_import_memory supplied for host memory and dma-bufs, and "
         "exits\n"
         "as it does.\n"
         "\n"
         "  --allow-copy  where the device cannot share the memory, copy it round each kernel\n"
         "                instead of refusing, and say at the end how much was copied");
    return EXIT_SUCCESS;
}

static void report(int tally_file, const launch *program)
{
    import_tally counts;
    if (pread(tally_file, &counts, sizeof counts, 0) != sizeof counts) {
        complain("cannot read how much was copied");
        return;
    }
    fprintf(stderr,
            "zcbuf run: copied %" PRIu64 " bytes to the device and %" PRIu64 " bytes back%s\n"
            "zcbuf run: imports: %" PRIu64 " native, %" PRIu64 " shared, %" PRIu64
            " mirrored, %" PRIu64 " refused\n",
            counts.bytes_to_device, counts.bytes_to_host,
            program->outlived ? " so far; a child process is still running" : "", counts.native,
            counts.shared, counts.mirrored, counts.refused);
}

static int run_counted(launch *program, char *const *command, bool allow_copy)
{
    char setting[sizeof TALLY_VARIABLE + sizeof program->folder + sizeof "/tally"];
    snprintf(setting, sizeof setting, TALLY_VARIABLE "=%s/tally", program->folder);
    const char *path = setting + sizeof TALLY_VARIABLE;
    const import_tally zeros = {0};
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, &zeros, sizeof zeros) != sizeof zeros) {
        complain("cannot write %s: %s", path, strerror(errno));
    } else {
        char *settings[] = {setting,
                            allow_copy ? ALLOW_COPY_VARIABLE "=1" : ALLOW_COPY_VARIABLE "=0", NULL};
        if (launch_run(program, command, settings) && allow_copy)
            report(file, program);
    }
    if (file >= 0)
        close(file);
    return program->exit_status;
}

int run_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"allow-copy", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, OPTION_HELP},
        {0},
    };
    bool allow_copy = false;
    int option;
    while ((option = next_option_before_program(argc, argv, options)) == 'c')
        allow_copy = true;
    if (option != OPTIONS_END)
        return option == OPTION_HELP ? print_help() : EXIT_USAGE;

    launch program;
    if (!launch_prepare(&program, "libzcbuf-arm-import.so"))
        return EXIT_FAILURE;
    int status = run_counted(&program, argv + optind, allow_copy);
    launch_clean_up(&program);
    return status;
}
