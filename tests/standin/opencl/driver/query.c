#include "driver.h"

#include <stdio.h>

struct query query_of(size_t size, void *value, size_t *size_ret)
{
    struct query query = {.size = size, .value = value};
    query.size_ret = size_ret;
    return query;
}

cl_int answer(struct query query, const void *bytes, size_t size)
{
    if (query.value && query.size < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, bytes, size);
    if (query.size_ret)
        *query.size_ret = size;
    return CL_SUCCESS;
}

cl_int answer_text(struct query query, const char *text)
{
    return answer(query, text, strlen(text) + 1);
}

cl_int answer_pointer(struct query query, const void *pointer)
{
    return answer(query, &pointer, sizeof pointer);
}

cl_int answer_extension_versions(struct query query, const char *names)
{
    cl_name_version list[32] = {0};
    size_t count = 0;
    for (; *names && count < LENGTH(list); count++) {
        size_t length = strcspn(names, " ");
        snprintf(list[count].name, sizeof list[count].name, "%.*s", (int)length, names);
        bool lifted = model->import == IMPORT_1_1 && strstr(list[count].name, "arm_import_memory");
        list[count].version = CL_MAKE_VERSION(1U, lifted ? 1U : 0U, 0U);
        names += length + strspn(names + length, " ");
    }
    return answer(query, list, count * sizeof *list);
}
