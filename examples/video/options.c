#include "options.h"

#include <getopt.h>
#include <string.h>

#include "option_values.h"

const char options_help[] =
    "Usage: zcbuf-video [OPTION]... INPUT\n"
    "   or: zcbuf-video [OPTION]... --scene\n"
    "Converts a video to gray and finds its edges on the GPU, through zcbuf's frame ring.\n"
    "INPUT is a Y4M or raw video file, or - for standard input.\n"
    "\n"
    "  -o, --output FILE  write the edges as Y4M; - is standard output\n"
    "      --check        compare every frame with a CPU reference, bit for bit\n"
    "      --frames N     stop after N frames\n"
    "      --scene        use a generated scene; by default 300 frames of 1280x720 bgr24\n"
    "\n"
    "      --size WxH     the size of raw frames, or of the scene\n"
    "      --format NAME  their pixels: bgr24, rgb24, gray, nv12, nv21, yuv420p, yuv411p,\n"
    "                     yuv422p, yuv444p or yuva444p\n"
    "      --range RANGE  limited (16 to 235) or full luma, whatever the input says\n"
    "      --rate N[:D]   the output's frame rate; by default the input's, or else 30\n"
    "\n"
    "      --device NAME  auto (the default), cuda, opencl, vulkan, or an id such as opencl:1\n"
    "      --policy NAME  fastest (the default), must-share or must-copy\n"
    "      --sleep        sleep rather than spin while waiting for the GPU\n"
    "  -h, --help         show this text\n"
    "\n"
    "Exit status: 0 for success, 1 for a failure or a failed check, 2 for a usage error.\n";

enum {
    CHECK = FIRST_LONG_OPTION,
    FRAMES,
    SCENE,
    SIZE,
    FORMAT,
    RANGE,
    RATE,
    DEVICE,
    POLICY,
    SLEEP
};

static const struct option known[] = {
    {"output", required_argument, NULL, 'o'},
    {"check", no_argument, NULL, CHECK},
    {"frames", required_argument, NULL, FRAMES},
    {"scene", no_argument, NULL, SCENE},
    {"size", required_argument, NULL, SIZE},
    {"format", required_argument, NULL, FORMAT},
    {"range", required_argument, NULL, RANGE},
    {"rate", required_argument, NULL, RATE},
    {"device", required_argument, NULL, DEVICE},
    {"policy", required_argument, NULL, POLICY},
    {"sleep", no_argument, NULL, SLEEP},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static bool set_rate(options *chosen, const char *value, failure *why)
{
    size_t length = strlen(value);
    ratio *rate = &chosen->rate;
    rate->denominator = 1;
    bool parsed = parse_number(value, length, INT32_MAX, &rate->numerator) ||
                  parse_pair(value, length, ':', INT32_MAX, rate) ||
                  parse_pair(value, length, '/', INT32_MAX, rate);
    return (parsed && rate->numerator && rate->denominator) ||
           fail(why, "--rate %s is not a rate such as 25 or 30000:1001", quote(value).text);
}

static bool set_policy(options *chosen, const char *value, failure *why)
{
    if (strcmp(value, "fastest") == 0)
        chosen->policy = ZCB_FASTEST;
    else if (strcmp(value, "must-share") == 0)
        chosen->policy = ZCB_MUST_SHARE;
    else if (strcmp(value, "must-copy") == 0)
        chosen->policy = ZCB_MUST_COPY;
    else
        return fail(why, "--policy %s is not fastest, must-share or must-copy", quote(value).text);
    return true;
}

static bool set_range(options *chosen, const char *value, failure *why)
{
    if (strcmp(value, "limited") == 0)
        chosen->range = RANGE_LIMITED;
    else if (strcmp(value, "full") == 0)
        chosen->range = RANGE_FULL;
    else
        return fail(why, "--range %s is not limited or full", quote(value).text);
    return true;
}

/* `argument` is the last one that getopt has finished with. */
static bool apply(options *chosen, int option, const char *argument, failure *why)
{
    switch (option) {
    case 'o':
        chosen->output = optarg;
        return true;
    case 'h':
        chosen->help = true;
        return true;
    case CHECK:
        chosen->check = true;
        return true;
    case SCENE:
        chosen->scene = true;
        return true;
    case SLEEP:
        chosen->wait = ZCB_WAIT_SLEEP;
        return true;
    case DEVICE:
        chosen->device = optarg;
        return true;
    case FRAMES:
        return read_count("--frames", optarg, UINT32_MAX, &chosen->frames, why);
    case FORMAT:
        chosen->pixels = pixel_format_named(optarg);
        return chosen->pixels || fail(why, "--format %s is not supported", quote(optarg).text);
    case SIZE:
        return read_size(optarg, &chosen->width, &chosen->height, why);
    case RATE:
        return set_rate(chosen, optarg, why);
    case RANGE:
        return set_range(chosen, optarg, why);
    case POLICY:
        return set_policy(chosen, optarg, why);
    default:
        return refuse_option(option, argument, why);
    }
}

static bool complete_scene(options *chosen, failure *why)
{
    if (chosen->input)
        return fail(why, "--scene takes no input, but %s was given", quote(chosen->input).text);
    if (!chosen->width) {
        chosen->width = 1280;
        chosen->height = 720;
    }
    if (!chosen->pixels)
        chosen->pixels = pixel_format_named("bgr24");
    if (!chosen->frames)
        chosen->frames = 300;
    return true;
}

static bool check_input(const options *chosen, failure *why)
{
    if (!chosen->input)
        return fail(why, "give an input file, - for standard input, or --scene");
    if (!chosen->width != !chosen->pixels)
        return fail(why, "raw input needs both --size and --format");
    return true;
}

bool options_parse(int argc, char **argv, options *chosen, failure *why)
{
    *chosen = (options){0};
    for (int option; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;)
        if (!apply(chosen, option, argv[optind - 1], why))
            return false;
    if (chosen->help)
        return true;
    if (argc - optind > 1)
        return fail(why, "%s is a second input; name the output with -o",
                    quote(argv[optind + 1]).text);
    chosen->input = argv[optind];
    if (!(chosen->scene ? complete_scene(chosen, why) : check_input(chosen, why)))
        return false;
    if (chosen->range == RANGE_LIMITED && chosen->pixels && chosen->pixels->order != PIXELS_LUMA)
        return fail(why, "--range limited does not apply to %s", chosen->pixels->name);
    return true;
}
