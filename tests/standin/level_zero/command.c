/* What one command may touch, and what it does. */
#include <string.h>

#include "engine.h"

_Thread_local grid_place here;

static size_t extent_of(rows area)
{
    return (area.height - 1) * area.pitch + area.width;
}

static ze_result_t resolve_operand(operand *self, bool for_kernel, const engine *on)
{
    block *memory = block_at(self->area.first, 1);
    bool whole = memory && extent_of(self->area) <=
                               memory->size - (size_t)(self->area.first - memory->address);
    /* A copy takes what is not wholly inside an import as pageable. */
    bool pageable = !memory || memory->type == ZE_MEMORY_TYPE_UNKNOWN ||
                    (memory->borrowed && (!whole || context_of(memory) != context_of(on)));
    self->memory = pageable ? NULL : memory;
    if (pageable)
        return for_kernel ? violation("a kernel is given memory that is not USM of its context")
                          : ZE_RESULT_SUCCESS;
    if (!whole)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (self->written && memory->read_only)
        return violation("the device is to write to read-only memory");
    return object_check_beside(memory, ALLOCATION, on);
}

ze_result_t command_resolve(command *step, const engine *on)
{
    for (size_t i = 0; i < step->operand_count; i++)
        TRY(resolve_operand(&step->operands[i], step->code, on));
    for (uint32_t i = 0; i < step->wait_count; i++)
        TRY(object_check_beside(step->waits[i], EVENT, on));
    return ZE_RESULT_SUCCESS;
}

static unsigned char *bytes_of(const operand *self)
{
    const block *memory = self->memory;
    return memory ? memory->bytes + (self->area.first - memory->address) : self->area.first;
}

static void launch(command *step)
{
    for (size_t i = 0; i < step->operand_count; i++) {
        unsigned char *bytes = bytes_of(&step->operands[i]);
        memcpy(step->arguments + step->operands[i].argument, &bytes, sizeof bytes);
    }
    grid_place *at = &here;
    *at = step->grid;
    for (at->group.x = 0; at->group.x < at->groups.x; at->group.x++) {
        for (at->local.x = 0; at->local.x < at->group_size.x; at->local.x++)
            step->code->run(step->arguments);
    }
}

static void copy(const operand *to, const operand *from)
{
    for (size_t y = 0; y < from->area.height; y++)
        memmove(bytes_of(to) + y * to->area.pitch, bytes_of(from) + y * from->area.pitch,
                from->area.width);
}

void command_run(command *step)
{
    for (size_t i = 0; i < step->operand_count; i++) {
        if (step->operands[i].memory && import_is_stale(step->operands[i].memory)) {
            violation("the device uses an import whose pages were unmapped or replaced");
            return;
        }
    }
    if (step->code)
        launch(step);
    else if (step->operand_count)
        copy(&step->operands[0], &step->operands[1]);
}
