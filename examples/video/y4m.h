/* The text lines of a YUV4MPEG2 stream. Works on bytes in memory, which need no terminator. */
#ifndef VIDEO_Y4M_H
#define VIDEO_Y4M_H

#include "failure.h"
#include "format.h"

#define Y4M_SIGNATURE "YUV4MPEG2"
#define Y4M_FRAME_LINE "FRAME\n"

/* The longest header or FRAME line, with its newline. */
#define Y4M_MAX_LINE 4096

/* Each takes a line up to and with its newline. If the input ended first, or Y4M_MAX_LINE bytes
 * held none, pass what there is, and the message will say so. */
bool y4m_parse_header(const char *line, size_t length, video_format *format, failure *why);
bool y4m_parse_frame_line(const char *line, size_t length, failure *why);

/* The header for full-range gray frames of this size and timing. Gives its length. */
size_t y4m_gray_header(const video_format *format, char line[static Y4M_MAX_LINE]);

#endif
