/* Lets a zcb::GpuAccess take a VkQueue. It is apart because it needs Vulkan's own header. */
#ifndef ZCBUF_VULKAN_HPP
#define ZCBUF_VULKAN_HPP

#include <zcbuf/vulkan.h>
#include <zcbuf/zcbuf.hpp>

namespace zcb {

/* With the waits and the locks of zcb_vulkan_begin and zcb_vulkan_end. */
template <> struct GpuApi<VkQueue> {
    static constexpr auto begin = zcb_vulkan_begin;
    static constexpr auto end = zcb_vulkan_end;
    static constexpr auto end_at = zcb_vulkan_end_at;
};

} // namespace zcb

#endif
