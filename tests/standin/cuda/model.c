#include "model.h"

#include "violation.h"

#include <stdlib.h>
#include <string.h>

static const gpu_model models[] = {
    {.name = "discrete",
     .devices = 2,
     .driver_version = 13000,
     .last_attribute = 147,
     .ptx_version = 90,
     .capability = 90,
     .multiprocessors = 4,
     .can_register = true,
     .can_register_read_only = true,
     .registered_at_host_address = true,
     .concurrent_managed = true},
    {.name = "tx2",
     .devices = 1,
     .driver_version = 10020,
     .last_attribute = 105,
     .ptx_version = 65,
     .capability = 62,
     .multiprocessors = 2,
     .integrated = true},
    {.name = "orin",
     .devices = 1,
     .driver_version = 12060,
     .last_attribute = 135,
     .ptx_version = 85,
     .capability = 87,
     .multiprocessors = 4,
     .integrated = true,
     .can_register = true},
    {.name = "thor",
     .devices = 1,
     .driver_version = 13000,
     .last_attribute = 147,
     .ptx_version = 90,
     .capability = 110,
     .multiprocessors = 4,
     .integrated = true,
     .can_register = true,
     .can_register_read_only = true,
     .registered_at_host_address = true,
     .concurrent_managed = true,
     .imports_dma_bufs = true,
     .host_page_tables = true},
};

const gpu_model *model;

void model_select(void)
{
    const char *name = getenv("STANDIN_CUDA_MODEL");
    for (size_t i = 0; name && i < sizeof models / sizeof models[0]; i++)
        if (strcmp(name, models[i].name) == 0)
            model = &models[i];
    if (!model)
        fatal("STANDIN_CUDA_MODEL must be discrete, tx2, orin or thor");
}

bool model_has_device(int ordinal)
{
    return ordinal >= 0 && ordinal < model->devices;
}
