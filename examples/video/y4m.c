#include "y4m.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct span {
    const char *text;
    size_t length;
} span;

typedef struct header {
    video_format format;
    span colour;     /* from the C tag */
    span old_colour; /* from XYSCSS, which writers used before there was a C tag */
    bool has_range;
    bool seen[128];
} header;

static const struct {
    const char *tag;
    const char *pixels;
} colours[] = {
    {"420jpeg", "yuv420p"}, {"420mpeg2", "yuv420p"},  {"420paldv", "yuv420p"},
    {"420", "yuv420p"},     {"411", "yuv411p"},       {"422", "yuv422p"},
    {"444", "yuv444p"},     {"444alpha", "yuva444p"}, {"mono", "gray"},
};

static quotation quoted(span part)
{
    return quote_bytes(part.text, part.length);
}

static bool matches(span part, const char *word)
{
    return part.length == strlen(word) && strncasecmp(part.text, word, part.length) == 0;
}

static bool strip_prefix(span *part, const char *prefix)
{
    size_t length = strlen(prefix);
    if (part->length < length || memcmp(part->text, prefix, length) != 0)
        return false;
    *part = (span){part->text + length, part->length - length};
    return true;
}

/* Whether the line starts with this word, as far as the line goes. */
static bool opens_with(span line, const char *word)
{
    size_t length = strlen(word);
    if (line.length <= length)
        return memcmp(line.text, word, line.length) == 0;
    char next = line.text[length];
    return memcmp(line.text, word, length) == 0 && (next == ' ' || next == '\r' || next == '\n');
}

static bool check_ending(span line, const char *name, failure *why)
{
    if (line.length == 0 || line.text[line.length - 1] != '\n') {
        if (line.length >= Y4M_MAX_LINE)
            return fail(why, "the %s is longer than the limit of %d bytes", name, Y4M_MAX_LINE);
        return fail(why, "the %s is cut short after %zu bytes, before its newline", name,
                    line.length);
    }
    if (line.length > 1 && line.text[line.length - 2] == '\r')
        return fail(why, "the %s ends in CR LF; was the file transferred as text?", name);
    return true;
}

static bool parse_side(span value, const char *name, uint32_t *side, failure *why)
{
    if (parse_number(value.text, value.length, VIDEO_MAX_SIDE, side) && *side > 0)
        return true;
    return fail(why, "the %s %s is not a number from 1 to %d", name, quoted(value).text,
                VIDEO_MAX_SIDE);
}

static bool parse_ratio(span value, const char *name, ratio *result, failure *why)
{
    if (!parse_pair(value.text, value.length, ':', INT32_MAX, result))
        return fail(why, "the %s %s is not two whole numbers round a colon", name,
                    quoted(value).text);
    if (!result->numerator || !result->denominator)
        *result = (ratio){0, 0};
    return true;
}

static bool parse_interlacing(span value, char *interlacing, failure *why)
{
    if (value.length != 1 || !value.text[0] || !strchr("ptbm?", value.text[0]))
        return fail(why, "the interlacing %s is not one of p, t, b, m and ?", quoted(value).text);
    *interlacing = value.text[0];
    if (*interlacing == 'm') /* "mixed" leaves it to the FRAME lines, whose tags are not kept */
        *interlacing = '?';
    return true;
}

static bool parse_extension(span value, header *found, failure *why)
{
    if (strip_prefix(&value, "YSCSS=")) {
        found->old_colour = value;
    } else if (strip_prefix(&value, "COLORRANGE=")) {
        found->has_range = true;
        found->format.limited_range = matches(value, "LIMITED");
        if (!found->format.limited_range && !matches(value, "FULL"))
            return fail(why, "the colour range %s is neither LIMITED nor FULL", quoted(value).text);
    }
    return true;
}

static bool parse_tag(span tag, header *found, failure *why)
{
    unsigned char letter = (unsigned char)tag.text[0];
    span value = {tag.text + 1, tag.length - 1};
    if (letter && strchr("WHFAIC", letter)) {
        if (found->seen[letter])
            return fail(why, "the header has two %c tags", letter);
        found->seen[letter] = true;
    }
    switch (letter) {
    case 'W':
        return parse_side(value, "width", &found->format.width, why);
    case 'H':
        return parse_side(value, "height", &found->format.height, why);
    case 'F':
        return parse_ratio(value, "frame rate", &found->format.rate, why);
    case 'A':
        return parse_ratio(value, "pixel aspect", &found->format.aspect, why);
    case 'I':
        return parse_interlacing(value, &found->format.interlacing, why);
    case 'C':
        found->colour = value;
        return true;
    case 'X':
        return parse_extension(value, found, why);
    default:
        return true;
    }
}

static bool choose_pixels(header *found, failure *why)
{
    span colour = found->colour.text ? found->colour : found->old_colour;
    if (!colour.text)
        colour = (span){colours[0].tag, strlen(colours[0].tag)};
    for (size_t i = 0; i < sizeof colours / sizeof *colours; i++) {
        if (matches(colour, colours[i].tag)) {
            found->format.pixels = pixel_format_named(colours[i].pixels);
            if (!found->has_range)
                found->format.limited_range = usually_limited(found->format.pixels);
            return true;
        }
    }
    return fail(why,
                "the colour space %s is not supported, only 8-bit 420, 411, 422, 444 and mono; "
                "convert it with ffmpeg -pix_fmt yuv420p",
                quoted(colour).text);
}

bool y4m_parse_header(const char *line, size_t length, video_format *format, failure *why)
{
    span whole = {line, length};
    if (length == 0)
        return fail(why, "it is empty");
    if (!opens_with(whole, Y4M_SIGNATURE))
        return fail(why, "it does not start with " Y4M_SIGNATURE "; give --size and --format for "
                         "raw frames, or convert it with ffmpeg -f yuv4mpegpipe");
    if (!check_ending(whole, "header", why))
        return false;

    header found = {.format.interlacing = '?'};
    const char *end = line + length - 1;
    for (const char *at = line + strlen(Y4M_SIGNATURE); at < end;) {
        const char *space = memchr(at, ' ', (size_t)(end - at));
        span tag = {at, (size_t)((space ? space : end) - at)};
        if (tag.length > 0 && !parse_tag(tag, &found, why))
            return false;
        at += tag.length + 1;
    }
    if (!found.format.width)
        return fail(why, "the header has no width (W tag)");
    if (!found.format.height)
        return fail(why, "the header has no height (H tag)");
    if (!choose_pixels(&found, why))
        return false;
    *format = found.format;
    return true;
}

bool y4m_parse_frame_line(const char *line, size_t length, failure *why)
{
    span whole = {line, length};
    if (opens_with(whole, "FRAME"))
        return check_ending(whole, "FRAME line", why);
    return fail(why,
                "found %s where FRAME should be; the header may not match the frames, "
                "or two videos were joined",
                quote_bytes(line, length < 9 ? length : 9).text);
}

size_t y4m_gray_header(const video_format *format, char line[static Y4M_MAX_LINE])
{
    return (size_t)snprintf(line, Y4M_MAX_LINE,
                            Y4M_SIGNATURE " W%" PRIu32 " H%" PRIu32 " F%" PRIu32 ":%" PRIu32
                                          " I%c A%" PRIu32 ":%" PRIu32 " Cmono XCOLORRANGE=FULL\n",
                            format->width, format->height, format->rate.numerator,
                            format->rate.denominator, format->interlacing, format->aspect.numerator,
                            format->aspect.denominator);
}
