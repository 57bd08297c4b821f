#include "arguments.h"

#include <getopt.h>
#include <string.h>

#include "examples/video/option_values.h"

#define SCENE_FRAMES 100

const char arguments_help[] =
    "usage: zcbuf-tracking [OPTION]... [INPUT]\n"
    "Follows feature points and finds people in a video, with OpenCV and CLBlast on OpenCL.\n"
    "Times each frame through zcbuf and through blocking copies.\n"
    "\n"
    "INPUT is a Y4M or raw file, or - for standard input. Without it a scene is generated.\n"
    "\n"
    "  -o, --output FILE  write the video with its tracks, as Y4M; - is standard output\n"
    "      --check        run OpenCV's CPU versions too, and fail if the results disagree\n"
    "      --frames N     stop after N frames\n"
    "      --device D     an OpenCL id from 'zcbuf devices'; by default the best\n"
    "      --size WxH     the size of raw frames, or of the scene\n"
    "      --format NAME  their pixels: gray, nv12, nv21, yuv420p, yuv422p, yuv444p, ...\n";

enum {
    CHECK = FIRST_LONG_OPTION,
    FRAMES,
    DEVICE,
    SIZE,
    FORMAT
};

static const struct option known[] = {
    {"output", required_argument, NULL, 'o'},    {"help", no_argument, NULL, 'h'},
    {"check", no_argument, NULL, CHECK},         {"frames", required_argument, NULL, FRAMES},
    {"device", required_argument, NULL, DEVICE}, {"size", required_argument, NULL, SIZE},
    {"format", required_argument, NULL, FORMAT}, {0},
};

static bool set_input(options *chosen, const char *path, failure *why)
{
    if (chosen->input)
        return fail(why, "%s is a second input; name the output with -o", quote(path).text);
    chosen->input = path;
    return true;
}

static bool apply(options *chosen, int option, const char *word, failure *why)
{
    switch (option) {
    case 1:
        return set_input(chosen, optarg, why);
    case 'o':
        chosen->output = optarg;
        return true;
    case 'h':
        chosen->help = true;
        return true;
    case CHECK:
        chosen->check = true;
        return true;
    case DEVICE:
        chosen->device = optarg;
        return true;
    case SIZE:
        return read_size(optarg, &chosen->width, &chosen->height, why);
    case FRAMES:
        return (parse_number(optarg, strlen(optarg), UINT32_MAX, &chosen->frames) &&
                chosen->frames > 0) ||
               fail(why, "--frames %s is not a positive number", quote(optarg).text);
    case FORMAT:
        chosen->pixels = pixel_format_named(optarg);
        return (chosen->pixels && chosen->pixels->order == PIXELS_LUMA) ||
               fail(why, "--format %s is neither gray nor YUV", quote(optarg).text);
    case ':':
        return refuse_option(option, word, why);
    default:
        return fail(why, "unknown option %s", quote(word).text);
    }
}

static void complete_scene(options *chosen)
{
    if (!chosen->pixels)
        chosen->pixels = pixel_format_named("gray");
    if (!chosen->frames)
        chosen->frames = SCENE_FRAMES;
    if (!chosen->width) {
        chosen->width = 768;
        chosen->height = 576;
    }
}

bool arguments_parse(int argc, char **argv, options *chosen, failure *why)
{
    *chosen = (options){.device = "opencl"};
    while (optind < argc) {
        const char *word = argv[optind];
        int option = getopt_long(argc, argv, "-:ho:", known, NULL);
        if (option == -1)
            break;
        if (!apply(chosen, option, word, why))
            return false;
    }
    for (int after_dashes = optind; after_dashes < argc; after_dashes++)
        if (!set_input(chosen, argv[after_dashes], why))
            return false;
    if (!chosen->input)
        complete_scene(chosen);
    return !chosen->pixels == !chosen->width ||
           fail(why, "raw input needs both --size and --format");
}
