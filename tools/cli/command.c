#include "tools/cli/command.h"

#include <stdarg.h>
#include <stdio.h>

#include "tools/cli/text.h"

__attribute__((format(printf, 1, 0))) static void report(const char *format, va_list arguments)
{
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    fputs("zcbuf: ", stderr);
    text_print(stderr, message ? message : "out of memory");
    fputc('\n', stderr);
    free(message);
}

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int usage_error(const char *subcommand, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'zcbuf %s%s--help'.\n", subcommand ? subcommand : "",
            subcommand ? " " : "");
    return EXIT_USAGE;
}

static int read_option(int argc, char **argv, const struct option *options)
{
    /* The colon silences getopt, which would print the user's bytes as they are. */
    const char *word = argv[optind];
    int option = getopt_long(argc, argv, "+:h", options, NULL);
    if (option == ':')
        usage_error(argv[0], "%s needs a value", word);
    else if (option == '?')
        usage_error(argv[0], "unknown option '%s'", word);
    else
        return option;
    return OPTION_BAD;
}

int next_option(int argc, char **argv, const struct option *options)
{
    int option = read_option(argc, argv, options);
    if (option != OPTIONS_END || optind >= argc)
        return option;
    usage_error(argv[0], "unexpected argument '%s'", argv[optind]);
    return OPTION_BAD;
}

int next_option_before_program(int argc, char **argv, const struct option *options)
{
    int option = read_option(argc, argv, options);
    if (option != OPTIONS_END || optind < argc)
        return option;
    usage_error(argv[0], "a program to run is needed");
    return OPTION_BAD;
}
