/* The input is the variables' values, with a zero byte after each. The only back end is a made-up
 * one, so no driver is loaded. */
#include <string.h>

#include "core/device.h"
#include "core/error.h"
#include "target.h"

static const char *const variables[] = {"ZCBUF_DEVICE", "ZCBUF_POLICY", "ZCBUF_WAIT",
                                        "ZCBUF_PROFILE", "ZCBUF_METHOD"};

static zcb_settings settings;

static zcb_status describe(size_t index, zcb_device_info *info)
{
    info->kind = ZCB_DEVICE_CPU;
    return index < 2 ? ZCB_OK : ZCB_END;
}

static zcb_status read_settings(size_t index, const zcb_options *options, zcb_device **device)
{
    (void)options;
    (void)device;
    PROMISE(index < 2);
    return zcb_read_settings(&settings);
}

static const zcb_backend made_up = {.api = "gpu", .describe = describe, .open = read_settings};
const zcb_backend *const zcb_backends[] = {&made_up, NULL};

size_t fuzz_seed(size_t index, uint8_t seed[FUZZ_MAX_BYTES])
{
    static const char *const seeds[] = {
        "gpu:1|must-copy|sleep|timings|gpu.mirror",
        " GPU \r\n|Must_Share\r|\tFAST|None | GPU.Mirror\r",
        "auto|fastest||all|the.longest_name_that_a_method_may_have_is_of_sixty_three_bytes",
        "||||",
    };
    if (index == sizeof seeds / sizeof *seeds)
        return 0;
    size_t size = strlen(seeds[index]);
    for (size_t i = 0; i < size; i++)
        seed[i] = seeds[index][i] == '|' ? 0 : (uint8_t)seeds[index][i];
    return size;
}

static void set_variables(const char *values, size_t size)
{
    /* setenv would keep every value for good. */
    static char entries[sizeof variables / sizeof *variables][FUZZ_MAX_BYTES + 32];
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        size_t length = strnlen(values, size);
        snprintf(entries[i], sizeof entries[i], "%s=", variables[i]);
        strncat(entries[i], values, length);
        PROMISE(putenv(entries[i]) == 0);
        length += length < size;
        values += length;
        size -= length;
    }
}

bool fuzz_parse(const uint8_t *input, size_t size)
{
    set_variables((const char *)input, size);
    zcb_device *device;
    zcb_status status = zcb_open(NULL, NULL, &device);
    if (status != ZCB_OK) {
        PROMISE(status == ZCB_ERR_INVALID || status == ZCB_ERR_NO_DEVICE);
        /* It names the variable, hides nothing, and has not lost its end. */
        PROMISE(strstr(zcb_error(), "ZCBUF_"));
        PROMISE(is_printable_ascii(zcb_error()));
        PROMISE(strlen(zcb_error()) < ZCB_MESSAGE_SIZE - 1);
        return false;
    }
    PROMISE((unsigned)settings.policy <= ZCB_MUST_COPY);
    PROMISE((unsigned)settings.wait <= ZCB_WAIT_SLEEP);
    PROMISE((unsigned)settings.profile <= ZCB_PROFILE_NONE);
    char again[ZCB_WORD_SIZE];
    PROMISE(zcb_tidy_word(settings.method, "it", again) == ZCB_OK);
    PROMISE(strcmp(again, settings.method) == 0);
    return true;
}
