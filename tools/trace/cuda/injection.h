#ifndef TRACE_CUDA_INJECTION_H
#define TRACE_CUDA_INJECTION_H

/* The driver calls this during cuInit, in the library that CUDA_INJECTION64_PATH names. It always
 * gives 1, for success: the program has to run whether or not it can be traced. */
__attribute__((visibility("default"))) int InitializeInjection(void);

#endif
