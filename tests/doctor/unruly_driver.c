/* A library that, once loaded, prints and then does what ZCBUF_TEST_UNRULY says. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void misbehave(void)
{
    const char *deed = getenv("ZCBUF_TEST_UNRULY");
    puts("{ chatter from a driver");
    fflush(stdout);
    if (!deed)
        return;
    if (strcmp(deed, "abort") == 0)
        abort();
    /* A helper that outlives the driver, and keeps its descriptors open. */
    if (strcmp(deed, "fork") == 0 && fork() == 0)
        pause();
    _exit(EXIT_SUCCESS);
}
