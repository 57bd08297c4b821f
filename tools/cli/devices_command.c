#include "tools/cli/command.h"
#include "tools/cli/devices.h"

static int print_json(const device_list *list)
{
    json_t *document = json_document();
    json_t *devices = json_array();
    bool built = json_object_set_new(document, "devices", devices) == 0;
    for (size_t i = 0; built && i < list->count; i++)
        built = json_array_append_new(devices, device_json(&list->all[i])) == 0;
    bool printed = built && json_print(stdout, document);
    json_decref(document);
    return printed ? EXIT_SUCCESS : complain("cannot write the JSON document");
}

int devices_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, OPTION_HELP},
        {0},
    };
    bool json = false;
    for (int option; (option = next_option(argc, argv, options)) != OPTIONS_END; json = true) {
        if (option == OPTION_BAD)
            return EXIT_USAGE;
        if (option == OPTION_HELP) {
            puts("usage: zcbuf devices [--json]\n"
                 "\n"
                 "Lists the devices that zcbuf can open. With none it says why, and exits with 1.");
            return EXIT_SUCCESS;
        }
    }

    device_list list;
    int status = list_devices(&list);
    if (status != EXIT_SUCCESS)
        return status;
    if (json)
        return print_json(&list);
    for (size_t i = 0; i < list.count; i++)
        print_device(&list.all[i]);
    return EXIT_SUCCESS;
}
