/* Finding, opening and describing devices, for all the subcommands. */
#ifndef CLI_DEVICES_H
#define CLI_DEVICES_H

#include <zcbuf/zcbuf.h>

#include "tools/cli/json.h"

#define MAX_DEVICES 64

typedef struct device_list {
    zcb_device_info all[MAX_DEVICES];
    size_t count;
} device_list;

/* These give an exit status, and have reported a failure. Finding no device is one. */
int list_devices(device_list *list);
int open_device(const char *subcommand, const char *name, zcb_device **device);

const char *device_kind_name(zcb_device_kind kind);

/* One line: the id, the name, the kind and the driver. */
void print_device(const zcb_device_info *info);

json_t *device_json(const zcb_device_info *info);

#endif
