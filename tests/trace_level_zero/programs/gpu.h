/* The set-up that the traced programs share. Any failure ends the program with status 1. */
#ifndef TESTS_LEVEL_ZERO_GPU_H
#define TESTS_LEVEL_ZERO_GPU_H

#include <level_zero/ze_api.h>
#include <stdbool.h>

#define NO_EVENTS NULL, 0, NULL

#define REQUIRE(condition) require(condition, #condition)
#define CHECK(call) require((call) == ZE_RESULT_SUCCESS, #call)
void require(bool holds, const char *text);

/* Checks a call, and prints "NAME=LINE" so that a test knows where it is. */
#define MARK(name, call) (mark(name, __LINE__), CHECK(call))
void mark(const char *name, int line);

extern struct gpu {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_command_list_handle_t blocking; /* immediate and synchronous */
    ze_module_handle_t module;
    ze_kernel_handle_t gray;
} gpu;

void gpu_open(void);
void gpu_close(void);

void *host_usm(size_t size);
void *shared_usm(size_t size);
void *device_usm(size_t size);
void free_usm(void *address);

ze_command_list_handle_t new_list(void);
ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode);
ze_command_queue_handle_t new_queue(ze_command_queue_mode_t mode);

void append_gray(ze_command_list_handle_t list, const void *rgb, void *gray, uint32_t pixels);

/* Fills an RGB picture, and requires that a gray one was made from it. */
void paint(unsigned char *rgb, size_t pixels, unsigned frame);
void require_gray(const unsigned char *rgb, const unsigned char *gray, size_t pixels);

#endif
