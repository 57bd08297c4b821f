/* Gives a buffer its memory: the best-ranked method that is proved fit and then works. */
#ifndef ZCB_CORE_PLACE_H
#define ZCB_CORE_PLACE_H

#include "core/buffer.h"

/* mapping is NULL unless the buffer is wrapped. */
zcb_status zcb_place(zcb_buffer *buffer, const zcb_mapping *mapping);

/* The CPU side of a mirror that zcbuf allocates. */
zcb_status zcb_place_staging(zcb_buffer *buffer);

/* Takes the kind of device memory that a mirror of this buffer needs. */
zcb_status zcb_place_twin(const zcb_buffer *buffer, zcb_block **twin);

/* Whether the buffer's descriptor may keep its import for the next buffer. */
bool zcb_import_can_be_kept(const zcb_buffer *buffer);

/* Gives the memory back. */
void zcb_unplace(zcb_buffer *buffer, bool reusable);

void zcb_explain_placement(const zcb_buffer *buffer, char *text, size_t capacity);

#endif
