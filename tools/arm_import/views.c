#include "tools/arm_import/views.h"

#include <stdlib.h>
#include <string.h>

#include "tools/arm_import/hooks.h"
#include "tools/arm_import/table.h"

static table views = TABLE_INIT;

static cl_int add(view facts)
{
    view *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    *added = facts;
    added->holders = 1;
    table_lock(&views);
    bool is_added = table_add(&views, added);
    if (is_added && added->parent)
        added->parent->holders++;
    table_unlock(&views);
    if (!is_added)
        free(added);
    return is_added ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int views_add_import(const import_request *request, cl_mem handle, upkeep care)
{
    cl_mem_flags flags = request->flags & (KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS);
    return add((view){.handle = handle,
                      .upkeep = care,
                      .part = {handle, 0, request->size},
                      .flags = flags & KERNEL_ACCESS_FLAGS ? flags : flags | CL_MEM_READ_WRITE});
}

/* The view lasts as long as the caller's reference to the handle. */
static view *find(cl_mem handle)
{
    table_lock(&views);
    view *found = table_find(&views, handle);
    table_unlock(&views);
    return found;
}

bool views_has(cl_mem handle)
{
    return find(handle) != NULL;
}

static view *hold(cl_mem handle, bool only_for_upkeep)
{
    table_lock(&views);
    view *found = table_find(&views, handle);
    if (found && only_for_upkeep && !upkeep_is_needed(found->upkeep))
        found = NULL;
    if (found)
        found->holders++;
    table_unlock(&views);
    return found;
}

bool views_needs_upkeep(cl_mem handle)
{
    table_lock(&views);
    const view *found = table_find(&views, handle);
    bool needs = found && upkeep_is_needed(found->upkeep);
    table_unlock(&views);
    return needs;
}

static void drop(view *held)
{
    while (held) {
        table_lock(&views);
        bool is_last = --held->holders == 0;
        if (is_last)
            table_remove(&views, held);
        table_unlock(&views);
        if (!is_last)
            return;
        view *parent = held->parent;
        if (!parent) {
            mirror_destroy(held->upkeep.mirror);
            dma_buf_destroy(held->upkeep.dma_buf);
        }
        free(held);
        held = parent;
    }
}

view *views_hold_for_upkeep(cl_mem handle)
{
    view *held = hold(handle, true);
    if (held)
        intercept_next.clRetainMemObject(handle);
    return held;
}

/* The record goes first, since the driver may then give the address to another object. */
static cl_int release(cl_mem handle)
{
    drop(find(handle));
    return intercept_next.clReleaseMemObject(handle);
}

void views_let_go(view *held)
{
    release(held->handle);
}

static cl_int retain(cl_mem handle)
{
    cl_int code = intercept_next.clRetainMemObject(handle);
    if (code == CL_SUCCESS)
        hold(handle, false);
    return code;
}

static cl_mem add_child(cl_mem handle, view *parent, mirror_part part, cl_mem_flags flags,
                        cl_int *error)
{
    if (!(flags & KERNEL_ACCESS_FLAGS))
        flags |= parent->flags & KERNEL_ACCESS_FLAGS;
    if (!(flags & HOST_ACCESS_FLAGS))
        flags |= parent->flags & HOST_ACCESS_FLAGS;
    cl_int code = add((view){handle, parent, parent->upkeep, part, flags, 0});
    if (code == CL_SUCCESS)
        return handle;
    intercept_next.clReleaseMemObject(handle);
    if (error)
        *error = code;
    return NULL;
}

static cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *details, cl_int *error)
{
    view *parent = find(buffer);
    /* For an import the host's flags are hints, and they would forbid the mirror's copies. */
    cl_mem_flags passed = parent ? flags & ~(cl_mem_flags)HOST_ACCESS_FLAGS : flags;
    cl_mem handle = intercept_next.clCreateSubBuffer(buffer, passed, type, details, error);
    if (!handle || !parent)
        return handle;
    const cl_buffer_region *region = details;
    return add_child(handle, parent, (mirror_part){handle, region->origin, region->size}, flags,
                     error);
}

static cl_mem note_image(cl_mem image, const cl_image_desc *shape, cl_mem_flags flags,
                         cl_int *error)
{
    view *parent = image ? find(shape->buffer) : NULL;
    return parent ? add_child(image, parent, parent->part, flags, error) : image;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error)
{
    cl_mem image = intercept_next.clCreateImage(context, flags, format, shape, host, error);
    return note_image(image, shape, flags, error);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties,
                                           cl_mem_flags flags, const cl_image_format *format,
                                           const cl_image_desc *shape, void *host, cl_int *error)
{
    cl_mem image = intercept_next.clCreateImageWithProperties(context, properties, flags, format,
                                                              shape, host, error);
    return note_image(image, shape, flags, error);
}

static cl_int get_info(cl_mem handle, cl_mem_info name, size_t room, void *value, size_t *size)
{
    cl_int code = intercept_next.clGetMemObjectInfo(handle, name, room, value, size);
    const view *found = code == CL_SUCCESS && value && name == CL_MEM_FLAGS ? find(handle) : NULL;
    if (found)
        memcpy(value, &found->flags, sizeof found->flags);
    return code;
}

void views_install(cl_icd_dispatch *hooks)
{
    hooks->clRetainMemObject = retain;
    hooks->clReleaseMemObject = release;
    hooks->clGetMemObjectInfo = get_info;
    HOOK(hooks, clCreateSubBuffer, create_sub_buffer);
    HOOK(hooks, clCreateImage, create_image);
    HOOK(hooks, clCreateImageWithProperties, create_image_with_properties);
}
