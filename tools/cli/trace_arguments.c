#include "tools/cli/trace_arguments.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "tools/cli/command.h"

#define DEFAULT_PROOF_SECONDS 30

static int print_help(void)
{
    printf("usage: zcbuf trace [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
           "\n"
           "Runs a program that uses OpenCL, CUDA or Level Zero, and reports on standard error\n"
           "where it copies between host and device, what that costs and what to change.\n"
           "\n"
           "  --json FILE              write the report as JSON too\n"
           "  --timeline FILE          write a timeline that Perfetto opens\n"
           "  --fail-on-copy[=BYTES]   fail if more is copied, or if copies may have gone unseen;\n"
           "                           K, M, G, KiB, MiB and GiB count in 1024s, kB, MB and GB\n"
           "                           in 1000s\n"
           "  --time-limit SECONDS     for each step of trying what the driver shares, after the\n"
           "                           program has ended (default %d)\n"
           "\n"
           "The exit status is the program's. If that is 0, it is 1 when --fail-on-copy fails or\n"
           "a file cannot be written.\n",
           DEFAULT_PROOF_SECONDS);
    return EXIT_SUCCESS;
}

static bool read_bytes(const char *text, uint64_t *bytes)
{
    static const struct {
        const char *suffix;
        uint64_t size;
    } units[] = {
        {"", 1},        {"B", 1},         {"K", 1 << 10},     {"KiB", 1 << 10},
        {"kB", 1000},   {"M", 1 << 20},   {"MiB", 1 << 20},   {"MB", 1000000},
        {"G", 1 << 30}, {"GiB", 1 << 30}, {"GB", 1000000000},
    };
    char *suffix = NULL;
    errno = 0;
    uint64_t count = strtoull(text, &suffix, 10);
    if (errno || !isdigit((unsigned char)text[0]))
        return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcasecmp(suffix, units[i].suffix) == 0)
            return !__builtin_mul_overflow(count, units[i].size, bytes);
    return false;
}

static int read_allowance(char **argv, uint64_t *bytes)
{
    if (!optarg && argv[optind] && read_bytes(argv[optind], bytes))
        return usage_error(argv[0], "an allowance is written as --fail-on-copy=%s", argv[optind]);
    if (!read_bytes(optarg ? optarg : "0", bytes))
        return usage_error(
            argv[0], "--fail-on-copy takes a whole number of bytes, such as 4096 or 64K, not '%s'",
            optarg);
    return EXIT_SUCCESS;
}

static bool read_seconds(const char *text, double *seconds)
{
    char *end = NULL;
    *seconds = strtod(text, &end);
    return !*end && *seconds > 0;
}

int trace_read_arguments(int argc, char **argv, trace_arguments *arguments)
{
    static const struct option options[] = {
        {"json", required_argument, NULL, 'j'},
        {"timeline", required_argument, NULL, 't'},
        {"fail-on-copy", optional_argument, NULL, 'f'},
        {"time-limit", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, OPTION_HELP},
        {0},
    };
    *arguments = (trace_arguments){.proof_seconds = DEFAULT_PROOF_SECONDS};
    for (;;) {
        int option = next_option_before_program(argc, argv, options);
        const char *value = optarg ? optarg : "";
        switch (option) {
        case 'j':
        case 't':
            if (!value[0] || strcmp(value, "--") == 0)
                return usage_error(argv[0], "%s needs a file's name",
                                   option == 'j' ? "--json" : "--timeline");
            (option == 'j' ? &arguments->json : &arguments->timeline)->path = value;
            break;
        case 'f':
            arguments->is_gate = true;
            if (read_allowance(argv, &arguments->allowed_bytes) != EXIT_SUCCESS)
                return EXIT_USAGE;
            break;
        case 'l':
            if (!read_seconds(value, &arguments->proof_seconds))
                return usage_error(argv[0], "--time-limit takes seconds, not '%s'", value);
            break;
        case OPTION_HELP:
            return print_help();
        case OPTIONS_END:
            arguments->command = argv + optind;
            return EXIT_SUCCESS;
        default:
            return EXIT_USAGE;
        }
    }
}
