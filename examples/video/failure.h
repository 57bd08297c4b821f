/* Error messages, carried back to main. */
#ifndef VIDEO_FAILURE_H
#define VIDEO_FAILURE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct failure {
    char text[2048]; /* empty while all is well */
} failure;

/* Keeps the first message, as later ones tend to follow from it. Gives false. */
__attribute__((format(printf, 2, 3))) bool fail(failure *why, const char *format, ...);

typedef struct quotation {
    char text[512];
} quotation;

/* A user's text made fit for a message: in quotes, with control bytes as \xNN, and cut if long. */
quotation quote(const char *text);

/* The same for a file's bytes, which may be pixels: all but printable ASCII are \xNN. */
quotation quote_bytes(const char *bytes, size_t length);

#endif
