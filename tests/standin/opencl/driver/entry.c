#include "driver.h"

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

#define CALL_ROW(call, since) {.name = #call, .version = (since)},
static struct call_record {
    const char *name;
    long long made;
    long long failing_call;
    unsigned version;
    cl_int error;
} records[CALL_COUNT] = {IMPLEMENTED_CALLS(CALL_ROW) VENDOR_CALLS(CALL_ROW)};

static struct call_record *record_named(const char *name)
{
    for (size_t i = 0; i < CALL_COUNT; i++)
        if (strcmp(records[i].name, name) == 0)
            return &records[i];
    return NULL;
}

const char *call_name(enum call call)
{
    return records[call].name;
}

long long calls_made(const char *name)
{
    const struct call_record *record = record_named(name);
    return record ? record->made : -1;
}

bool plan_failure(const char *name, unsigned nth, int error)
{
    struct call_record *record = record_named(name);
    if (!record || (nth && error >= 0))
        return false;
    record->failing_call = record->made + nth;
    record->error = error;
    return true;
}

cl_int enter(enum call call)
{
    pthread_mutex_lock(&driver_lock);
    struct call_record *record = &records[call];
    if (++record->made == record->failing_call)
        return record->error;
    return record->version > model->version ? CL_INVALID_OPERATION : CL_SUCCESS;
}

void leave(const cl_int *refusal)
{
    (void)refusal;
    callbacks_run_due();
    pthread_mutex_unlock(&driver_lock);
}

void *creation_failed(cl_int *error, cl_int code)
{
    if (error)
        *error = code;
    return NULL;
}

void *created(cl_int *error, void *handle)
{
    if (error)
        *error = CL_SUCCESS;
    return handle;
}
