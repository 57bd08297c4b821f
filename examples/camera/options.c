#include "options.h"

#include <getopt.h>

#include "examples/video/option_values.h"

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
    HEAP = FIRST_LONG_OPTION,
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
        return read_size(optarg, &chosen->width, &chosen->height, why);
    case FRAMES:
        return read_count("--frames", optarg, INT32_MAX, &chosen->frames, why);
    case PITCH:
        return read_count("--pitch", optarg, INT32_MAX, &chosen->pitch, why);
    case RATE:
        return read_count("--rate", optarg, INT32_MAX, &chosen->rate, why);
    default:
        return refuse_option(option, argument, why);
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
