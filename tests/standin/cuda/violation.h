/* Mistakes that a real driver lets through, or answers with an error that callers tend to drop. */
#ifndef STANDIN_CUDA_VIOLATION_H
#define STANDIN_CUDA_VIOLATION_H

#include <cuda.h>

/* Prints the mistake and marks the process to fail at exit. Returns `error`. */
__attribute__((format(printf, 2, 3))) CUresult violation(CUresult error, const char *format, ...);

/* For when the stand-in itself cannot go on. */
__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

/* Zeroed book-keeping memory; never NULL. */
void *must_allocate(size_t bytes);

#endif
