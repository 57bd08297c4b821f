#include "tools/arm_import/upkeep.h"

cl_int upkeep_before(upkeep self, mirror_part part, bool is_wanted)
{
    cl_int code = self.dma_buf ? dma_buf_begin(self.dma_buf, is_wanted) : CL_SUCCESS;
    return code == CL_SUCCESS && self.mirror && is_wanted ? mirror_to_device(self.mirror, part)
                                                          : code;
}

cl_int upkeep_after(upkeep self, mirror_part part, bool is_wanted)
{
    cl_int copied = self.mirror && is_wanted ? mirror_to_host(self.mirror, part) : CL_SUCCESS;
    cl_int ended = self.dma_buf ? dma_buf_end(self.dma_buf) : CL_SUCCESS;
    return copied == CL_SUCCESS ? ended : copied;
}
