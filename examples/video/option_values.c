#include "option_values.h"

#include <getopt.h>
#include <string.h>

#include "format.h"

bool read_size(const char *value, uint32_t *width, uint32_t *height, failure *why)
{
    ratio size;
    if (!parse_pair(value, strlen(value), 'x', VIDEO_MAX_SIDE, &size) || !size.numerator ||
        !size.denominator)
        return fail(why, "--size %s is not WxH, each from 1 to %d", quote(value).text,
                    VIDEO_MAX_SIDE);
    *width = size.numerator;
    *height = size.denominator;
    return true;
}

bool read_count(const char *name, const char *value, uint32_t limit, uint32_t *count, failure *why)
{
    return (parse_number(value, strlen(value), limit, count) && *count > 0) ||
           fail(why, "%s %s is not a number from 1 to %u", name, quote(value).text, limit);
}

bool refuse_option(int option, const char *argument, failure *why)
{
    if (option == ':')
        return fail(why, "%s needs a value", quote(argument).text);
    /* Within a group of letters, the argument is still the one before. 'h' is from --help=x. */
    if (optopt && optopt < FIRST_LONG_OPTION && optopt != 'h')
        return fail(why, "%s is not an option", quote((char[]){'-', (char)optopt, 0}).text);
    return fail(why, "%s is not an option", quote(argument).text);
}
