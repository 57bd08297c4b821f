/* Code without debug information, named as in a program that has CUDA's runtime linked in. */
#include "agent.h"
#include "subject.h"

__attribute__((noinline)) static void libcudart_static_0123abcd(int line)
{
    agent_copy(line);
}

void cudaMemcpy(int line)
{
    libcudart_static_0123abcd(line);
}

void launch_stub(int line) __asm__("_Z27__device_stub__Z8brightenPfPf");
__attribute__((noinline)) void launch_stub(int line)
{
    libcudart_static_0123abcd(line);
}

void launch_brighten(int line)
{
    launch_stub(line);
}

void queue_copy(int line)
{
    agent_copy(line);
}

void camera_upload(void)
{
    queue_copy(1);
}
