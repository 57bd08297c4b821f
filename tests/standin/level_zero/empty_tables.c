/* The loader wants every table, even those that have no entries here. */
#include <level_zero/ze_api.h>

#define EMPTY_TABLE(prefix, Name)                                                                  \
    ZE_DLLEXPORT ze_result_t prefix##Get##Name##ProcAddrTable(ze_api_version_t, void *);           \
    ze_result_t prefix##Get##Name##ProcAddrTable(ze_api_version_t version, void *table)            \
    {                                                                                              \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

EMPTY_TABLE(ze, DeviceExp)
EMPTY_TABLE(ze, EventExp)
EMPTY_TABLE(ze, FabricEdgeExp)
EMPTY_TABLE(ze, FabricVertexExp)
EMPTY_TABLE(ze, ImageExp)
EMPTY_TABLE(ze, KernelExp)
EMPTY_TABLE(ze, ModuleBuildLog)
EMPTY_TABLE(ze, PhysicalMem)
EMPTY_TABLE(ze, Sampler)
EMPTY_TABLE(ze, VirtualMem)
EMPTY_TABLE(zes, Device)
EMPTY_TABLE(zes, Diagnostics)
EMPTY_TABLE(zes, Driver)
EMPTY_TABLE(zes, Engine)
EMPTY_TABLE(zes, FabricPort)
EMPTY_TABLE(zes, Fan)
EMPTY_TABLE(zes, Firmware)
EMPTY_TABLE(zes, Frequency)
EMPTY_TABLE(zes, Led)
EMPTY_TABLE(zes, Memory)
EMPTY_TABLE(zes, PerformanceFactor)
EMPTY_TABLE(zes, Power)
EMPTY_TABLE(zes, Psu)
EMPTY_TABLE(zes, Ras)
EMPTY_TABLE(zes, Scheduler)
EMPTY_TABLE(zes, Standby)
EMPTY_TABLE(zes, Temperature)
EMPTY_TABLE(zet, CommandList)
EMPTY_TABLE(zet, Context)
EMPTY_TABLE(zet, Debug)
EMPTY_TABLE(zet, Device)
EMPTY_TABLE(zet, Kernel)
EMPTY_TABLE(zet, Metric)
EMPTY_TABLE(zet, MetricGroup)
EMPTY_TABLE(zet, MetricGroupExp)
EMPTY_TABLE(zet, MetricQuery)
EMPTY_TABLE(zet, MetricQueryPool)
EMPTY_TABLE(zet, MetricStreamer)
EMPTY_TABLE(zet, Module)
EMPTY_TABLE(zet, TracerExp)
