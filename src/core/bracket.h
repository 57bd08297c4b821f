/* The rules of docs/access.md on accesses that are open at once. They ask nothing of the method, so
 * a program meets the same errors under each. */
#ifndef ZCB_CORE_BRACKET_H
#define ZCB_CORE_BRACKET_H

#include "core/buffer.h"

/* Checks a use that is to begin, and describes its bracket. */
zcb_status zcb_bracket_from_use(const zcb_use *use, zcb_party party, zcb_bracket *bracket);

/* The caller holds the buffer's lock for the rest. */

zcb_status zcb_check_not_failed(const zcb_buffer *buffer);

/* Whether the bracket may open now. If so, there is room for it and for its fences. */
zcb_status zcb_bracket_admit(zcb_buffer *buffer, const zcb_bracket *bracket);

/* Starts the transfers of an open bracket, for whoever is to wait for them before it ends. */
zcb_status zcb_bracket_flush(zcb_buffer *buffer, zcb_bracket *bracket);

/* The same for all that are open on other queues than this one, which may be NULL. */
zcb_status zcb_bracket_flush_others(zcb_buffer *buffer, const void *queue);

/* Gives the token. */
uint64_t zcb_bracket_open(zcb_buffer *buffer, const zcb_bracket *bracket);

/* The pointer is good until the lock is dropped or a bracket opens or closes. */
zcb_status zcb_bracket_find(const zcb_use *use, zcb_party party, zcb_bracket **bracket);

void zcb_bracket_close(zcb_use *use, zcb_bracket *bracket);

#endif
