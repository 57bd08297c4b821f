/* Ends while many threads hold a thread-local block of the tracer's unwinder. Among so many, one
 * has the kind of address from which LeakSanitizer guesses a wrong size. */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

enum {
    THREADS = 300
};

static int (*finish)(void *queue);
static pthread_barrier_t all_have_called;

static void *call_and_stay(void *unused)
{
    finish(NULL);
    pthread_barrier_wait(&all_have_called);
    pause();
    return unused;
}

int main(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (!loader)
        return 0; /* it still shows that the sanitizer starts */
    finish = (int (*)(void *))dlsym(loader, "clFinish");
    finish(NULL);
    pthread_barrier_init(&all_have_called, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, call_and_stay, NULL) != 0)
            return 1;
    }
    pthread_barrier_wait(&all_have_called);
    return 0;
}
