/* What the parts of the stand-in Level Zero driver share. Each part fills its own tables. */
#ifndef STANDIN_LEVEL_ZERO_DRIVER_H
#define STANDIN_LEVEL_ZERO_DRIVER_H

#include <level_zero/ze_ddi.h>
#include <stdbool.h>
#include <stdlib.h>

/* Defines the function through which the loader gets a table. The rest are its entries. */
#define TABLE(Name, type, ...)                                                                     \
    ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, type *pDdiTable)              \
    {                                                                                              \
        (void)version;                                                                             \
        static const type entries = {__VA_ARGS__};                                                 \
        *pDdiTable = entries;                                                                      \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

#define MAX_ALLOCATION ((size_t)1 << 30)

/* Prints why the driver cannot go on, and aborts. */
_Noreturn void fail(const char *reason);

/* Zeroed memory for an object. */
void *new_object(size_t size);

/* Answers a query for a list that has one item. True if the caller wants the item itself. */
bool list_one(uint32_t *count, const void *items);

/* memory.c */

/* Where the device finds these bytes. NULL if they run past an allocation, or are pageable and the
 * caller cannot use that. */
unsigned char *device_view(const void *address, size_t size, bool may_be_pageable);

ze_result_t import_pointer(ze_driver_handle_t driver, void *address, size_t size);
ze_result_t release_pointer(ze_driver_handle_t driver, void *address);

/* image.c */

typedef struct rows {
    unsigned char *first; /* NULL if the region is not valid */
    size_t pitch;
    size_t width; /* in bytes */
    size_t height;
} rows;

rows image_rows(ze_image_handle_t handle, const ze_image_region_t *region);

/* kernel.c */

typedef struct launch {
    const unsigned char *rgb;
    unsigned char *gray;
    size_t pixels;
} launch;

/* Takes the kernel's arguments as they are now. */
ze_result_t prepare_launch(ze_kernel_handle_t handle, const ze_group_count_t *groups, launch *out);
void run_launch(const launch *work);

/* list.c */
bool list_is_closed(ze_command_list_handle_t handle);
void run_list(ze_command_list_handle_t handle);

/* event.c: events and fences are both signals. */
void signal_set(void *handle);
bool signal_is_set(void *handle);

#endif
