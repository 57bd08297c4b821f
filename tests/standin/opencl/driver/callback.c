#include "driver.h"

static _Thread_local struct callback *due;

/* Newest first, which is the order that destructor callbacks must run in. */
void callback_add(void *handle, struct callback callback)
{
    struct object *object = handle;
    callback.next = object->callbacks;
    callback.object = object;
    callback.kind = object->kind;
    object->callbacks = duplicate(&callback, sizeof callback);
}

void callbacks_fire(struct object *object, cl_int status)
{
    struct callback **tail = &due;
    while (*tail)
        tail = &(*tail)->next;

    for (struct callback **link = &object->callbacks; *link;) {
        struct callback *callback = *link;
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        if (status < 0)
            callback->status = status;
        callback->next = NULL;
        *tail = callback;
        tail = &callback->next;
    }
}

static void call(const struct callback *callback)
{
    void *handle = callback->object;
    if (callback->kind == EVENT)
        callback->function.event(handle, callback->status, callback->data);
    else if (callback->kind == BUFFER)
        callback->function.buffer(handle, callback->data);
    else
        callback->function.context(handle, callback->data);
}

void callbacks_run_due(void)
{
    while (due) {
        struct callback *callback = due;
        due = callback->next;
        pthread_mutex_unlock(&driver_lock);
        call(callback);
        pthread_mutex_lock(&driver_lock);
        if (callback->kind == EVENT)
            object_drop(callback->object);
        free(callback);
    }
}
