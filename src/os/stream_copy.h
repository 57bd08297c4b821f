#ifndef ZCB_OS_STREAM_COPY_H
#define ZCB_OS_STREAM_COPY_H

#include <stddef.h>

/* memcpy for bytes that this core will not read again. They are in memory when it returns. */
void zcb_stream_copy(unsigned char *to, const unsigned char *from, size_t size);

#endif
