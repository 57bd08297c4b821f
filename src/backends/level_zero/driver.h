/* The Level Zero loader, opened at run time. Only calls of API 1.0 are required. */
#ifndef ZCB_LEVEL_ZERO_DRIVER_H
#define ZCB_LEVEL_ZERO_DRIVER_H

#include <level_zero/ze_api.h>
#include <zcbuf/zcbuf.h>

#define ZCB_LEVEL_ZERO_CALLS(X)                                                                    \
    X(zeCommandListAppendBarrier)                                                                  \
    X(zeCommandListAppendLaunchKernel)                                                             \
    X(zeCommandListAppendMemoryCopy)                                                               \
    X(zeCommandListAppendMemoryCopyRegion)                                                         \
    X(zeCommandListClose)                                                                          \
    X(zeCommandListCreate)                                                                         \
    X(zeCommandListCreateImmediate)                                                                \
    X(zeCommandListDestroy)                                                                        \
    X(zeCommandListReset)                                                                          \
    X(zeCommandQueueExecuteCommandLists)                                                           \
    X(zeCommandQueueSynchronize)                                                                   \
    X(zeContextCreate)                                                                             \
    X(zeContextDestroy)                                                                            \
    X(zeDeviceGet)                                                                                 \
    X(zeDeviceGetCommandQueueGroupProperties)                                                      \
    X(zeDeviceGetExternalMemoryProperties)                                                         \
    X(zeDeviceGetMemoryAccessProperties)                                                           \
    X(zeDeviceGetProperties)                                                                       \
    X(zeDriverGet)                                                                                 \
    X(zeDriverGetExtensionProperties)                                                              \
    X(zeDriverGetProperties)                                                                       \
    X(zeEventCreate)                                                                               \
    X(zeEventDestroy)                                                                              \
    X(zeEventHostReset)                                                                            \
    X(zeEventHostSynchronize)                                                                      \
    X(zeEventPoolCreate)                                                                           \
    X(zeEventPoolDestroy)                                                                          \
    X(zeEventQueryStatus)                                                                          \
    X(zeInit)                                                                                      \
    X(zeKernelCreate)                                                                              \
    X(zeKernelDestroy)                                                                             \
    X(zeKernelSetArgumentValue)                                                                    \
    X(zeKernelSetGroupSize)                                                                        \
    X(zeKernelSuggestGroupSize)                                                                    \
    X(zeMemAllocDevice)                                                                            \
    X(zeMemAllocHost)                                                                              \
    X(zeMemAllocShared)                                                                            \
    X(zeMemFree)                                                                                   \
    X(zeMemGetAllocProperties)                                                                     \
    X(zeModuleCreate)                                                                              \
    X(zeModuleDestroy)

/* ze_init_driver_type_desc_t, which older headers lack. */
typedef struct zcb_level_zero_driver_types {
    ze_base_desc_t base;
    uint32_t flags;
} zcb_level_zero_driver_types;

typedef struct zcb_level_zero_calls {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define MEMBER(name) __typeof__(name) *name;
    ZCB_LEVEL_ZERO_CALLS(MEMBER)
#undef MEMBER
    /* NULL with an older loader. A newer one may still answer that the driver lacks them. */
    ze_result_t (*init_drivers)(uint32_t *count, ze_driver_handle_t *drivers,
                                zcb_level_zero_driver_types *types);
    ze_result_t (*synchronize_list)(ze_command_list_handle_t list, uint64_t timeout_ns);
    ze_result_t (*is_immediate)(ze_command_list_handle_t list, ze_bool_t *immediate);
    ze_result_t (*context_of_list)(ze_command_list_handle_t list, ze_context_handle_t *context);
} zcb_level_zero_calls;

/* Filled in by a successful zcb_level_zero_load, and constant from then on. */
extern zcb_level_zero_calls zcb_ze;

zcb_status zcb_level_zero_load(void);
zcb_function zcb_level_zero_function(const char *name);

/* NULL past the last. */
ze_driver_handle_t zcb_level_zero_driver_at(size_t index);

/* ZCB_OK for ZE_RESULT_SUCCESS, or else sets the message. */
zcb_status zcb_level_zero_check(const char *call, ze_result_t code);

#define ZCB_ZE(call, ...) zcb_level_zero_check(#call, zcb_ze.call(__VA_ARGS__))

#endif
