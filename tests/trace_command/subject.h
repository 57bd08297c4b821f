/* The steps of the traced program that use a device. */
#ifndef TESTS_TRACE_COMMAND_SUBJECT_H
#define TESTS_TRACE_COMMAND_SUBJECT_H

#include <stdbool.h>
#include <stddef.h>

#define SUBJECT "trace_command_subject"
#define SUBJECT_FAILED 99
#define SUBJECT_PATIENCE_SECONDS 120
#define SUBJECT_BYTES ((size_t)1 << 18)

void require(bool holds, const char *what);

/* Takes so many frames of SUBJECT_BYTES to a kernel and back, through zcbuf. */
void run_frames(size_t count);

void write_buffer(size_t bytes);

/* Through Arm's extension, and does nothing with them. */
void import_pages(size_t unused);

/* Each maps SUBJECT_BYTES for writing and unmaps them, and runs no kernel. */
void map_host_pointer(size_t offset_in_page);
void map_plain_buffer(size_t unused);

#endif
