/* What the parts of the stand-in share. */
#ifndef STANDIN_KERNEL_INTERNAL_H
#define STANDIN_KERNEL_INTERNAL_H

#include <stdatomic.h>

#include "standin_kernel.h"

extern atomic_bool kernel_active;

/* Sets errno, and gives -1. */
int kernel_refuse(int error);

/* A dma-buf with the memfd's pages. */
int kernel_export(int memfd, int flags);

int kernel_sync(int fd, const void *argument);
bool kernel_is_dma_buf(int fd);
void kernel_forget_dma_bufs(void);

#endif
