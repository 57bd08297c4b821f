/* Lays the migration of managed memory at the door of the call that allocated it. */
#ifndef TRACE_CUDA_MANAGED_H
#define TRACE_CUDA_MANAGED_H

#include "tools/trace/cuda/pending.h"

void cuda_managed_add(const trace_call *call, CUdeviceptr address, uint64_t size);

void cuda_managed_report(CUdeviceptr address, const cuda_move *move);

#endif
