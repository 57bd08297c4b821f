/* The release of Arm's driver development kit, which only CL_DEVICE_VERSION tells. */
#include <string.h>

#include "backends/opencl/specialist.h"
#include "core/error.h"
#include "util/numbers.h"

#define DIGITS "0123456789"

/* The length of a release such as "r32p1" that a build follows; else 0. A bare "r0p0" is the
 * revision of the chip. */
static size_t release_length(const char *text)
{
    if (text[0] != 'r' && text[0] != 'g')
        return 0;
    size_t at = 1 + strspn(text + 1, DIGITS);
    if (at == 1 || text[at] != 'p')
        return 0;
    size_t end = at + 1 + strspn(text + at + 1, DIGITS);
    return end > at + 1 && text[end] == '-' && strspn(text + end + 1, DIGITS) ? end : 0;
}

static const char *quality_of(const char *build)
{
    static const char *const names[][2] = {
        {"rel", " (full release)"},
        {"eac", " (early access)"},
        {"bet", " (beta)"},
        {"dev", " (development)"},
    };
    for (size_t i = 0; i < ZCB_COUNT(names); i++) {
        if (strncmp(build + strspn(build, DIGITS), names[i][0], strlen(names[i][0])) == 0)
            return names[i][1];
    }
    return "";
}

void zcb_decode_mali_release(const char *version, zcb_driver_info *driver)
{
    for (const char *at = version; *at; at++) {
        bool starts_word = at == version || at[-1] == ' ' || at[-1] == '.';
        size_t length = starts_word ? release_length(at) : 0;
        if (!length)
            continue;
        const char *build = at + length + 1;
        ZCB_SAY(driver->release, "%.*s", (int)length, at);
        ZCB_SAY(driver->release_text, "Mali DDK %.*s, build %.*s%s", (int)length, at,
                (int)strcspn(build, ". ;"), build, quality_of(build));
        return;
    }
}
