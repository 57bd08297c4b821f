/* The policy or the method that a test runs under, and buffers made with it. */
#ifndef COMMON_CONFIGURATION_H
#define COMMON_CONFIGURATION_H

#include <zcbuf/zcbuf.h>

typedef struct configuration {
    const char *name;
    zcb_policy policy;
    const char *method;
} configuration;

extern configuration configured;

/* The three policies, then the allocating methods. The first is the
 * default. */
void configurations_list(void);
size_t configuration_count(void);
void configuration_select(size_t index);

/* Skips the test if the proofs say that no method can serve, and zcb_alloc agrees. */
void require_usable_configuration(void);

/* The same, for these flags and for wrapping. */
void require_support(uint32_t flags, bool wrapping);

/* The device's methods but for those of dma-bufs. NULL past the last. */
const char *allocating_method(size_t index);

zcb_method_info proof_of(const char *method);
/* Whether kernels get the method's buffers by address, with no handle. */
bool is_by_address(const char *method);
bool is_mirror(const char *method);

/* Whether the configuration may fall back on the mirror, and so must take any memory. */
bool may_mirror(void);

/* Puts the configuration into the description, unless that has its own policy or method. */
zcb_desc *configure(zcb_desc *desc);
#define CONFIGURED(...) configure(ZCB_DESC(__VA_ARGS__))

#endif
