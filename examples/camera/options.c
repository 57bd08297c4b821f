#include "options.h"

#include <getopt.h>
#include <string.h>

#include "examples/video/format.h"

const char options_help[] =
    "Usage: zcbuf-camera [OPTION]... [CAMERA]\n"
    "Gives a V4L2 camera's frames to a GPU kernel, which makes them gray. CAMERA is by default\n"
    "/dev/video0.\n\n"
    "  --heap NAME    let the camera fill buffers from a heap, such as system or udmabuf;\n"
    "                 without this, the camera exports its own\n"
    "  --device NAME  the GPU, as `zcbuf devices` names it (the best one)\n"
    "  --frames N     how many to capture (300)\n"
    "  --check        compare each frame with the CPU's result, and count open descriptors\n"
    "  -o FILE        write the gray frames there, raw\n"
    "  --format CODE  such as YUYV or NV12 (the camera's, if its luma can be read; else YUYV)\n\n"
    "The camera's driver has the last word on these:\n"
    "  --size WxH\n"
    "  --pitch BYTES  from one row to the next\n"
    "  --rate N       frames a second\n";

enum {
    HEAP = 256,
    DEVICE,
    FRAMES,
    CHECK,
    FORMAT,
    SIZE,
    PITCH,
    RATE
};

static const struct option known[] = {{"heap", required_argument, NULL, HEAP},
                                      {"device", required_argument, NULL, DEVICE},
                                      {"frames", required_argument, NULL, FRAMES},
                                      {"check", no_argument, NULL, CHECK},
                                      {"format", required_argument, NULL, FORMAT},
                                      {"size", required_argument, NULL, SIZE},
                                      {"pitch", required_argument, NULL, PITCH},
                                      {"rate", required_argument, NULL, RATE},
                                      {"help", no_argument, NULL, 'h'},
                                      {0}};

static bool set_number(const char *name, uint32_t *number, failure *why)
{
    return (parse_number(optarg, strlen(optarg), INT32_MAX, number) && *number > 0) ||
           fail(why, "%s %s is not a number from 1 to %d", name, quote(optarg).text, INT32_MAX);
}

static bool set_size(options *chosen, failure *why)
{
    ratio size;
    if (!parse_pair(optarg, strlen(optarg), 'x', VIDEO_MAX_SIDE, &size) || !size.numerator ||
        !size.denominator)
        return fail(why, "--size %s is not WxH, each from 1 to %d", quote(optarg).text,
                    VIDEO_MAX_SIDE);
    chosen->width = size.numerator;
    chosen->height = size.denominator;
    return true;
}

/* `argument` is the last one that getopt has finished with. */
static bool apply(options *chosen, int option, const char *argument, failure *why)
{
    switch (option) {
    case 'h':
        chosen->help = true;
        return true;
    case 'o':
        chosen->output = optarg;
        return true;
    case HEAP:
        chosen->heap = optarg;
        return true;
    case DEVICE:
        chosen->device = optarg;
        return true;
    case CHECK:
        chosen->check = true;
        return true;
    case FORMAT:
        chosen->format = optarg;
        return true;
    case SIZE:
        return set_size(chosen, why);
    case FRAMES:
        return set_number("--frames", &chosen->frames, why);
    case PITCH:
        return set_number("--pitch", &chosen->pitch, why);
    case RATE:
        return set_number("--rate", &chosen->rate, why);
    case ':':
        return fail(why, "%s needs a value", quote(argument).text);
    default:
        if (optopt && optopt < HEAP && optopt != 'h')
            return fail(why, "%s is not an option", quote((char[]){'-', (char)optopt, 0}).text);
        return fail(why, "%s is not an option", quote(argument).text);
    }
}

bool options_parse(int argc, char **argv, options *chosen, failure *why)
{
    *chosen = (options){.frames = 300};
    for (int option; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;)
        if (!apply(chosen, option, argv[optind - 1], why))
            return false;
    if (argc - optind > 1)
        return fail(why, "%s is a second camera", quote(argv[optind + 1]).text);
    chosen->camera = optind < argc ? argv[optind] : "/dev/video0";
    return true;
}
