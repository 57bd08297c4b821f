#include "configuration.h"

#include "harness.h"
#include "rig.h"

enum {
    POLICY_COUNT = 3,
    MAX_CONFIGURATIONS = 32,
};

configuration configured;

static configuration all[MAX_CONFIGURATIONS] = {
    {"fastest", ZCB_POLICY_DEFAULT, NULL},
    {"must-share", ZCB_MUST_SHARE, NULL},
    {"must-copy", ZCB_MUST_COPY, NULL},
};
static size_t count;

void configurations_list(void)
{
    count = POLICY_COUNT;
    const char *method;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        CHECK(count < MAX_CONFIGURATIONS);
        /* A proof waits for the GPU, so it must not come up while a test holds a queue. */
        if (!proof_of(method).dma_buf_only)
            all[count++] = (configuration){method, ZCB_POLICY_DEFAULT, method};
    }
}

size_t configuration_count(void)
{
    return count;
}

void configuration_select(size_t index)
{
    configured = all[index];
}

const char *allocating_method(size_t index)
{
    return POLICY_COUNT + index < count ? all[POLICY_COUNT + index].method : NULL;
}

zcb_method_info proof_of(const char *method)
{
    zcb_method_info info = ZCB_INIT(zcb_method_info);
    OK(zcb_prove(rig.device, method, &info));
    return info;
}

bool is_by_address(const char *method)
{
    return mentions(method, "cuda.|level_zero.") || proof_of(method).pointer_only;
}

bool is_mirror(const char *method)
{
    return mentions(method, ".mirror");
}

bool may_mirror(void)
{
    return configured.method ? is_mirror(configured.method) : configured.policy != ZCB_MUST_SHARE;
}

zcb_desc *configure(zcb_desc *desc)
{
    if (!desc->policy && !desc->method) {
        desc->policy = configured.policy;
        desc->method = configured.method;
    }
    /* Under the policies, the tests keep to the handles that a caller gets by default. */
    if (desc->method && mentions(desc->method, "svm|usm"))
        desc->flags |= ZCB_ACCEPT_POINTER;
    return desc;
}

static bool supports(const char *method, uint32_t flags, bool wrapping)
{
    zcb_method_info info = proof_of(method);
    bool needs_address = flags & (ZCB_FIXED_ADDRESS | ZCB_CONCURRENT_READS | ZCB_CPU_AT_REST);
    if (configured.policy == ZCB_MUST_SHARE && info.verdict != ZCB_SHARED)
        return false;
    if (info.pointer_only && !configured.method && !(flags & ZCB_ACCEPT_POINTER))
        return false;
    return info.verdict != ZCB_UNAVAILABLE && (info.can_wrap || !wrapping) &&
           (info.fixed_address || !needs_address) &&
           (info.reads_at_once || !(flags & ZCB_CONCURRENT_READS));
}

static bool can_serve(uint32_t flags, bool wrapping)
{
    if (may_mirror())
        return true;
    if (configured.method)
        return supports(configured.method, flags, wrapping);
    for (size_t i = POLICY_COUNT; i < count; i++)
        if (supports(all[i].method, flags, wrapping))
            return true;
    return false;
}

static void check_refusal(uint32_t flags, bool wrapping)
{
    zcb_desc *desc = CONFIGURED(.size = page_size(), .flags = flags);
    zcb_buffer *buffer = NULL;
    if (wrapping)
        EXPECT(ZCB_ERR_NO_METHOD, zcb_wrap(rig.device, pages(page_size()), desc, &buffer));
    else
        EXPECT(ZCB_ERR_NO_METHOD, zcb_alloc(rig.device, desc, &buffer));
}

void require_usable_configuration(void)
{
    if (can_serve(0, false))
        return;
    check_refusal(0, false);
    if (configured.method)
        skip_because("%s is unavailable: %s", configured.name, proof_of(configured.method).reason);
    skip_because("must-share: no method is proved to share");
}

void require_support(uint32_t flags, bool wrapping)
{
    if (can_serve(flags, wrapping))
        return;
    check_refusal(flags, wrapping);
    if (!can_serve(0, wrapping))
        skip_because("%s cannot wrap", configured.name);
    skip_because("%s has no %s", configured.name,
                 flags & ZCB_CONCURRENT_READS ? "concurrent reads" : "fixed address");
}
