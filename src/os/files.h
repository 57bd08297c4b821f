/* Small files that are read whole and replaced whole. Each call gives 0 or errno. */
#ifndef ZCB_OS_FILES_H
#define ZCB_OS_FILES_H

#include <stddef.h>

/* `text` holds limit + 1 bytes, and ends in a zero byte. Gives EFBIG past the limit, and EINVAL for
 * what is not a regular file. */
int zcb_read_file(const char *path, char *text, size_t limit, size_t *size);

/* Makes the missing folders too. Readers, and other writers, meet the old text or the new. */
int zcb_replace_file(const char *path, const char *text);

#endif
