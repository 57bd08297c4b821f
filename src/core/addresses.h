/* Which buffer lies at which CPU address. */
#ifndef ZCB_CORE_ADDRESSES_H
#define ZCB_CORE_ADDRESSES_H

#include "core/buffer.h"

/* For an allocated buffer, whose memory nobody else has. */
void zcb_address_record(zcb_buffer *buffer, unsigned char *data);

/* For wrapped memory. Refuses bytes that another buffer has, and waits for those that a released
 * buffer still holds. */
zcb_status zcb_address_claim(zcb_buffer *buffer, unsigned char *data);

void zcb_address_forget(zcb_buffer *buffer);

/* Before the pool destroys it. */
void zcb_address_forget_region(zcb_device *device, zcb_region *region);

#endif
