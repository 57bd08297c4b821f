/* What the tests of the stand-in's own rules share. They call the driver API directly. */
#ifndef STANDIN_CUDA_FIXTURE_H
#define STANDIN_CUDA_FIXTURE_H

#include "cuda_10.h"
#include "standin_cuda.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, CUDA_SUCCESS)
#define GPU_TEST(name) cmocka_unit_test_setup_teardown(name, open_gpu, close_gpu)

enum {
    BYTES = 256
};

/* Fresh for each test. */
extern struct gpu {
    CUcontext context;
    CUmodule module;
    CUfunction probe;
    CUstream streams[2]; /* non-blocking */
    CUevent event;
    unsigned char *pinned; /* BYTES zeros */
    CUdeviceptr mapped;    /* the same, for kernels */
    CUdeviceptr device;    /* BYTES, never written */
} gpu;

int open_gpu(void **state);

/* Fails if the test leaked or broke a rule without saying so. */
int close_gpu(void **state);

int attribute(CUdevice_attribute which);

/* Queues a kernel that inverts BYTES. */
CUresult invert(CUdeviceptr from, CUdeviceptr to, CUstream stream);

/* The first byte, through a copy on the legacy stream. */
unsigned char download(CUdeviceptr address);

/* Whether this process would fault on reading the byte. */
bool cpu_faults_at(CUdeviceptr address);

/* Nothing that is queued from now on runs on the stream until release_stream. One at a time. */
void hold_stream(CUstream stream);
void release_stream(void);

int run_memory_tests(void);
int run_order_tests(void);
int run_process_tests(void);

#endif
