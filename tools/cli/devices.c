#include "tools/cli/devices.h"

#include "tools/cli/command.h"
#include "tools/cli/terminal.h"
#include "tools/cli/text.h"

/* Listing treats a missing driver as no devices; opening says what was tried. */
static int explain_empty_list(void)
{
    zcb_device *device = NULL;
    if (zcb_open("auto", NULL, &device) != ZCB_OK)
        return complain("%s", zcb_error());
    zcb_close(device);
    return complain("no device was found");
}

int list_devices(device_list *list)
{
    for (list->count = 0; list->count < MAX_DEVICES; list->count++) {
        zcb_device_info *info = &list->all[list->count];
        *info = (zcb_device_info)ZCB_INIT(zcb_device_info);
        zcb_status status = zcb_list(list->count, info);
        if (status == ZCB_END)
            break;
        if (status != ZCB_OK)
            return complain("%s", zcb_error());
    }
    return list->count ? EXIT_SUCCESS : explain_empty_list();
}

int open_device(const char *subcommand, const char *name, zcb_device **device)
{
    zcb_status status = zcb_open(name, NULL, device);
    if (status == ZCB_ERR_INVALID)
        return usage_error(subcommand, "%s", zcb_error());
    return status == ZCB_OK ? EXIT_SUCCESS : complain("%s", zcb_error());
}

const char *device_kind_name(zcb_device_kind kind)
{
    switch (kind) {
    case ZCB_DEVICE_DISCRETE:
        return "discrete";
    case ZCB_DEVICE_INTEGRATED:
        return "integrated";
    case ZCB_DEVICE_CPU:
        return "cpu";
    }
    return "unknown";
}

void print_device(const zcb_device_info *info)
{
    terminal_style(stdout, STYLE_BOLD);
    printf("%-8s  ", info->id);
    text_print(stdout, info->name);
    terminal_style(stdout, STYLE_PLAIN);
    printf(" (%s; driver ", device_kind_name(info->kind));
    text_print(stdout, info->driver);
    puts(")");
}

json_t *device_json(const zcb_device_info *info)
{
    return json_pack("{s:s, s:s, s:o, s:o, s:s, s:I}", "id", info->id, "api", info->api, "name",
                     json_text(info->name), "driver", json_text(info->driver), "kind",
                     device_kind_name(info->kind), "alignment", (json_int_t)info->alignment);
}
