#ifndef ZCB_UTIL_HOT_H
#define ZCB_UTIL_HOT_H

/* For what runs between a frame's arrival and its first kernel. Filling the frame has just emptied
 * the caches and the TLB, so it pays to have these functions side by side, on few pages. */
#define ZCB_HOT __attribute__((hot))

#endif
