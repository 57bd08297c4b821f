#include "tools/arm_import/extensions.h"

#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/hooks.h"
#include "tools/arm_import/native.h"

#define BASE "cl_arm_import_memory"

/* Version 1.0.0 lets only kernels use an import. */
static const cl_name_version supplied[] = {
    {CL_MAKE_VERSION(1, 0, 0), BASE},
    {CL_MAKE_VERSION(1, 0, 0), BASE "_host"},
    {CL_MAKE_VERSION(1, 0, 0), BASE "_dma_buf"},
};
enum {
    SUPPLIED_COUNT = sizeof supplied / sizeof *supplied
};

typedef struct list {
    void *items;
    size_t size;
} list;

static cl_int ask(cl_platform_id platform, cl_device_id device, cl_uint name, size_t room,
                  void *value, size_t *size)
{
    return device ? intercept_next.clGetDeviceInfo(device, name, room, value, size)
                  : intercept_next.clGetPlatformInfo(platform, name, room, value, size);
}

/* Leaves zeroed room after the answer, for what we add. */
static cl_int fetch(cl_platform_id platform, cl_device_id device, cl_uint name, list *answer)
{
    *answer = (list){0};
    cl_int code = ask(platform, device, name, 0, NULL, &answer->size);
    if (code != CL_SUCCESS)
        return code;
    answer->items = calloc(1, answer->size + sizeof supplied);
    if (!answer->items)
        return CL_OUT_OF_HOST_MEMORY;
    return answer->size ? ask(platform, device, name, answer->size, answer->items, NULL) : code;
}

char *query_text(cl_platform_id platform, cl_device_id device, cl_uint name)
{
    list answer;
    if (fetch(platform, device, name, &answer) == CL_SUCCESS)
        return answer.items;
    free(answer.items);
    return NULL;
}

static bool is_name(const char *word, size_t length, const char *name)
{
    return length == strlen(name) && memcmp(word, name, length) == 0;
}

/* Whether a name of the driver's stays in the list. `listed` notes those that we need not add. */
static bool stays(const char *word, size_t length, native_support native, bool *listed)
{
    for (size_t i = 0; i < SUPPLIED_COUNT; i++) {
        if (is_name(word, length, supplied[i].name)) {
            listed[i] = is_name(word, length, BASE "_dma_buf") ? native.knows_dma_buf
                                                               : native.takes_host_memory;
            return listed[i];
        }
    }
    if (is_name(word, length, BASE "_protected"))
        return native.knows_dma_buf;
    return native.import || strncmp(word, BASE "_", strlen(BASE "_")) != 0;
}

static char *append(char *end, const char *word, size_t length)
{
    memmove(end, word, length);
    end[length] = ' ';
    return end + length + 1;
}

static void amend_text(list *names, native_support native)
{
    bool listed[SUPPLIED_COUNT] = {false};
    char *const start = names->items;
    const char *const stop = start + strlen(start);
    char *end = start;
    for (const char *word = start; word < stop;) {
        size_t length = strcspn(word, " ");
        if (length && stays(word, length, native, listed))
            end = append(end, word, length);
        word += length + 1;
    }
    for (size_t i = 0; i < SUPPLIED_COUNT; i++)
        if (!listed[i])
            end = append(end, supplied[i].name, strlen(supplied[i].name));
    end[-1] = '\0';
    names->size = (size_t)(end - start);
}

static void amend_versions(list *names, native_support native)
{
    bool listed[SUPPLIED_COUNT] = {false};
    cl_name_version *items = names->items;
    size_t kept = 0;
    for (size_t i = 0; i < names->size / sizeof *items; i++)
        if (stays(items[i].name, strnlen(items[i].name, sizeof items[i].name), native, listed))
            items[kept++] = items[i];
    for (size_t i = 0; i < SUPPLIED_COUNT; i++)
        if (!listed[i])
            items[kept++] = supplied[i];
    names->size = kept * sizeof *items;
}

static native_support native_support_for(cl_platform_id platform, cl_device_id device)
{
    if (!device && intercept_next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return (native_support){0};
    return native_support_of(device);
}

static cl_int answer_amended(cl_platform_id platform, cl_device_id device, cl_uint name,
                             size_t room, void *value, size_t *size)
{
    list names;
    cl_int code = fetch(platform, device, name, &names);
    if (code == CL_SUCCESS) {
        bool is_text = name == CL_PLATFORM_EXTENSIONS || name == CL_DEVICE_EXTENSIONS;
        (is_text ? amend_text : amend_versions)(&names, native_support_for(platform, device));
        if (value && room < names.size)
            code = CL_INVALID_VALUE;
        else if (value)
            memcpy(value, names.items, names.size);
        if (size && code == CL_SUCCESS)
            *size = names.size;
    }
    free(names.items);
    return code;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size)
{
    if (name == CL_PLATFORM_EXTENSIONS || name == CL_PLATFORM_EXTENSIONS_WITH_VERSION)
        return answer_amended(platform, NULL, name, room, value, size);
    return intercept_next.clGetPlatformInfo(platform, name, room, value, size);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    if (device && (name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_EXTENSIONS_WITH_VERSION))
        return answer_amended(NULL, device, name, room, value, size);
    return intercept_next.clGetDeviceInfo(device, name, room, value, size);
}

void extensions_install(cl_icd_dispatch *hooks)
{
    hooks->clGetPlatformInfo = get_platform_info;
    hooks->clGetDeviceInfo = get_device_info;
}
