/* Where this thread is in a CPython script. */
#ifndef TRACE_PYTHON_H
#define TRACE_PYTHON_H

#include <stdbool.h>
#include <stdint.h>

typedef struct python_frame {
    char file[1024];
    char function[256];
    uint32_t first_line;
    uint32_t instruction; /* in bytes */
    void *code;
} python_frame;

/* Looks for an interpreter the first time, so call it with no lock held. */
void python_prepare(void);

/* An address in the interpreter's program or library. */
uintptr_t python_interpreter(void);

/* The nearest frame outside the packages and the standard library, or else the nearest of all.
 * False if the thread runs no Python, or the interpreter is not of a kind that is known. */
bool python_find_frame(python_frame *frame);

/* Slow in a long function. */
int python_line(const python_frame *frame);

#endif
